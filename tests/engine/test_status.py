"""The `status` and `stop` commands, with a real server."""

import json
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

from pulpie_cli.commands.installation import EXTRAS, inspect_installation

SCRIPT = [sys.executable, "-c", "from pulpie_cli.cli.mcp import script; script()"]


def test_every_extra_is_reported():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert set(EXTRAS) == set(project["project"]["optional-dependencies"]) - {"all", "dev"}


def test_each_missing_feature_has_a_remedy(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    found = inspect_installation()
    features = (*found.engines, *found.extras, *found.programs, *found.formats)
    remedies = {each.name: each.remedy for each in features if not each.available}
    assert set(remedies) >= {*EXTRAS, "pulpie", "tesseract", "PDF"}
    assert not {"builtin", "HTML"} & set(remedies)
    assert '".[model]"' in remedies["pulpie"]
    assert '".[office]"' in remedies["PDF"]
    assert "tesseract-ocr" in remedies["tesseract"]


def test_status_shows_the_installation_and_starts_nothing(pulpie, free_url, home):
    result, report = pulpie("status"), json.loads(pulpie("status", "--json").stdout)
    assert (result.returncode, result.stderr) == (0, "")
    for text in (f"not running at {free_url}", "builtin", "HTML", str(home / "library")):
        assert text in result.stdout
    assert report["backend"]["state"] == "stopped"
    available = {each["name"]: each["available"] for each in report["extras"]}
    assert (available["serve"], available["model"]) == (True, bool(find_spec("pulpie")))
    assert list(home.iterdir()) == []


@pytest.fixture
def server(free_url):
    with subprocess.Popen([*SCRIPT, "serve"], stderr=subprocess.PIPE, text=True) as process:
        assert free_url in process.stderr.readline()
        yield process
        process.kill()


def test_pulpie_mcp_serves_finds_and_stops_the_backend(server, free_url):
    def run(*arguments):
        return json.loads(subprocess.check_output([*SCRIPT, *arguments, "--json"]))

    backend = run("status")["backend"]
    assert (backend["state"], backend["pid"], backend["engine"]) == ("ok", server.pid, "builtin")
    assert run("stop") == {"url": free_url, "was_running": True}
    assert server.wait(30) == 0
