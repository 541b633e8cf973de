"""Download the objects of one commit, and list its files."""

import hashlib
import re
import stat
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pulpie_cli.core.errors import FetchTimeout, TooLarge
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.git.pack import DELTA, PACK_ERRORS, apply_delta, read_pack
from pulpie_cli.sources.git.remote import NotInRepository, Remote
from pulpie_cli.sources.trees import (
    MAX_PATH_CHARS,
    SharedFile,
    check_entry_count,
    check_unpacked_size,
)

_FILES_PER_REQUEST = 4000
"""About 10 MB of source code, which is well within the size and time allowed for a response."""
_MIN_FILES_TO_SPLIT = 250
_HASHES = {20: "sha1", 32: "sha256"}
_LFS_POINTER = b"version https://git-lfs."
# These are most of the bytes of a site's repository, and no page is built from them.
_BINARY_FILE = re.compile(
    r"\.(?:a?png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|psd|sketch|mp[34]|m4[av]|mov|webm|avi|wav"
    r"|ogg|flac|woff2?|[ot]tf|eot|zip|t?gz|bz2|xz|zst|7z|tar|jar|whl|wasm|so|dll|dylib|exe|bin"
    r"|np[yz]|parquet|h5|pkl|onnx|safetensors)$",
    re.IGNORECASE,
)


class CommitFile(NamedTuple):
    path: str
    mode: int
    data: bytes


class _StoredObject(NamedTuple):
    kind: str
    offset: int
    size: int


class ObjectStore:
    """Objects in a temporary file. Each is known by its own hash, so no server can swap one."""

    def __init__(self, remote: Remote, runtime: Runtime) -> None:
        self._remote, self._runtime = remote, runtime
        self._objects: dict[str, _StoredObject] = {}
        self._packed_bytes = self._unpacked_bytes = self._entries = self._id_bytes = 0
        with translate_os_errors("unpack", remote.url):
            self._spool = SharedFile(tempfile.TemporaryFile())  # noqa: SIM115 - it closes the file

    def fetch_files(self, commit: str) -> Iterator[CommitFile]:
        """Yield the files and links of `commit`, but no submodule, binary file or LFS pointer."""
        self._id_bytes, total_bytes = len(commit) // 2, 0
        try:
            for path, (mode, blob) in self._download(commit).items():
                self._runtime.executor.raise_if_cancelled()
                total_bytes += self._objects[blob].size  # Many paths may name one blob.
                check_unpacked_size(self._remote.url, total_bytes, self._packed_bytes)
                if not (data := self._read(self._objects[blob])).startswith(_LFS_POINTER):
                    yield CommitFile(path, mode, data)
        except PACK_ERRORS as error:
            raise self._remote.damaged_error() from error

    def _download(self, commit: str) -> dict[str, tuple[int, str]]:
        """Store the commit's folders and files, and return the mode and the blob of each path."""
        remote = self._remote
        self._add_pack(remote.fetch_commit_pack(commit, without_blobs=remote.can_filter))
        files = self._list_files(self._root_of(commit))
        missing = list({blob: None for _, blob in files.values() if blob not in self._objects})
        try:
            for start in range(0, len(missing) if remote.can_filter else 0, _FILES_PER_REQUEST):
                self._fetch_blobs(missing[start : start + _FILES_PER_REQUEST])
        except NotInRepository:  # Some servers filter, but send no file by itself.
            self._add_pack(remote.fetch_commit_pack(commit))
        return files

    def _fetch_blobs(self, ids: Sequence[str]) -> None:
        """Fetch files, in smaller requests if the response is too large or slow."""
        try:
            pack = self._remote.fetch_blob_pack(ids)
        except (TooLarge, FetchTimeout):
            if len(ids) <= _MIN_FILES_TO_SPLIT:
                raise
            self._fetch_blobs(ids[: len(ids) // 2])
            self._fetch_blobs(ids[len(ids) // 2 :])
        else:
            self._add_pack(pack)

    def _add_pack(self, pack: bytearray) -> None:
        self._packed_bytes += len(pack)
        waiting: dict[str, list[_StoredObject]] = defaultdict(list)
        for entry in read_pack(pack, self._id_bytes, self._remote.url):
            self._entries += 1
            check_entry_count(self._remote.url, self._entries)
            if entry.kind == DELTA:
                waiting[entry.base].append(self._write(entry.kind, entry.data))
            else:
                self._add_object(entry.kind, entry.data)
        ready = [base for base in waiting if base in self._objects]
        while ready:
            base_id = ready.pop()
            for delta in waiting.pop(base_id, ()):
                base = self._objects[base_id]
                data = apply_delta(self._read(base), self._read(delta), self._remote.url)
                ready.append(self._add_object(base.kind, data))

    def _add_object(self, kind: str, data: bytes) -> str:
        hasher = hashlib.new(_HASHES[self._id_bytes], f"{kind} {len(data)}\0".encode())
        hasher.update(data)
        self._objects[hasher.hexdigest()] = self._write(kind, data)
        return hasher.hexdigest()

    def _write(self, kind: str, data: bytes) -> _StoredObject:
        self._runtime.executor.raise_if_cancelled()
        stored = _StoredObject(kind, self._unpacked_bytes, len(data))
        self._unpacked_bytes += len(data)
        check_unpacked_size(self._remote.url, self._unpacked_bytes, self._packed_bytes)
        with translate_os_errors("unpack", self._remote.url):
            self._spool.file.seek(stored.offset)
            self._spool.file.write(data)
        return stored

    def _read(self, stored: _StoredObject) -> bytes:
        return self._spool.read(stored.offset, stored.size)

    def _root_of(self, commit: str) -> str:
        if self._objects[commit].kind != "commit":
            raise NotInRepository(
                f"{commit} in {self._remote.url} is not a commit.", remedy="Name a tag or branch."
            )
        return self._read(self._objects[commit]).partition(b"\n")[0].removeprefix(b"tree ").decode()

    def _list_files(self, root: str) -> dict[str, tuple[int, str]]:
        """Return the mode and the blob of each path."""
        pattern = re.compile(rb"([01]?[0-7]{5}) ([^\0]*)\0(.{%d})" % self._id_bytes, re.DOTALL)
        files, pending, entries = {}, [("", root)], 0
        while pending:
            folder, tree = pending.pop()
            data, position = self._read(self._objects[tree]), 0
            while position < len(data):
                entry = pattern.match(data, position)
                if not entry or len(entry[2]) > MAX_PATH_CHARS:
                    raise ValueError("a tree is damaged")
                position, entries = entry.end(), entries + 1
                check_entry_count(self._remote.url, entries)
                mode, path = int(entry[1], 8), folder + entry[2].decode(errors="replace")
                if stat.S_ISDIR(mode) and len(path) < MAX_PATH_CHARS:
                    pending.append((f"{path}/", entry[3].hex()))
                elif (stat.S_ISREG(mode) or stat.S_ISLNK(mode)) and not _BINARY_FILE.search(path):
                    files[path] = mode, entry[3].hex()
        return files
