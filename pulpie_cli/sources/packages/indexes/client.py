"""Request files from a package index, and keep its address and credentials out of messages."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import BadInput, FetchFailed, HttpError, PulpieError, TooLarge
from pulpie_cli.core.settings import expand_home
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.web.credentials import basic_authorization
from pulpie_cli.web.fetcher import ANY_TYPE, Fetcher
from pulpie_cli.web.options import MAX_DOCUMENT_MB, TIMEOUT, FetchOptions
from pulpie_cli.web.urls import parse_url, without_userinfo

# These replace the defaults for pages, unless the user has set other values. Of popular packages,
# torch has the largest archive that is needed, at 80 MB.
_MAX_ARCHIVE_MB = 200.0
_ARCHIVE_TIMEOUT_SECONDS = 180.0

_MISSING_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_LOGIN_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_URL = re.compile(r"\b[a-z]+://\S*[^\s.,:]")
_RESOLVED_ADDRESS = re.compile(r" at [\da-f.:]+,")


@dataclass(frozen=True, slots=True, kw_only=True)
class Index:
    """A Python package index or an npm registry that the user trusts."""

    url: str = field(repr=False)
    """An http, https or file URL, without credentials."""
    setting: str = ""
    """The variable or file that names it. Empty for the ecosystem's public index."""
    authorization: str = field(default="", repr=False)
    proxy: str = field(default="", repr=False)
    ca_cert: Path | None = None
    is_insecure: bool = False
    is_flat: bool = False
    """Whether one page or folder lists the files of all packages, as for pip's --find-links."""
    is_explicit: bool = False
    """Whether it serves only the packages that a project takes from it by name."""
    is_exclusive: bool = False
    """Whether no later index may be asked for a package that this one has, as in uv."""

    @classmethod
    def parse(cls, location: str, setting: str) -> "Index":
        """Return the index at a URL, which may hold credentials, or in a folder."""
        if location.startswith("file:"):
            return cls(url=location, setting=setting)
        if "://" not in location:
            return cls(url=expand_home(location).absolute().as_uri(), setting=setting)
        try:
            target = parse_url(location)
        except PulpieError:
            raise BadInput(
                f"An index in {setting} is not a valid http or https URL.",
                remedy="Check its host and port, and percent-encode any password in it.",
            ) from None
        authorization = basic_authorization(target.userinfo) if target.userinfo else ""
        return cls(url=target.url, setting=setting, authorization=authorization)

    @property
    def label(self) -> str:
        """What messages call it."""
        return f"the index in {self.setting}" if self.setting else "the public index"

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")

    def join(self, path: str) -> str:
        return f"{self.url.rstrip('/')}/{path}"

    def is_at(self, url: str) -> bool:
        """Tell whether `url`, as another program wrote it, is this index."""
        return _comparable(url) == _comparable(self.url)

    def serves(self, url: str) -> bool:
        """Tell whether `url` is on this index's own origin."""
        try:
            return parse_url(url).origin == parse_url(self.url).origin
        except PulpieError:
            return False


def fetch_listing(
    index: Index, url: str, accept: str, subject: str, runtime: Runtime
) -> Resource | None:
    """Return the index's list of a package's releases, or None if it has no such package."""
    if index.is_local:
        return _read_listing(index, url, subject)
    options = _options_for(index, url, runtime.fetch)
    try:
        return _fetch(index, url, accept, subject, runtime, options)
    except HttpError as error:
        if error.status == HTTPStatus.FORBIDDEN and not index.authorization:
            # An index in an object store says this of a missing page. Its top page is then open.
            with suppress(HttpError):
                _fetch(index, index.url, accept, subject, runtime, options)
                return None
        if error.status in _MISSING_STATUSES:
            return None
        raise


