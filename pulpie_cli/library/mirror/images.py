"""Keep copies of the images that a crawl's pages show."""

from collections.abc import Container, Iterable
from pathlib import PurePosixPath

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import Protected, PulpieError
from pulpie_cli.core.files import image_digest
from pulpie_cli.library.manifest import ImageEntry
from pulpie_cli.library.mirror.results import CrawlResult
from pulpie_cli.library.names import image_name
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.sources.crawl.politeness import Excluded
from pulpie_cli.web.page_keys import normalize_url, split_url, url_key
from pulpie_cli.web.query_parameters import remove_parameters

# Not the system's table, which would give other names on other machines.
_SUFFIXES = {
    **{f"image/{kind}": f".{kind}" for kind in ("png", "gif", "webp", "avif", "bmp")},
    "image/jpeg": ".jpg",
    "image/svg+xml": ".svg",
}
_GENERIC_TYPES = ("", "application/octet-stream", "binary/octet-stream")


class MirrorImages:
    """The images in a crawl's folder."""

    def __init__(
        self, writer: LibraryWriter, saved: Iterable[ImageEntry], ignored_parameters: Container[str]
    ) -> None:
        self._ignored_parameters = ignored_parameters
        self.entries = {url_key(image.source): image for image in saved}
        self.has_changed = False
        self._writer = writer
        self._in_use: dict[str, str] = {}

    def select(self, links: Iterable[str], *, skip_saved: bool) -> list[str]:
        """Record the images that the pages show, and return the URLs to download."""
        for url in filter(None, map(normalize_url, links)):
            self._in_use.setdefault(url_key(remove_parameters(url, self._ignored_parameters)), url)
        return [
            url for key, url in self._in_use.items() if not (skip_saved and key in self.entries)
        ]

    def add(self, url: str, download: Resource | PulpieError) -> CrawlResult | None:
        """Save a downloaded image. Return a result only if that fails; its links then stay."""
        try:
            if isinstance(download, PulpieError):
                raise download
            self._save(remove_parameters(url, self._ignored_parameters), download)
        except (Excluded, Protected) as error:
            return CrawlResult(url, None, "skipped", str(error))
        except PulpieError as error:
            return CrawlResult(url, None, "failed", str(error))
        return None

    def prune(self) -> None:
        """Remove the images that no page shows."""
        for key in self.entries.keys() - self._in_use.keys():
            image = self.entries.pop(key)
            self._writer.remove_image(image.path, image.hash)
            self.has_changed = True

    def _save(self, url: str, resource: Resource) -> None:
        earlier = self.entries.get(url_key(url))
        suffix = _choose_suffix(resource)
        name = earlier.path if earlier else image_name(url, suffix)
        image = ImageEntry(name, url, image_digest(name, resource.body))
        self.has_changed |= self._writer.save_image(image, resource.body, earlier)
        self.entries[url_key(url)] = image


def _choose_suffix(resource: Resource) -> str:
    kind = resource.content_type.partition(";")[0].strip().lower()
    named = PurePosixPath(split_url(resource.url)[1]).suffix.lower().replace(".jpeg", ".jpg")
    if kind in _SUFFIXES:
        return _SUFFIXES[kind]
    if kind in _GENERIC_TYPES and named in _SUFFIXES.values():
        return named
    raise Excluded(f"{resource.url} is {kind or 'untyped'}.", remedy="Only images are downloaded.")
