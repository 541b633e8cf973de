"""The public Python API, and the examples in docs/python-api.md."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import pulpie_cli
from examples.demo import SITE, serve_folder
from pulpie_cli.cli.main import COMMANDS
from pulpie_cli.core import errors
from tests.loopback import page

MANUAL = (Path(__file__).parents[2] / "docs/python-api.md").read_text("utf-8")
PUBLIC = set(pulpie_cli.__all__) - {"__version__"}


def test_type_checkers_see_the_names_that_python_does():
    source = ast.parse(Path(pulpie_cli.__file__).read_text())
    typed = next(node for node in source.body if isinstance(node, ast.If)).body
    declared = {
        alias.name: getattr(importlib.import_module(node.module), alias.name)
        for node in typed
        for alias in node.names
    }
    assert declared == {name: getattr(pulpie_cli, name) for name in PUBLIC}


def test_every_command_and_error_is_public_and_in_the_manual():
    kinds = {n for n, value in vars(errors).items() if isinstance(value, type) and n != "Any"}
    assert (kinds | set(COMMANDS)) - PUBLIC == {"browse", "mcp", "serve", "share", "token"}
    assert {name for name in PUBLIC if not re.search(rf"\b{name}\b", MANUAL)} == set()


def test_optional_arguments_are_keyword_only_unless_first():
    functions = filter(inspect.isfunction, (getattr(pulpie_cli, name) for name in PUBLIC))
    positional = {
        f"{function.__name__}({parameter.name})"
        for function in functions
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is not parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY
    }
    assert positional == {"add(sources)", "ls(text)", "rm(pages)", "sync(names)"}


def test_a_path_may_be_a_string_and_many_sources_may_be_one(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Notes.")
    assert pulpie_cli.get(pulpie_cli.LocalFile(str(path))).markdown == "Notes."
    assert [result.markdown for result in pulpie_cli.get_many(str(tmp_path))] == ["Notes."]
    assert pulpie_cli.FetchOptions(cookie_file=str(path)).cookie_file == path


EMPTY_DIRECTORY = {
    "save": lambda url: pulpie_cli.save(url, directory=""),
    "crawl": lambda url: pulpie_cli.crawl(url, directory=""),
    "ls": lambda _: list(pulpie_cli.ls(directory="")),
    "rm": lambda _: pulpie_cli.rm(site="example.com", directory=""),
    "get_shards": lambda url: list(pulpie_cli.get_shards([], "", cluster=url)),
}


@pytest.mark.parametrize("call", EMPTY_DIRECTORY)
def test_an_empty_string_does_not_name_the_working_folder(call, site):
    with pytest.raises(errors.BadInput, match="directory is an empty string"):
        EMPTY_DIRECTORY[call](site.url())


def test_a_cancelled_sync_starts_no_other_source(site, tmp_path):
    cancel, file = threading.Event(), tmp_path / "pulpie.yaml"
    site.pages["/a"] = lambda _: cancel.set() or page("First")
    entry = "- {{name: {0}, url: '{1}', directory: {0}, single_page: true}}\n"
    file.write_text("sources:\n" + "".join(entry.format(n, site.url(f"/{n}")) for n in "ab"))
    summaries = pulpie_cli.sync(file=file, cancel=cancel).summary
    assert [(summary.name, summary.unfinished) for summary in summaries] == [
        ("a", True),
        ("b", True),
    ]
    assert "/b" not in site.paths


def test_importing_the_package_loads_no_submodule_but_version():
    script = "import sys, pulpie_cli; print([m for m in sys.modules if 'pulpie_cli.' in m])"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded == "['pulpie_cli.version']\n"


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PULPIE_ALLOW_HOST", "127.0.0.1")
    script = tmp_path / "example.py"
    with serve_folder(SITE) as url:
        code = "".join(re.findall(r"^```python\n(.*?)^```", MANUAL, re.M | re.S))
        script.write_text(code.replace("https://docs.example.com/", url))
        printed = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    assert printed.startswith("Expiry and eviction None\n")
    assert "5 added" in printed
    assert "Expiry and eviction > Time to live\n" in printed
    assert "\n404 Check the address" in printed
