from pathlib import Path

import pytest

from pulpie_cli.core import files
from pulpie_cli.core.errors import LibraryError


@pytest.fixture
def lock_errors(monkeypatch):
    """Simulate a file that is open on Windows: each error in this list fails one replace."""
    lock_errors, replace = [], Path.replace

    def replace_unless_locked(self, target):
        if lock_errors:
            raise lock_errors.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    monkeypatch.setattr(files, "_RETRY_DELAYS", (0, 0))
    return lock_errors


def test_a_file_that_is_locked_briefly_is_replaced(lock_errors, tmp_path):
    lock_errors += [PermissionError(13, "Access denied")] * 2
    files.write_atomically(tmp_path / "page.md", b"new", temporary_dir=tmp_path, fsync=True)
    assert (tmp_path / "page.md").read_bytes() == b"new"


def test_a_file_that_stays_locked_is_an_error_and_leaves_nothing(lock_errors, tmp_path):
    lock_errors += [PermissionError(13, "Access denied")] * 3
    with pytest.raises(LibraryError, match="Access denied"):
        files.write_atomically(tmp_path / "page.md", b"new", temporary_dir=tmp_path, fsync=True)
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private(tmp_path):
    page = tmp_path / "page.md"
    page.touch(0o600)
    mode = page.stat().st_mode
    files.write_atomically(page, b"new", temporary_dir=tmp_path, fsync=True)
    assert page.stat().st_mode == mode