def fetch_archive(index: Index, url: str, subject: str, runtime: Runtime) -> bytes:
    """Download an archive that the index has listed. Only a local index can name a local file."""
    if index.is_local and url.startswith("file:"):
        return _read(index, _path_of(url), subject)
    options = _options_for(index, url, runtime.fetch)
    if options.timeout == TIMEOUT:
        options = replace(options, timeout=_ARCHIVE_TIMEOUT_SECONDS)
    return _fetch(index, url, ANY_TYPE, subject, runtime, options).body


def _options_for(index: Index, url: str, options: FetchOptions) -> FetchOptions:
    """Return the options for a request. The user's index may have a private address."""
    if index.setting and not index.is_local:
        target = parse_url(index.url)
        host = f"[{target.host}]" if ":" in target.host else target.host
        options = replace(options, allow_host=(*options.allow_host, f"{host}:{target.port}"))
    if options.max_document_mb == MAX_DOCUMENT_MB:
        options = replace(options, max_document_mb=_MAX_ARCHIVE_MB)
    return replace(
        options,
        header=(),
        cookie=(),
        cookie_file=None,
        proxy=options.proxy or index.proxy or None,
        ca_cert=options.ca_cert or index.ca_cert,
        insecure=options.insecure or (index.is_insecure and index.serves(url)),
        no_cache=True,
    )


def _fetch(
    index: Index, url: str, accept: str, subject: str, runtime: Runtime, options: FetchOptions
) -> Resource:
    has_login = index.authorization and index.serves(url)
    visited = [url]
    with Fetcher(options) as fetcher:
        runtime.callback(fetcher.close)  # So that cancelling the command stops the request.
        try:
            return fetcher.fetch(
                url,
                accept=accept,
                headers={"Authorization": index.authorization} if has_login else {},
                on_redirect=lambda _, destination: visited.append(destination),
            )
        except PulpieError as error:
            raise _explain(error, index, subject, visited) from None


def _explain(error: PulpieError, index: Index, subject: str, urls: Iterable[str]) -> PulpieError:
    """Return an error of the same type that names the package, and no private address."""
    start = f"Cannot get {subject} from {index.label}"
    if isinstance(error, HttpError):
        remedy = "Try again later."
        if error.status in _LOGIN_STATUSES:
            remedy = "Check the credentials for it in your pip, uv or npm settings."
        return HttpError(
            f"{start}: it answered {error.status}.", remedy=remedy, status=error.status
        )
    if isinstance(error, TooLarge):
        size = error.cause.rpartition(" is ")[2]
        return TooLarge(f"{start}: the download is {size}", remedy=error.remedy)
    cause, remedy = error.cause, error.remedy
    if index.setting:
        cause, remedy = _hide_addresses(cause, urls), _hide_addresses(remedy, urls)
    return type(error)(f"{start}: {cause}", remedy=remedy)


def _hide_addresses(message: str, urls: Iterable[str]) -> str:
    message = _RESOLVED_ADDRESS.sub(" at", _URL.sub("the server", message))
    for url in urls:
        try:
            host = parse_url(url).host
        except PulpieError:
            continue
        message = re.sub(rf"(?<![\w.-]){re.escape(host)}(?![\w-])", "HOST", message)
    return message


def _read_listing(index: Index, url: str, subject: str) -> Resource | None:
    """Read a local page, or make one that links to each file of a folder."""
    path = _path_of(url)
    page = path / "index.html" if path.is_dir() else path
    if page.is_file() and not (index.is_flat and path.is_dir()):
        return Resource(page.as_uri(), _read(index, page, subject), "text/html")
    if not path.is_dir():
        return None
    links = (f'<a href="{file.as_uri()}"></a>' for file in sorted(path.glob("*")))
    return Resource(url, "".join(links).encode(), "text/html")


def _read(index: Index, path: Path, subject: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FetchFailed(
            f"Cannot read {subject} from {index.label}: {error.strerror}.",
            remedy="Check that folder and its permissions.",
        ) from None


def _path_of(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def _comparable(url: str) -> str:
    try:
        return parse_url(url).url.rstrip("/")
    except PulpieError:
        return without_userinfo(url).rstrip("/")
