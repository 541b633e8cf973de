"""CONTRIBUTING.md's walk-throughs, followed in a copy of the package."""

import re
import shutil

import pytest

from scripts.reference.files import ROOT
from tests.loopback import page
from tests.project.manual import tokens_of

GUIDE = ROOT / "CONTRIBUTING.md"
# The file, the table in it, and the row that the guide says to add.
ROWS = [
    (
        "readers/registry.py",
        "FORMATS",
        'InputFormat("Subtitles", "subtitles", ("application/x-subrip",))',
    ),
    ("readers/detection/suffixes.py", "_DOCUMENTS", '"application/x-subrip": ".srt"'),
    ("cli/main.py", "COMMANDS", '"count"'),
]


@pytest.fixture(autouse=True, scope="module")
def extended_package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    package = folder / "pulpie_cli"
    shutil.copytree(ROOT / "pulpie_cli", package)
    for token in tokens_of(GUIDE):
        if token.type == "fence" and (header := re.match(r"# (pulpie_cli/\S+)\n", token.content)):
            (folder / header[1]).write_text(token.content, "utf-8")
    guide = GUIDE.read_text("utf-8")
    for name, table, row in ROWS:
        assert all(f"`{text}`" in guide for text in (name, table, row))
        code = (package / name).read_text("utf-8")
        code = re.sub(rf"(?m)^{table} = .$", rf"\g<0>{row},", code)
        (package / name).write_text(code, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        yield


def test_adding_a_reader(pulpie, tmp_path):
    (tmp_path / "film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nGood evening.\n")
    assert "**00:00:01** Good evening." in pulpie("get", "film.srt").stdout


def test_adding_a_recipe(pulpie):
    html = '<meta name="generator" content="Quill 2"><article class="quill-page">Text</article>'
    assert pulpie("get", "-", "--explain", stdin=html).stderr.startswith("Recipe: quill")


def test_adding_a_command(pulpie):
    pulpie("save", "-", stdin=page("Queues"))
    assert (pulpie("count").stdout, pulpie("count", "--json").stdout) == ("1\n", '{"pages": 1}\n')
