"""Projects that the real tools locked, against an index whose address is now example.com's."""

import random
import shutil
from pathlib import Path

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.sources.packages.locks import find_dependencies, find_dependency, find_ecosystems

pytestmark = pytest.mark.usefixtures("package_settings")

PROJECTS = Path(__file__).parents[1] / "fixtures" / "projects"
PYTHON = {
    "arrays": "2.3.0",
    "fancy-extra": "2.0",
    "from-git": "git",
    "from-url": "url",
    "tester": "8.0.0",
    "webkit-lite": "3.1.3",
}
UNIVERSAL = PYTHON | {"winonly": "0.4.6"}
NODE = {
    "@acme/query": "5.1.0",
    "from-url": "url",
    "real-name": "4.0.0",
    "tester": "3.0.0",
    "view": "18.3.1",
}
GIT, MEMBER = {"from-git": "git"}, {"member-only": "1.5.0"}
LOCKED = {
    "uv/uv.lock": UNIVERSAL | MEMBER,
    "uv-export/requirements.txt": UNIVERSAL,
    "poetry/poetry.lock": UNIVERSAL,
    "pylock-uv/pylock.toml": UNIVERSAL,
    "pylock-pip/pylock.toml": PYTHON | {"arrays": "1.26.4"},
    "pip-compile/requirements.txt": PYTHON | {"arrays": "1.26.4"},
    "npm-1/package-lock.json": NODE | GIT,
    "npm-2/package-lock.json": NODE | GIT | MEMBER,
    "npm-3/package-lock.json": NODE | GIT | MEMBER,
    "pnpm-6/pnpm-lock.yaml": NODE | MEMBER,
    "pnpm-9/pnpm-lock.yaml": NODE | GIT | MEMBER,
    "yarn-classic/yarn.lock": NODE | GIT | MEMBER,
    "yarn-berry/yarn.lock": NODE | MEMBER,
}
# pip-compile leaves a repository's URL as it was written.
WITH_COMMIT = [lock for lock in LOCKED if "from-git" in LOCKED[lock] and "pip-compile" not in lock]
WORKSPACES = [lock for lock, expected in LOCKED.items() if "member-only" in expected]


def versions(folder):
    return {found.name: found.version or found.kind for found in find_dependencies(folder)}


def copy(lock, tmp_path):
    return shutil.copytree((PROJECTS / lock).parent, tmp_path / "app") / Path(lock).name


@pytest.mark.parametrize("lock", WITH_COMMIT)
def test_a_git_dependency_has_its_locked_commit(lock):
    (git,) = filter(None, (found.git for found in find_dependencies((PROJECTS / lock).parent)))
    assert git.url == "https://registry.example.com/git/from-git.git"
    assert git.commit == "8af342ebaaee9f42517490258ed27a5bc7a779f8"


@pytest.mark.parametrize("lock", LOCKED)
def test_the_direct_dependencies_have_their_locked_versions(lock):
    assert versions((PROJECTS / lock).parent) == LOCKED[lock]


@pytest.mark.parametrize("lock", LOCKED)
def test_an_indirect_dependency_is_found_by_name(lock):
    folder = (PROJECTS / lock).parent
    [ecosystem] = find_ecosystems(folder)
    inner = find_dependency(folder, ecosystem, "inner")
    assert inner.version == {"pypi": "1.0.0", "npm": "2.0.0"}[ecosystem]
    assert find_dependency(folder, ecosystem, "absent") is None


@pytest.mark.parametrize("lock", sorted(LOCKED.keys() - {"yarn-berry/yarn.lock"}))
def test_the_hashes_are_those_of_the_archives(lock):
    folder = (PROJECTS / lock).parent
    [ecosystem] = find_ecosystems(folder)
    name, start = {"pypi": ("webkit-lite", "sha256:"), "npm": ("view", "sha512:1e9ca63a")}[
        ecosystem
    ]
    reference = find_dependency(
        PROJECTS / {"pypi": "uv", "npm": "npm-3"}[ecosystem], ecosystem, name
    )
    hashes = find_dependency(folder, ecosystem, name).hashes
    assert hashes[0].startswith(start)
    assert set(hashes) <= set(reference.hashes)


@pytest.mark.parametrize("lock", WORKSPACES)
def test_a_member_has_its_own_dependencies_from_the_lock_of_its_workspace(lock):
    root = (PROJECTS / lock).parent
    [ecosystem] = find_ecosystems(root)
    own_view = {"view": "19.0.0"} if ecosystem == "npm" else {}
    assert versions(root / "packages" / "member") == MEMBER | own_view
    assert find_dependency(root, ecosystem, "member").kind == "local"


def test_an_alias_leads_to_the_real_package():
    assert find_dependency(PROJECTS / "pnpm-9", "npm", "alias").package == "npm:real-name"


def test_a_package_that_members_have_in_several_versions_says_which_was_taken():
    view = find_dependency(PROJECTS / "npm-3", "npm", "view")
    assert view.note == "The project has 2 versions of view; this is 18.3.1."


