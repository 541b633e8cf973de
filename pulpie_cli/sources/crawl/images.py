"""Copies of the images that a crawl's pages show."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import Protected, PulpieError
from pulpie_cli.core.files import image_digest
from pulpie_cli.library.manifest import Image
from pulpie_cli.library.names import image_name
from pulpie_cli.sources.crawl.access import Skipped
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.results import CrawlResult
from pulpie_cli.sources.crawl.saved import Saved
from pulpie_cli.sources.crawl.session import Session
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.page_keys import normalize_url, split_url, url_key

# Our own table, since the system's would give other names on other machines.
_SUFFIXES = {
    **{f"image/{kind}": f".{kind}" for kind in ("png", "gif", "webp", "avif", "bmp")},
    "image/jpeg": ".jpg",
    "image/svg+xml": ".svg",
}
_UNTOLD = ("", "application/octet-stream", "binary/octet-stream")


class Images:
    """`rows` holds each image that is in the folder, by the key of its URL."""

    def __init__(self, saved: Saved, options: CrawlOptions) -> None:
        self.rows = {url_key(image.source): image for image in saved.manifest.images}
        self.changed = False
        self._folder = saved.folder
        self._options = options
        self._wanted: dict[str, str] = {}

    def download(self, links: Iterable[str], session: Session) -> Iterator[CrawlResult]:
        """Yields those that could not be had, whose links stay as they were."""

        def fetch(url: str) -> Resource | PulpieError:
            try:
                self._admit(url)
                return session.access.fetch(
                    url, accept="image/*", allow=lambda _, to: self._admit(to)
                )
            except PulpieError as error:
                return error

        for url in filter(None, map(normalize_url, links)):
            self._wanted.setdefault(url_key(url), url)
        done = self.rows if session.journal.is_resumed else {}
        urls = [url for key, url in self._wanted.items() if key not in done]
        for url, reply in zip(urls, session.crew.in_order(fetch, urls), strict=True):
            try:
                if isinstance(reply, PulpieError):
                    raise reply
                self._keep(url, reply)
            except PulpieError as error:
                is_choice = isinstance(error, Skipped | Protected)
                yield CrawlResult(url, None, "skipped" if is_choice else "failed", str(error))

    def prune(self) -> None:
        """Remove those that no page shows."""
        for key in self.rows.keys() - self._wanted.keys():
            image = self.rows.pop(key)
            self._folder.remove_image(image.path, image.hash)
            self.changed = True

    def _admit(self, url: str) -> None:
        if not self._options.allow_ads and is_ad(url, self._options.ad_host):
            raise Skipped("It is on an ad or tracker host.", remedy="To take it, use --allow-ads.")

    def _keep(self, url: str, resource: Resource) -> None:
        earlier = self.rows.get(url_key(url))
        suffix = _suffix(resource)
        name = earlier.path if earlier else image_name(url, suffix)
        image = Image(name, url, image_digest(name, resource.body))
        present = self._folder.image_hash(name)
        if present != image.hash:
            if present and not (earlier and (present == earlier.hash or self._options.force)):
                raise Protected(
                    f"{self._folder.locate(name)} was changed, and is left as it is.",
                    remedy="Delete it to download it again.",
                )
            self._folder.write(name, resource.body)
            self.changed = True
        self.rows[url_key(url)] = image


def _suffix(resource: Resource) -> str:
    kind = resource.content_type.partition(";")[0].strip().lower()
    named = PurePosixPath(split_url(resource.url)[1]).suffix.lower().replace(".jpeg", ".jpg")
    if kind in _SUFFIXES:
        return _SUFFIXES[kind]
    if kind in _UNTOLD and named in _SUFFIXES.values():
        return named
    raise Skipped(f"{resource.url} is {kind or 'untyped'}.", remedy="Only images are downloaded.")
