"""Speak git's smart HTTP protocol, versions 2 and 0, to one repository."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, FetchFailed, HttpError
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.git.user_config import find_login, rewrite_url
from pulpie_cli.version import __version__
from pulpie_cli.web.credentials import basic_authorization
from pulpie_cli.web.fetcher import PRODUCT
from pulpie_cli.web.messages import is_lasting
from pulpie_cli.web.urls import parse_url

_DISCOVERY = "/info/refs?service=git-upload-pack"
_LENGTH_BYTES = 4
_FLUSH, _DELIMITER = b"0000", b"0001"
_PACK_CHANNEL, _ERROR_CHANNEL = b"\1", b"\3"
_LENGTH = re.compile(rb"[0-9a-fA-F]{4}")
_OBJECT_ID = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_REF_LINE = re.compile(rf"({_OBJECT_ID}) ([^ \0]+)(?:.* peeled:({_OBJECT_ID}))?")
# Azure DevOps refuses a client that lacks multi_ack_detailed, though one commit needs no ack.
_VERSION_0_CAPABILITIES = frozenset({"multi_ack_detailed", "no-progress", "side-band-64k"})
_UNKNOWN_OBJECT = re.compile(rb"not our ref|want \w+ not valid")  # From git, and from JGit.
_MAX_MESSAGE_BYTES = 200


class NotInRepository(FetchFailed):
    """The repository is private or missing, or lacks the ref. Trying again will not help."""


@dataclass(frozen=True, slots=True)
class _Advertisement:
    """What a server said when it was first asked."""

    url: str
    """After rewrites and redirects."""
    headers: dict[str, str]
    is_version_2: bool
    capabilities: frozenset[str]
    ref_lines: list[str]
    """Version 0 lists every ref at once."""


class Remote:
    """A repository at an http or https URL. It connects when it is first used."""

    def __init__(self, url: str, runtime: Runtime) -> None:
        target = parse_url(url)
        if "?" in target.path:
            raise BadInput(f"{target.url} has a query.", remedy="Give the URL to clone from.")
        self.url = target.url.rstrip("/")
        """Without any password."""
        self._given_url, self._runtime = url, runtime
        self._connected: _Advertisement | None = None

    @property
    def can_filter(self) -> bool:
        """Whether the server can send a commit's folders first, and then the files asked for."""
        return self._advertisement.is_version_2 and "filter" in self._advertisement.capabilities

    def list_refs(self, prefixes: Sequence[str]) -> dict[str, str]:
        """Return the commit of each ref whose name starts with one of `prefixes`."""
        lines = self._advertisement.ref_lines
        if self._advertisement.is_version_2:
            arguments = ["peel", *(f"ref-prefix {prefix}" for prefix in prefixes)]
            lines = self._read_lines(self._post(self._command("ls-refs", arguments)))
        # In version 0, the commit of an annotated tag follows it, as `NAME^{}`.
        return {
            match[2].removesuffix("^{}"): match[3] or match[1]
            for match in map(_REF_LINE.match, lines)
            if match and match[2].startswith(tuple(prefixes))
        }

    def fetch_commit_pack(self, commit: str, *, without_blobs: bool = False) -> bytearray:
        """Return a pack of a commit, with none of its history."""
        if self._advertisement.is_version_2:
            options = ["deepen 1", "filter blob:none"] if without_blobs else ["deepen 1"]
            return self._fetch([f"want {commit}", *options])
        capabilities = " ".join(sorted(self._advertisement.capabilities & _VERSION_0_CAPABILITIES))
        wants = _encode([f"want {commit} {capabilities}", "deepen 1"])
        return self._read_pack(self._post(wants + _FLUSH + _encode(["done"])))

    def fetch_blob_pack(self, blobs: Sequence[str]) -> bytearray:
        """Return a pack of these files, from a server that can filter."""
        return self._fetch([f"want {blob}" for blob in blobs])

    def damaged_error(self) -> FetchFailed:
        return FetchFailed(f"{self.url} sent a damaged answer.", remedy="Try again later.")

    @property
    def _advertisement(self) -> _Advertisement:
        self._connected = self._connected or self._connect()
        return self._connected

    def _connect(self) -> _Advertisement:
        try:
            reply, headers = self._discover()
        except HttpError as error:
            if not is_lasting(error.status):
                raise
            raise NotInRepository(
                f"The repository {self.url} is private or does not exist ({error.status}).",
                remedy="Check the URL, or store a login for it with a git credential helper.",
            ) from error
        if (
            not reply.url.endswith(_DISCOVERY)
            or not _LENGTH.match(reply.body)
            or ("x-git-upload-pack-advertisement" not in reply.content_type)
        ):
            raise NotInRepository(
                f"{self.url} is not a repository that git's smart HTTP protocol serves.",
                remedy="Give the URL to clone from, or clone it and add the folder.",
            )
        lines = self._read_lines(reply.body)
        is_version_2 = "version 2" in lines
        words = {word for line in lines for word in line.rpartition("\0")[2].split()}
        capabilities = frozenset(word.removeprefix("fetch=") for word in words)
        return _Advertisement(
            reply.url.removesuffix(_DISCOVERY), headers, is_version_2, capabilities, lines
        )

    def _discover(self) -> tuple[Resource, dict[str, str]]:
        """Make the first request, and return its reply and the headers for later ones."""
        target = rewrite_url(self._given_url)
        url, login = target.url.rstrip("/") + _DISCOVERY, target.userinfo
        destinations = [url]

        def record(_: Redirect, destination: str) -> None:
            destinations.append(destination)

        def request() -> tuple[Resource, dict[str, str]]:
            # GitHub has answered with a web page unless the agent's name starts with git/.
            agent = self._runtime.fetch.user_agent or f"git/{PRODUCT}-{__version__}"
            headers = {"Git-Protocol": "version=2", "User-Agent": agent}
            authorization = {"Authorization": basic_authorization(login)} if login else {}
            reply = self._runtime.fetcher.fetch(
                url, accept="*/*", fresh=True, on_redirect=record, headers=headers | authorization
            )
            is_same_origin = parse_url(reply.url).origin == parse_url(url).origin
            return reply, headers | authorization if is_same_origin else headers

        try:
            return request()
        except HttpError as error:
            url = destinations[-1]
            if error.status != HTTPStatus.UNAUTHORIZED or not url.endswith(_DISCOVERY):
                raise
            if not (login := find_login(url.removesuffix(_DISCOVERY))):
                raise
        return request()

    def _fetch(self, arguments: Sequence[str]) -> bytearray:
        request = self._command("fetch", [*arguments, "no-progress", "done"])
        return self._read_pack(self._post(request))

    def _read_pack(self, body: bytes) -> bytearray:
        pack = bytearray()
        for packet in self._read_packets(body):
            if packet.startswith(_PACK_CHANNEL):
                pack += packet[1:]
        return pack

    def _command(self, name: str, arguments: Sequence[str]) -> bytes:
        formats = sorted(self._advertisement.capabilities & {"object-format=sha256"})
        return _encode([f"command={name}", *formats]) + _DELIMITER + _encode(arguments) + _FLUSH

    def _post(self, request: bytes) -> bytes:
        advertised = self._advertisement
        headers = advertised.headers | {"Content-Type": "application/x-git-upload-pack-request"}
        if not advertised.is_version_2:
            del headers["Git-Protocol"]
        return self._runtime.fetcher.fetch(
            f"{advertised.url}/git-upload-pack",
            accept="application/x-git-upload-pack-result",
            headers=headers,
            body=request,
        ).body

    def _read_lines(self, body: bytes) -> list[str]:
        return [packet.decode(errors="replace").rstrip("\n") for packet in self._read_packets(body)]

    def _read_packets(self, body: bytes) -> Iterator[bytes]:
        """Yield the data of each packet. Raise the server's error, or if the end is missing."""
        position, length = 0, -1
        while position < len(body):
            if not (match := _LENGTH.match(body, position)):
                raise self.damaged_error()
            length = int(match[0], 16)
            packet = body[position + _LENGTH_BYTES : position + length]
            if packet.startswith((b"ERR ", _ERROR_CHANNEL)):
                raise self._server_error(packet)
            if packet:
                yield packet
            position += max(length, _LENGTH_BYTES)
        if length:  # Otherwise a list of tags that was cut short would look complete.
            raise self.damaged_error()

    def _server_error(self, packet: bytes) -> FetchFailed:
        if _UNKNOWN_OBJECT.search(packet):
            return NotInRepository(
                f"{self.url} does not have that commit.",
                remedy="Name a tag, a branch or a commit that is pushed.",
            )
        message = packet.removeprefix(b"ERR ").removeprefix(_ERROR_CHANNEL)[:_MAX_MESSAGE_BYTES]
        return FetchFailed(
            f"{self.url} failed: {message.decode(errors='replace').strip().rstrip('.')}.",
            remedy="Try again later.",
        )


def _encode(lines: Sequence[str]) -> bytes:
    packets = (f"{line}\n".encode() for line in lines)
    return b"".join(b"%04x%s" % (len(packet) + _LENGTH_BYTES, packet) for packet in packets)