FORKED = ["uv/uv.lock", "uv-export/requirements.txt", "poetry/poetry.lock", "pylock-uv/pylock.toml"]


@pytest.mark.parametrize("lock", FORKED)
def test_of_several_locked_versions_the_projects_python_decides_then_its_environment(
    lock, tmp_path
):
    folder = copy(lock, tmp_path).parent
    (folder / ".venv/lib/python3.11/site-packages/arrays-1.26.4.dist-info").mkdir(parents=True)
    arrays = find_dependency(folder, "pypi", "arrays")
    assert arrays.version == "1.26.4"
    assert [each.version for each in arrays.alternatives] == ["1.26.4", "2.3.0"]
    for python, version in [("3.12", "2.3.0"), ("cpython@3.11.9", "1.26.4")]:
        (folder / ".python-version").write_text(f"{python}\n")
        arrays = find_dependency(folder, "pypi", "arrays")
        assert (arrays.version, arrays.alternatives) == (version, ())


@pytest.mark.parametrize(
    ("lock", "removed", "expected"),
    [
        ("uv/uv.lock", "pyproject.toml", UNIVERSAL),
        ("uv-export/requirements.txt", "pyproject.toml", UNIVERSAL),
        ("pip-compile/requirements.txt", "*.in", PYTHON | {"arrays": "1.26.4"}),
        ("poetry/poetry.lock", "pyproject.toml", UNIVERSAL | {"inner": "1.0.0"}),
    ],
)
def test_without_its_manifest_a_lock_file_tells_what_it_can(lock, removed, expected, tmp_path):
    folder = copy(lock, tmp_path).parent
    for path in folder.glob(removed):
        path.unlink()
    assert versions(folder) == expected


@pytest.mark.parametrize("lock", LOCKED)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_were_saved_on_windows_are_read_alike(lock, encoding, tmp_path):
    folder = copy(lock, tmp_path).parent
    for path in filter(Path.is_file, folder.rglob("*")):
        path.write_text(path.read_text(), encoding, newline="\r\n")
    assert versions(folder) == LOCKED[lock]


@pytest.mark.parametrize("lock", LOCKED)
def test_a_merge_conflict_is_reported_with_its_line(lock, tmp_path):
    path = copy(lock, tmp_path)
    lines = path.read_text().split("\n")
    lines[8:9] = ["<<<<<<< HEAD", lines[8], "=======", lines[8], ">>>>>>> other"]
    path.write_text("\n".join(lines))
    with pytest.raises(BadInput) as raised:
        find_dependencies(path.parent)
    assert str(raised.value) == f"{path} has a merge conflict at line 9. Resolve it first."


@pytest.mark.parametrize(
    ("lock", "cut_before", "problem"),
    [
        ("uv/uv.lock", '[[package]]\nname = "tester"', "is incomplete"),
        ("uv/uv.lock", "version", "is incomplete"),
        ("uv/uv.lock", "sha256", "is not valid TOML"),
        ("poetry/poetry.lock", '[[package]]\nname = "tester"', "is incomplete"),
        ("pylock-pip/pylock.toml", "[[packages.wheels]]", "is incomplete"),
        ("uv-export/requirements.txt", "    --hash", "is incomplete"),
        ("uv-export/requirements.txt", "9b1a74a9", "has no valid requirement at line 3"),
        ("npm-3/package-lock.json", '"node_modules/view"', "is not valid JSON at line"),
        ("pnpm-9/pnpm-lock.yaml", "  tester@3.0.0:", "is incomplete"),
        ("yarn-classic/yarn.lock", "inner@^1", "is incomplete"),
        ("yarn-berry/yarn.lock", '"tester@npm', "is incomplete"),
    ],
)
def test_a_file_that_is_cut_short_is_reported(lock, cut_before, problem, tmp_path):
    path = copy(lock, tmp_path)
    path.write_text(path.read_text().partition(cut_before)[0])
    with pytest.raises(BadInput, match=f"{path.name} {problem}.* Restore it from git, or "):
        find_dependencies(path.parent)


@pytest.mark.parametrize("lock", LOCKED)
def test_random_damage_gives_dependencies_or_one_line(lock, tmp_path):
    folder = copy(lock, tmp_path).parent
    originals = {path: path.read_text() for path in sorted(folder.iterdir()) if path.is_file()}
    chance = random.Random(lock)
    pieces = ["", "1", "[]", "{}", '""', "null", '"x"', "@", "/", ":", "\\", "\n", "\0", "[1]"]
    for _ in range(40):
        path = chance.choice(list(originals))
        words = originals[path].split(" ")
        words[chance.randrange(len(words))] = chance.choice(pieces) + chance.choice(["", "\n"])
        path.write_text(" ".join(words))
        try:
            assert all(each.name and each.kind != "local" for each in find_dependencies(folder))
        except BadInput as error:
            assert "example.com" not in str(error)
        path.write_text(originals[path])
