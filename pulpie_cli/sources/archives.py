"""Open a zip archive, a tar archive or a folder as a FileTree. No entry is written by its name."""

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from pulpie_cli.core.errors import Unreadable
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.common.archive import BOUNDED_COMPRESSION_METHODS, ZIP_ERRORS
from pulpie_cli.sources.trees import (
    MAX_PATH_CHARS,
    SharedFile,
    TreeBuilder,
    check_file_size,
    check_unpacked_size,
)

_MAX_TAR_HEADER_BYTES = 1 << 16
_MAX_GLOBAL_HEADERS = 100
"""tarfile copies them for each entry. `git archive` writes one."""
_CHUNK_BYTES = 1 << 20

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\0": lzma.LZMAFile,
}
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_SIGNATURE_BYTES = 6
ZIP_MODE_SHIFT = 16
_MACOS_METADATA = ("__MACOSX", "._", ".DS_Store")
_SKIPPED_PREFIXES = (".", "~$")  # Office keeps the latter beside a document that is open.
# Hidden, but part of a manual's sources.
_SITE_FILES = (".vitepress", ".vuepress", ".eleventy.js", ".pages", ".nav.yml", ".generated")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


def open_archive(path: Path, *, name: str = "", strip_top_folder: bool = True) -> FileTree:
    """Return the files of a zip or tar archive, whatever its suffix. Errors call it `name`.

    A file is read when it is asked for, so memory does not grow with the archive's size.
    """
    name = name or str(path)
    with translate_os_errors("read", name):
        archive = SharedFile(path.open("rb"))
        size = os.fstat(archive.file.fileno()).st_size
        signature = archive.read(0, _SIGNATURE_BYTES)
        archive.file.seek(0)
    builder = TreeBuilder(name)
    if signature.startswith(_ZIP_SIGNATURES):
        _ZipReader(archive, name).add_entries(builder, size)
    else:
        for start, decompress in _DECOMPRESSORS.items():
            if signature.startswith(start):
                archive = _decompress(decompress(archive.file), name, size)
        _add_tar_entries(archive, name, builder)
    if strip_top_folder:
        builder.strip_top_folder()
    return builder.build()


def open_folder(path: Path, excluded: Iterable[Path] = ()) -> FileTree:
    """Return the files in a folder and below it, but for hidden ones and node_modules."""
    top = Path(os.path.realpath(path))
    excluded_paths = set(map(os.path.realpath, excluded))
    builder, pending = TreeBuilder(str(path)), [""]
    while pending:
        folder = pending.pop()
        with translate_os_errors("read", path / folder), os.scandir(top / folder) as entries:
            for entry in entries:
                is_hidden = (
                    entry.name.startswith(_SKIPPED_PREFIXES) and entry.name not in _SITE_FILES
                )
                if is_hidden or entry.path in excluded_paths:
                    continue
                builder.count_entry()
                name = folder + entry.name
                if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
                    target = Path(os.path.realpath(entry.path))
                    if target.is_relative_to(top):
                        relative = "../" * folder.count("/") + target.relative_to(top).as_posix()
                        builder.add_symlink(name, relative)
                elif entry.is_file():
                    builder.add_file(name, partial(_read_file, entry.path))
                elif entry.is_dir() and entry.name not in _SKIPPED_FOLDERS:
                    pending.append(f"{name}/")
    return builder.build()


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir() and os.path.realpath(entry.path) != entry.path


def _read_file(path: str) -> bytes:
    with translate_os_errors("read", path), Path(path).open("rb") as file:
        check_file_size(path, os.fstat(file.fileno()).st_size)
        return file.read()


class _ZipReader:
    def __init__(self, archive: SharedFile, name: str) -> None:
        self._archive, self._name = archive, name
        with _translate_damage(name):
            self._zip = ZipFile(archive.file)

    def add_entries(self, builder: TreeBuilder, packed_bytes: int) -> None:
        # zipfile reads no more than an entry declares, so the sizes can be trusted.
        check_unpacked_size(
            self._name, sum(e.file_size for e in self._zip.infolist()), packed_bytes
        )
        for entry in self._zip.infolist():
            builder.count_entry()
            if entry.filename.endswith(("/", "\\")) or _is_macos_metadata(entry.filename):
                continue
            kind = stat.S_IFMT(entry.external_attr >> ZIP_MODE_SHIFT)
            if kind == stat.S_IFLNK and entry.file_size <= MAX_PATH_CHARS:
                builder.add_symlink(entry.filename, self._read(entry).decode(errors="replace"))
            elif kind in (0, stat.S_IFREG):
                builder.add_file(entry.filename, partial(self._read, entry))

    def _read(self, entry: ZipInfo) -> bytes:
        subject = f"{entry.filename} in {self._name}"
        check_file_size(subject, entry.file_size)
        if entry.flag_bits & 1 or entry.compress_type not in BOUNDED_COMPRESSION_METHODS:
            raise Unreadable(
                f"{subject} is encrypted, or packed in an unusual way.",
                remedy="Unpack the archive, and add its folder.",
            )
        with _translate_damage(self._name), self._zip.open(entry) as file:
            return file.read(entry.file_size)


def _decompress(stream: io.BufferedIOBase, name: str, packed_bytes: int) -> SharedFile:
    """Copy a stream to a nameless temporary file, in which any entry can be read at once."""
    with translate_os_errors("unpack", name):
        unpacked = SharedFile(tempfile.TemporaryFile())  # noqa: SIM115 - SharedFile closes it
        while True:
            with _translate_damage(name):
                chunk = stream.read(_CHUNK_BYTES)
            if not chunk:
                unpacked.file.seek(0)
                return unpacked
            check_unpacked_size(name, unpacked.file.tell() + len(chunk), packed_bytes)
            unpacked.file.write(chunk)


class _TarHeaders(io.RawIOBase):
    """A tar file that refuses long reads: tarfile reads a header of any declared size whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= _MAX_TAR_HEADER_BYTES:
            raise tarfile.ReadError("A header is too long.")
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        # A negative size would lead back to an earlier header, again and again.
        if offset < self._file.tell() - 1:
            raise tarfile.ReadError("An entry has a negative size.")
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()


def _add_tar_entries(archive: SharedFile, name: str, builder: TreeBuilder) -> None:
    with _translate_damage(name):
        tar = tarfile.TarFile(fileobj=_TarHeaders(archive.file), encoding="utf-8")
        while entry := tar.next():
            builder.count_entry()
            tar.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if len(tar.pax_headers) > _MAX_GLOBAL_HEADERS:
                raise tarfile.ReadError("There are too many global headers.")
            if _is_macos_metadata(entry.name):
                continue
            if entry.issym():
                builder.add_symlink(entry.name, entry.linkname)
            elif entry.islnk():
                builder.add_hard_link(entry.name, entry.linkname)
            elif entry.isreg() and not entry.issparse():
                subject = f"{entry.name} in {name}"
                read = partial(_read_tar_entry, archive, subject, entry.offset_data, entry.size)
                builder.add_file(entry.name, read)


def _read_tar_entry(archive: SharedFile, subject: str, offset: int, size: int) -> bytes:
    check_file_size(subject, size)
    return archive.read(offset, max(size, 0))


def _is_macos_metadata(name: str) -> bool:
    return any(part.startswith(_MACOS_METADATA) for part in name.split("/"))


@contextmanager
def _translate_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*ZIP_ERRORS, tarfile.TarError, lzma.LZMAError, IndexError) as error:
        raise Unreadable(
            f"{name} is damaged, or is not a zip or tar archive.", remedy="Download it again."
        ) from error
