"""Collect a web page's metadata from JSON-LD, Open Graph, Dublin Core, microdata and its byline."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from urllib.parse import urlsplit

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.content import Extraction
from pulpie_cli.extract.head import PageHead, resolve_web_url
from pulpie_cli.extract.metadata.byline import Byline, format_authors
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.metadata.page_type import classify_page
from pulpie_cli.extract.metadata.structured_data import JsonLd, read_product
from pulpie_cli.extract.title import choose_title

# The names of `meta` elements, best first.
_TITLE_METAS = ("citation_title", "dc.title", "dcterms.title")
_AUTHOR_METAS = (
    "citation_author",
    "author",
    "article:author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "sailthru.author",
    "byl",
)
_DESCRIPTION_METAS = ("dc.description", "dcterms.description", "twitter:description")
_KEYWORD_METAS = (
    "article:tag",
    "keywords",
    "news_keywords",
    "citation_keywords",
    "dc.subject",
    "dcterms.subject",
)
_IMAGE_METAS = (
    "og:image",
    "og:image:url",
    "og:image:secure_url",
    "twitter:image",
    "twitter:image:src",
)
_LANGUAGE_METAS = ("content-language", "dc.language", "dcterms.language", "og:locale", "language")
_SITE_NAME_METAS = ("application-name", "dc.publisher", "dcterms.publisher")
_PUBLISHED_METAS = (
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
_MODIFIED_METAS = (
    "article:modified_time",
    "og:updated_time",
    "dcterms.modified",
    "dc.date.modified",
)
# Each publishing system also has a name of its own.
_OTHER_PUBLISHED_META = re.compile(r"publish(?!er)|publication|pub.?date|creat(?:ed|ion|e.?date)")
# `datePublished`, `published_at` and the like, in a script's data or in invalid JSON-LD.
_PUBLISHED_IN_SCRIPT = re.compile(
    r"""ublish(?:ed)?_?(?:[aA]t|[oO]n|[dD]ate|[tT]ime)?(\\?["']|&quot;) ?: ?\1([^"'&\\]{8,40})"""
)

# On other pages, a visible name or date is that of a review or of a listed item.
_TYPES_WITH_BYLINE = ("article", "documentation", "forum")
_MONTH_FIRST_LANGUAGES = ("", "en", "en-us")
_MAX_TIME_ZONE_SHIFT = timedelta(days=1)
_WEB_SITE_TYPE = re.compile("^WebSite$")
_LIST_SEPARATOR = re.compile("[,;，、]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def read_page_metadata(
    head: PageHead,
    microdata: Mapping[str, str],
    extraction: Extraction,
    *,
    html: str,
    title: str,
    is_thread: bool,
) -> Metadata:
    """Return a page's metadata, in which some values are empty. `title` is its top heading."""
    selection, json_ld = extraction.selection, JsonLd(head.json_ld)
    product = read_product(head, json_ld, microdata)
    page_type, confidence = classify_page(
        extraction, head, is_thread=is_thread, has_price=bool(product.get("price"))
    )
    expects_byline = page_type in _TYPES_WITH_BYLINE or bool(json_ld.articles)
    byline = None
    if selection and any(selection.kept):
        byline = Byline(selection.layout, selection.kept, head, is_expected=expects_byline)
    sources = _MetadataSources(head, json_ld, microdata, byline, is_forum=page_type == "forum")
    published, modified = sources.find_dates(html if expects_byline and selection else "")
    return {
        **sources.describe(title),
        **product,
        "published": published,
        "modified": modified,
        "page_type": page_type,
        "confidence": confidence,
    }


@dataclass(frozen=True)
class _MetadataSources:
    """The places where a page gives its metadata. Each field is taken from the best that has it."""

    head: PageHead
    json_ld: JsonLd
    microdata: Mapping[str, str]
    byline: Byline | None
    is_forum: bool

    def describe(self, heading: str) -> Metadata:
        """Return the fields other than the dates, the page type and the product."""
        head, json_ld = self.head, self.json_ld
        headlines = json_ld.texts(json_ld.articles, "headline") or head.meta(*_TITLE_METAS)
        images = head.meta(*_IMAGE_METAS) or json_ld.texts(json_ld.works, "image", "url")
        return {
            "title": choose_title(heading, head, _first(headlines)),
            "author": _first(self._author_candidates()),
            "description": head.description
            or _first(self._declared("description", *_DESCRIPTION_METAS)),
            "site_name": head.site_name
            or _first(json_ld.texts(json_ld.of_type(_WEB_SITE_TYPE), "name"))
            or _first(self._declared("publisher", *_SITE_NAME_METAS)),
            "image": _first(self._resolve(images)),
            "canonical": head.canonical or _first(self._resolve(head.meta("og:url"))),
            "keywords": _split_lists(self._declared("keywords", *_KEYWORD_METAS)),
            "categories": _split_lists(self._declared("articleSection", "article:section")),
            "language": self._language(),
            "feeds": tuple(dict.fromkeys(self._resolve(head.feeds))),
        }

    def find_dates(self, html: str) -> tuple[str, str]:
        """Return the published and modified dates. `html` is searched as a last resort."""
        published, modified = self._declared_published(), self._declared_modified()
        visible = self.byline.find_dates(month_first=self._month_first) if self.byline else iter(())
        if published:
            first = next(visible, None)
            if first and first.is_dateline and _overrides(first.date, published, modified):
                return first.date, modified
            return published, modified
        dates = list(visible)
        modified = modified or _first(each.date for each in dates if each.is_modified)
        published = (
            _first(each.date for each in dates if not each.is_modified)
            or self._first_date([urlsplit(self.head.canonical or self.head.base_url).path])
            or modified
            or self._first_date(match[2] for match in _PUBLISHED_IN_SCRIPT.finditer(html))
        )
        return published, modified

    def _declared(self, key: str, *metas: str) -> list[str]:
        """Return the values of a JSON-LD property of the page, or else of these `meta` elements."""
        return self.json_ld.texts(self.json_ld.works, key) or self.head.meta(*metas)

    def _resolve(self, references: Iterable[str]) -> Iterator[str]:
        urls = (resolve_web_url(self.head.base_url, each) for each in references if each)
        return filter(None, urls)

    def _language(self) -> str:
        head = self.head
        return head.language or _first(head.meta(*_LANGUAGE_METAS) or self._declared("inLanguage"))

    def _author_candidates(self) -> Iterator[str]:
        """Yield the authors, best first. A site that declares its own name may show a byline."""
        head = self.head
        declared = [
            format_authors(self._declared("author") or self._declared("creator")),
            *(format_authors(head.meta(name)) for name in _AUTHOR_METAS if name in head.metas),
            format_authors([self.microdata.get("author", "")]),
        ]
        if head.meta("twitter:label1") == ["Written by"]:
            declared.append(format_authors(head.meta("twitter:data1")))
        yield from filter(self._is_person, declared)
        if self.byline:
            yield self.byline.find_author()
        yield from declared

    def _is_person(self, name: str) -> bool:
        """Return whether a name is not the site's and, except on a forum, not a user name."""
        head = self.head
        host = urlsplit(head.canonical or head.base_url).hostname or ""
        key, site = (_NOT_ALPHANUMERIC.sub("", text.casefold()) for text in (name, head.site_name))
        is_site = key in host.replace("-", "") or (site and (key in site or site in key))
        return not is_site and (" " in name or self.is_forum or not name.isascii())

    def _declared_published(self) -> str:
        head, json_ld, microdata = self.head, self.json_ld, self.microdata
        return (
            self._first_date(json_ld.texts(json_ld.articles, "datePublished"))
            or self._first_date(head.meta(*_PUBLISHED_METAS))
            or self._first_date(self._declared("datePublished"))
            or self._first_date(self._declared("dateCreated"))
            or self._first_date(microdata.get(key, "") for key in ("datePublished", "dateCreated"))
            or self._first_date(head.meta(*filter(_OTHER_PUBLISHED_META.search, head.metas)))
        )

    def _declared_modified(self) -> str:
        return (
            self._first_date(self._declared("dateModified"))
            or self._first_date(self.head.meta(*_MODIFIED_METAS))
            or self._first_date([self.microdata.get("dateModified", "")])
        )

    def _first_date(self, texts: Iterable[str]) -> str:
        return _first(find_date(text, month_first=self._month_first) for text in texts)

    @cached_property
    def _month_first(self) -> bool:
        return self._language().lower().replace("_", "-") in _MONTH_FIRST_LANGUAGES


def _overrides(visible: str, declared: str, modified: str) -> bool:
    """Return whether an earlier visible date is more reliable than the declared one.

    It is if the declared date is only that of the site's last build, or differs by a time zone.
    """
    if visible >= declared:
        return False
    is_build_date = "" < modified <= declared
    difference = date.fromisoformat(declared) - date.fromisoformat(visible)
    return is_build_date or difference <= _MAX_TIME_ZONE_SHIFT


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _split_lists(texts: Iterable[str]) -> tuple[str, ...]:
    parts = (part.strip() for text in texts for part in _LIST_SEPARATOR.split(text))
    return tuple(dict.fromkeys(filter(None, parts)))
