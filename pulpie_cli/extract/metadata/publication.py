"""When a page was published and last changed, from all that it says of that."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlsplit

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.metadata.byline import Byline
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.metadata.structured_data import LinkedData

_PUBLISHED = (
    "article:published_time",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "dcterms.created",
    "dc.date.created",
    "dc.date",
    "dcterms.date",
    "sailthru.date",
    "date",
)
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified")
# Each publishing system has a name of its own for the `meta` element.
_NAMES_PUBLICATION = re.compile(r"publish(?!er)|publication|pub.?date|creat(?:ed|ion|e.?date)")
# `datePublished`, `published_at` and the like, in a script's data or in broken JSON-LD.
_IN_SCRIPT = re.compile(
    r"""ublish(?:ed)?_?(?:[aA]t|[oO]n|[dD]ate|[tT]ime)?(\\?["']|&quot;) ?: ?\1([^"'&\\]{8,40})"""
)
_TIME_ZONES = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Publication:
    head: PageHead
    data: LinkedData
    items: Mapping[str, str]
    """The page's microdata."""
    byline: Byline | None
    month_first: bool

    def days(self, html: str) -> tuple[str, str]:
        """When it was published and when changed. `html` is searched as a last resort."""
        published, modified = self._published(), self._modified()
        shown = self.byline.days(month_first=self.month_first) if self.byline else iter(())
        if published:
            first = next(shown, None)
            if first and first.is_bare and _corrects(first.day, published, modified):
                return first.day, modified
            return published, modified
        each = list(shown)
        modified = modified or next((one.day for one in each if one.is_revision), "")
        published = (
            next((one.day for one in each if not one.is_revision), "")
            or self._day([urlsplit(self.head.canonical or self.head.base_url).path])
            or modified
            or self._day(found[2] for found in _IN_SCRIPT.finditer(html))
        )
        return published, modified

    def _published(self) -> str:
        head, data, items = self.head, self.data, self.items
        return (
            self._day(data.texts(data.articles, "datePublished"))
            or self._day(head.meta(*_PUBLISHED))
            or self._day(data.texts(data.works, "datePublished"))
            or self._day(data.texts(data.works, "dateCreated"))
            or self._day([items.get("datePublished", ""), items.get("dateCreated", "")])
            or self._day(head.meta(*filter(_NAMES_PUBLICATION.search, head.metas)))
        )

    def _modified(self) -> str:
        return (
            self._day(self.data.texts(self.data.works, "dateModified"))
            or self._day(self.head.meta(*_MODIFIED))
            or self._day([self.items.get("dateModified", "")])
        )

    def _day(self, texts: Iterable[str]) -> str:
        days = (find_date(text, month_first=self.month_first) for text in texts)
        return next(filter(None, days), "")


def _corrects(shown: str, declared: str, modified: str) -> bool:
    """Whether the declared day is only that of the site's last build, or is in UTC."""
    if shown >= declared:
        return False
    is_build = "" < modified <= declared
    return is_build or date.fromisoformat(declared) - date.fromisoformat(shown) <= _TIME_ZONES
