"""What a project's hand-written files, and its installed packages, say about its dependencies."""

import json

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.sources.packages.locks import (
    find_dependencies,
    find_dependency,
    find_ecosystems,
    find_index,
)

pytestmark = pytest.mark.usefixtures("package_settings")

SITE = ".venv/lib/python3.12/site-packages"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def summary(folder):
    return {
        found.name: found.version or found.specifier if found.kind == "index" else found.kind
        for found in find_dependencies(folder)
    }


def pyproject(*dependencies, more=""):
    return f'[project]\nname = "app"\ndependencies = {json.dumps(dependencies)}\n{more}'


def poetry(constraint):
    return {"pyproject.toml": f'[tool.poetry.dependencies]\npython = "^3.11"\na = "{constraint}"'}


def package(**dependencies):
    return {"dependencies": dependencies}


CASES = {
    "comments, extras and spaces": (
        {"requirements.txt": "# web\nFlask[async] == 3.1.3  # why\n\nzope.interface>=5,<7\n"},
        {"flask": "3.1.3", "zope-interface": "<7,>=5"},
    ),
    "a continuation line": ({"requirements.txt": "a\\\n==1.0 \\\n  ; os_name != ''"}, {"a": "1.0"}),
    "a wildcard is a range": ({"requirements.txt": "a==1.*"}, {"a": "==1.*"}),
    "options": (
        {"requirements.txt": "--pre\n-f wheels\n--no-binary :all:\na==1 --config-settings x=y"},
        {"a": "1"},
    ),
    "includes, with a cycle": (
        {
            "requirements.txt": "-r deps/a.txt",
            "deps/a.txt": "a==1\n--requirement=../requirements.txt",
        },
        {"a": "1"},
    ),
    "constraints pin and narrow, but add nothing": (
        {"requirements.txt": "-c pins.txt\na\nb>1", "pins.txt": "a==2\nb<3\nc==4"},
        {"a": "2", "b": "<3,>1"},
    ),
    "a folder of files": (
        {"requirements/base.txt": "a==1", "requirements/dev.txt": "-r base.txt\nb==2"},
        {"a": "1", "b": "2"},
    ),
    "the main file's pin comes first": (
        {"dev-requirements.txt": "a==2", "requirements.txt": "a==1"},
        {"a": "1"},
    ),
    "paths and URLs": (
        {
            "requirements.txt": "-e .[dev]\n./lib\nlibs/x\nwheels/w-1.0-py3-none-any.whl\n"
            "-e git+https://example.com/r.git@v1#egg=a\ngit+ssh://git@example.com/o/b.git@v1\n"
            "c @ https://example.com/c.zip\nd@file:///d\nhttps://example.com/e-1.0.tar.gz\n"
        },
        {"a": "git", "b": "git", "c": "url", "e": "url"},
    ),
    "a local folder that the manifest names too": (
        {
            "pyproject.toml": pyproject("lib"),
            "requirements.txt": "-e ./vendor/x[all]",
            "vendor/x/pyproject.toml": '[project]\nname = "lib"',
        },
        {},
    ),
    "a file of constraints for one file and requirements for another": (
        {"requirements/ci.txt": "-c web.txt", "requirements/web.txt": "a==1"},
        {"a": "1"},
    ),
    "via comments on the same line": (
        {"requirements.txt": "a==1  # via -r requirements.in, b\nb==2\nc==3  # via a, b\n"},
        {"a": "1", "b": "2"},
    ),
    "via a compiled file": (
        {"requirements.txt": "a==1\n  # via -r base.txt\nb==2\n  # via\n  #  -r base.txt\n  #  a"},
        {"a": "1"},
    ),
    "a frozen file only pins the manifest's dependencies": (
        {"pyproject.toml": pyproject("a"), "requirements.txt": "a==1\ninner==2"},
        {"a": "1"},
    ),
    "a file of tools adds to the manifest's": (
        {"pyproject.toml": pyproject("a"), "requirements-dev.txt": "tool==2"},
        {"a": "", "tool": "2"},
    ),
    "a project's own extra": ({"pyproject.toml": pyproject("App[all]", "a==1")}, {"a": "1"}),
    "uv's sources": (
        {
            "pyproject.toml": pyproject(
                "a==1", "b", more='[tool.uv.sources]\na = {git = "x"}\nb = {path = "b"}'
            )
        },
        {"a": "git"},
    ),
    "poetry's caret": (poetry("^1.2.3"), {"a": "<2,>=1.2.3"}),
    "poetry's caret below 1": (poetry("^0.2.3"), {"a": "<0.3,>=0.2.3"}),
    "poetry's tilde": (poetry("~1.2"), {"a": "<1.3,>=1.2"}),
    "poetry's alternatives": (poetry("^1 || >= 3, <4"), {"a": "<4,>=3"}),
    "poetry's exact version": (poetry("1.2"), {"a": "1.2"}),
    "poetry's any version": (poetry("*"), {"a": ""}),
    "an installed version that fits": (
        {"requirements.txt": "a-b>=1", f"{SITE}/A_b-1.5.dist-info/METADATA": ""},
        {"a-b": "1.5"},
    ),
    "an installed version on Windows": (
        {"requirements.txt": "a", "venv/Lib/site-packages/a-1.5.dist-info/METADATA": ""},
        {"a": "1.5"},
    ),
    "an installed version that does not fit": (
        {"requirements.txt": "a>=2", f"{SITE}/a-1.5.dist-info/METADATA": ""},
        {"a": ">=2"},
    ),
    "an editable installation": (
        {"requirements.txt": "a", f"{SITE}/a-1.dist-info/direct_url.json": {"url": "file:///a"}},
        {},
    ),
    "npm's specs": (
        {
            "package.json": package(
                a="1.2.3",
                b="^1",
                c="owner/repo#v1",
                d="github:owner/repo",
                e="git+ssh://git@example.com/e.git",
                f="https://example.com/f.tgz",
                g="../g",
                h="link:h",
                i="npm:@scope/real@2.0.0",
                j="patch:j@npm%3A3.0.0#./j.patch",
                k="next",
                m="m-1.0.0.tgz",
            )
        },
        {"a": "1.2.3", "b": "^1", "c": "git", "d": "git", "e": "git", "f": "url"}
        | {"@scope/real": "2.0.0", "j": "3.0.0", "k": "next"},
    ),
    "peers, unless optional": (
        {
            "package.json": {
                "peerDependencies": {"a": "^1", "b": "^1"},
                "peerDependenciesMeta": {"b": {"optional": True}},
            }
        },
        {"a": "^1"},
    ),
    "node_modules, if it fits": (
        {
            "package.json": package(a="^1", b="^2"),
            "node_modules/a/package.json": {"name": "a", "version": "1.5.0"},
            "node_modules/b/package.json": {"name": "b", "version": "1.5.0"},
        },
        {"a": "1.5.0", "b": "^2"},
    ),
    "a workspace without a lock file": (
        {
            "package.json": {"workspaces": {"packages": ["apps/**", "!apps/old", "../*"]}},
            "apps/x/web/package.json": package(a="1.0.0", lib="*"),
            "apps/lib/package.json": {"name": "lib"},
            "apps/lib/node_modules/z/package.json": package(z="1.0.0"),
            "apps/old/package.json": package(old="1.0.0"),
        },
        {"a": "1.0.0"},
    ),
    "catalogs without a lock file": (
        {
            "package.json": package(a="catalog:", b="catalog:old"),
            "pnpm-workspace.yaml": "catalog: {a: ^2}\ncatalogs: {old: {b: 1.0.0}}",
        },
        {"a": "^2", "b": "1.0.0"},
    ),
    "the lock file of the named package manager": (
        {
            "package.json": package(a="^1") | {"packageManager": "yarn@1.22.22"},
            "package-lock.json": {"packages": {"node_modules/a": {"version": "1.0.0"}}},
            "yarn.lock": 'a@^1:\n  version "1.1.0"\n',
        },
        {"a": "1.1.0"},
    ),
    "an override that takes a fork": (
        {
            "package.json": package(a="^1"),
            "package-lock.json": {
                "packages": {
                    "node_modules/a": {"version": "1.0.0", "resolved": "https://example.com/a.tgz"}
                }
            },
        },
        {"a": "url"},
    ),
    "both ecosystems": (
        {"package.json": package(a="1.0.0"), "requirements.txt": "b==2"},
        {"a": "1.0.0", "b": "2"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_project_has_these_dependencies(case, tmp_path):
    files, expected = CASES[case]
    assert summary(write(tmp_path, files)) == expected


def test_a_version_that_is_not_pinned_says_how_it_was_chosen(tmp_path):
    write(tmp_path, {"requirements.txt": "a\nb>=2\nc==1", f"{SITE}/a-1.dist-info/METADATA": ""})
    assert [found.note for found in find_dependencies(tmp_path)] == [
        "a is not pinned, so this is the installed version.",
        "b is not pinned or installed, so this is the newest version that fits >=2.",
        "",
    ]


def test_the_active_environment_counts_only_for_what_the_project_declares(tmp_path, monkeypatch):
    records = {f"elsewhere/{SITE}/{name}-1.dist-info/METADATA": "" for name in "ab"}
    write(tmp_path, {"requirements.txt": "a", **records})
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "elsewhere" / ".venv"))
    assert summary(tmp_path) == {"a": "1"}
    assert find_dependency(tmp_path, "pypi", "b") is None


def test_a_pyproject_that_only_configures_tools_is_no_project(tmp_path):
    write(tmp_path, {"pyproject.toml": "[tool.ruff]", "package.json": {}})
    assert find_ecosystems(tmp_path) == ["npm"]


def test_an_include_is_read_only_from_the_projects_repository(tmp_path, caplog):
    lines = "-r ../common.txt\n-r ../../secret.txt\n-c https://me:secret@example.com/pins.txt"
    files = {"repo/.git/HEAD": "", "repo/common.txt": "a==1", "repo/app/requirements.txt": lines}
    write(tmp_path, {**files, "secret.txt": "hunter2"})
    (tmp_path / "repo/app/requirements-dev.txt").symlink_to(tmp_path / "secret.txt")
    assert summary(tmp_path / "repo" / "app") == {"a": "1"}
    assert "outside the project" in caplog.text
    assert "example.com" not in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"requirements.txt": "a\n-r gone.txt"}, "includes a file at line 2 that does not exist"),
        ({"requirements.txt": "a\n\nb = secret"}, "has no valid requirement at line 3"),
        ({"pyproject.toml": "[project"}, "is not valid TOML"),
        ({"pyproject.toml": pyproject("a = secret")}, "has a missing or invalid value"),
        ({"package.json": "[]"}, "is not a JSON mapping"),
        ({"package.json": package(a=["secret"])}, "has a missing or invalid value"),
        ({"package.json": {}, "package-lock.json": "[" * 100_000}, "is not valid JSON"),
        ({"package.json": {}, "pnpm-lock.yaml": "[" * 5000}, "is not valid YAML"),
    ],
)
def test_a_bad_file_is_named_but_not_quoted(files, message, tmp_path):
    with pytest.raises(BadInput, match=message) as raised:
        find_dependencies(write(tmp_path, files))
    assert "secret" not in str(raised.value)


