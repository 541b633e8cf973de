from pathlib import Path

import pytest

from pulpie_cli.core import files
from pulpie_cli.core.errors import LibraryError


@pytest.fixture
def refusals(monkeypatch):
    """As on Windows while another program has the file open: each of these fails one replace."""
    refusals, replace = [], Path.replace

    def refusing(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "_RETRY_DELAYS", (0, 0))
    return refusals


def test_a_file_that_is_held_for_a_moment_is_replaced(refusals, tmp_path):
    refusals += [PermissionError(13, "Access denied")] * 2
    files.write_atomically(tmp_path / "page.md", b"new", temporary_dir=tmp_path, fsync=True)
    assert (tmp_path / "page.md").read_bytes() == b"new"


def test_a_file_that_stays_held_is_an_error_and_leaves_nothing(refusals, tmp_path):
    refusals += [PermissionError(13, "Access denied")] * 3
    with pytest.raises(LibraryError, match="Access denied"):
        files.write_atomically(tmp_path / "page.md", b"new", temporary_dir=tmp_path, fsync=True)
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private(tmp_path):
    page = tmp_path / "page.md"
    page.touch(0o600)
    mode = page.stat().st_mode
    files.write_atomically(page, b"new", temporary_dir=tmp_path, fsync=True)
    assert page.stat().st_mode == mode
