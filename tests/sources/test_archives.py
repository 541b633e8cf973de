"""Archives and folders as trees of files."""

import gzip
import io
import os
import random
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest

from pulpie_cli.core.errors import PulpieError, TooLarge, Unreadable
from pulpie_cli.core.tree import FileTree
from pulpie_cli.sources import trees
from pulpie_cli.sources.archives import open_archive, open_folder

LINK = "-> "


def write_archive(path: Path, entries: dict[str, str]) -> Path:
    """Write an archive of the kind that the suffix names. A text that starts with LINK is one."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in entries.items():
                info = zipfile.ZipInfo(name)
                info.external_attr = (stat.S_IFLNK if text.startswith(LINK) else 0) << 16
                archive.writestr(info, text.removeprefix(LINK), zipfile.ZIP_DEFLATED)
        return path
    with tarfile.open(path, f"w:{path.suffix[1:]}") as tar:
        for name, text in entries.items():
            entry = tarfile.TarInfo(name)
            if text.startswith(LINK):
                entry.type, entry.linkname = tarfile.SYMTYPE, text.removeprefix(LINK)
            else:
                entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return path


def texts(tree: FileTree) -> dict[str, str]:
    return {path: tree.text(path) for path in tree.paths}


CASES = {
    "one top folder goes": ({"p-1/a.md": "A", "p-1/d/b.md": "B"}, {"a.md": "A", "d/b.md": "B"}),
    "two top folders stay": ({"a/x": "A", "b/x": "B"}, {"a/x": "A", "b/x": "B"}),
    "a lone file stays": ({"./a.md": "A"}, {"a.md": "A"}),
    "macOS metadata goes": ({"p/a": "A", "__MACOSX/p/._a": "x", "._p": "x"}, {"a": "A"}),
    "backslashes separate": ({"d\\a": "A", "b": "B"}, {"d/a": "A", "b": "B"}),
    "unsafe names go": (
        {"a": "A", "../x": "x", "/etc/x": "x", "d/../../x": "x", "./C:/x": "x", "e\x1b[2J": "x"},
        {"a": "A"},
    ),
    "a link is its file": (
        {"p/NEWS": "N", "p/d/news": "-> ../NEWS", "p/again": "-> d/news"},
        {"NEWS": "N", "d/news": "N", "again": "N"},
    ),
    "a link is its folder": (
        {"src/a": "A", "d/code": "-> ../src", "b": "-> d/code/a"},
        {"src/a": "A", "d/code/a": "A", "b": "A"},
    ),
    "links out, loops and dangling links go": (
        {"a": "A", "up": "-> ../a", "abs": "-> /a", "x": "-> y", "y": "-> x", "no": "-> b"},
        {"a": "A"},
    ),
    "a link to a folder above goes": ({"d/a": "A", "d/e/up": "-> ..", "t": "-> ."}, {"d/a": "A"}),
}


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("case", CASES)
def test_an_archive_gives_only_its_own_files(case: str, suffix: str, tmp_path: Path) -> None:
    entries, expected = CASES[case]
    assert texts(open_archive(write_archive(tmp_path / f"a{suffix}", entries))) == expected


def test_devices_go_and_hard_links_stay_inside(tmp_path: Path) -> None:
    path = write_archive(tmp_path / "a.tar", {"a": "A"})
    with tarfile.open(path, "a") as tar:
        for name, kind, target in [
            ("device", tarfile.CHRTYPE, ""),
            ("pipe", tarfile.FIFOTYPE, ""),
            ("copy", tarfile.LNKTYPE, "a"),
            ("outside", tarfile.LNKTYPE, str(path)),
        ]:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            tar.addfile(entry)
    assert texts(open_archive(path)) == {"a": "A", "copy": "A"}


@pytest.mark.parametrize("suffix", [".zip", ".gz"])
def test_limits_hold(suffix: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    path = write_archive(tmp_path / f"a{suffix}", {"a": "A" * 2_000_000, "b": "B"})
    monkeypatch.setattr(trees, "MAX_FILE_BYTES", 1_000_000)
    tree = open_archive(path)
    assert tree.text("b") == "B"
    with pytest.raises(TooLarge, match="is over 1 MB"):
        tree.read("a")
    monkeypatch.setattr(trees, "MAX_ENTRIES", 1)
    with pytest.raises(TooLarge, match="over 1 entries"):
        open_archive(path)
    monkeypatch.setattr(trees, "_ALWAYS_ALLOWED_BYTES", 1_000_000)
    with pytest.raises(TooLarge, match="unpacks to over 1 MB"):
        open_archive(path)


@pytest.mark.parametrize(("kind", "size"), [(tarfile.XHDTYPE, 10**9), (tarfile.REGTYPE, -512)])
def test_a_false_tar_header_is_refused(kind: bytes, size: int, tmp_path: Path) -> None:
    entry = tarfile.TarInfo("b")
    entry.type, entry.size = kind, size
    data = tarfile.TarInfo("a").tobuf() + entry.tobuf(tarfile.GNU_FORMAT) + bytes(1024)
    (tmp_path / "a.tgz").write_bytes(gzip.compress(data))
    with pytest.raises(Unreadable, match="damaged"):
        open_archive(tmp_path / "a.tgz")


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".gz", ".xz"])
def test_damage_is_a_plain_error(suffix: str, tmp_path: Path) -> None:
    path = write_archive(tmp_path / f"a{suffix}", {"d/a": "A" * 600, "é": "-> d/a"})
    data, rng, errors = path.read_bytes(), random.Random(1), 0
    for _ in range(100):
        position = rng.randrange(min(len(data), 3000))
        path.write_bytes(
            data[:position] + rng.randbytes(2) + data[position + rng.choice([2, 999]) :]
        )
        try:
            texts(open_archive(path))
        except PulpieError:
            errors += 1
    assert errors


def test_a_folder_gives_only_its_own_visible_files(tmp_path: Path) -> None:
    top = tmp_path / "top"
    for name in ["a.md", "d/b.md", ".env", ".git/x", "node_modules/x", "out/x", "../secret"]:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(name)
    links = {"d/c": "../a.md", "e": top / "d/b.md", "f": "../secret", "g": ".env", "h": tmp_path}
    for name, target in links.items():
        (top / name).symlink_to(target)
    os.mkfifo(top / "pipe")
    assert texts(open_folder(top, [top / "out"])) == {
        "a.md": "a.md",
        "d/b.md": "d/b.md",
        "d/c": "a.md",
        "e": "d/b.md",
    }