INDEX = "https://private.example.com/simple"
UV_INDEX = f'[[tool.uv.index]]\nname = "own"\nurl = "{INDEX}"\n'
POETRY_SOURCE = f'[[tool.poetry.source]]\nname = "own"\nurl = "{INDEX}"\npriority = "explicit"\n'


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"requirements.txt": f"--index-url {INDEX}\na"}, "a"),
        ({"pyproject.toml": pyproject(more=f"{UV_INDEX}default = true")}, "a"),
        (
            {
                "pyproject.toml": pyproject(
                    "a", more=f'{UV_INDEX}[tool.uv.sources]\na.index = "own"'
                )
            },
            "a",
        ),
        ({"pyproject.toml": f'{POETRY_SOURCE}[tool.poetry.dependencies]\na.source = "own"'}, "a"),
        ({"package.json": {}, ".npmrc": f"registry=x\n@acme:registry = {INDEX} ; ours"}, "@acme/a"),
        (
            {
                "package.json": {},
                ".yarnrc.yml": f"npmScopes:\n acme:\n  npmRegistryServer: {INDEX}",
            },
            "@acme/a",
        ),
    ],
)
def test_the_index_that_a_project_names_is_found(files, name, tmp_path):
    [ecosystem] = find_ecosystems(write(tmp_path, files))
    assert find_index(tmp_path, ecosystem, name) == INDEX
