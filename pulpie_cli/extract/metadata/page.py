"""A web page's metadata: from JSON-LD, Open Graph, Dublin Core, microdata and what it shows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.content import Extraction
from pulpie_cli.extract.head import PageHead, resolve_web_url
from pulpie_cli.extract.metadata.authors import format_authors
from pulpie_cli.extract.metadata.byline import Byline
from pulpie_cli.extract.metadata.page_type import BY_RECIPE, SAVED_THREAD, appraise
from pulpie_cli.extract.metadata.product import product_of
from pulpie_cli.extract.metadata.publication import Publication
from pulpie_cli.extract.metadata.structured_data import LinkedData
from pulpie_cli.extract.title import choose_title

_TITLE = ("citation_title", "dc.title", "dcterms.title")
_AUTHOR = (
    "citation_author",
    "author",
    "article:author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "sailthru.author",
    "byl",
)
_KEYWORDS = ("keywords", "news_keywords", "citation_keywords", "dc.subject", "dcterms.subject")
_IMAGE = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src")
_LANGUAGE = ("content-language", "dc.language", "dcterms.language", "og:locale", "language")
_SITE_NAME = ("application-name", "dc.publisher", "dcterms.publisher")
_MONTH_FIRST = ("", "en", "en-us")
_WEB_SITE = re.compile("^WebSite$")
_LIST_MARK = re.compile("[,;，、]")
# On other pages, a name or a day on show is that of a review or of a listed item.
_SIGNED_TYPES = ("article", "documentation", "forum")
_NOT_LETTER = re.compile(r"[\W_]+")


def read_page_metadata(
    head: PageHead,
    items: Mapping[str, str],
    done: Extraction,
    *,
    html: str,
    title: str,
    is_thread: bool,
) -> Metadata:
    """`items` is the page's microdata, and `title` its top heading. Some values are empty."""
    choice, data = done.selection, LinkedData(head.json_ld)
    product = product_of(head, data, items)
    if is_thread:
        page_type, confidence = SAVED_THREAD
    elif choice:
        page_type, confidence = appraise(choice, head, is_priced=bool(product.get("price")))
    elif done.recipe:
        page_type, confidence = BY_RECIPE
    else:  # pulpie composed it
        page_type, confidence = "forum" if head.declared_types[0] == "forum" else "article", 1.0
    is_signed = page_type in _SIGNED_TYPES or bool(data.articles)
    byline = None
    if choice and any(choice.kept):
        byline = Byline(choice.layout, choice.kept, head, is_expected=is_signed)
    facts = _Facts(head, data, items, byline, page_type)
    said = facts.metadata(title)
    month_first = str(said["language"]).lower().replace("_", "-") in _MONTH_FIRST
    publication = Publication(head, data, items, byline, month_first)
    published, modified = publication.days(html if is_signed and choice else "")
    return {
        **said,
        **product,
        "published": published,
        "modified": modified,
        "page_type": page_type,
        "confidence": confidence,
    }


class _Facts:
    def __init__(
        self,
        head: PageHead,
        data: LinkedData,
        items: Mapping[str, str],
        byline: Byline | None,
        page_type: str,
    ) -> None:
        self._head, self._data, self._items = head, data, items
        self._byline, self._is_forum = byline, page_type == "forum"

    def metadata(self, title: str) -> Metadata:
        head, data = self._head, self._data
        images = head.meta(*_IMAGE) or data.texts(data.works, "image", "url")
        headlines = data.texts(data.articles, "headline") or head.meta(*_TITLE)
        return {
            "title": choose_title(title, head, _first(headlines)),
            "author": _first(self._authors()),
            "description": head.description
            or _first(data.texts(data.works, "description"))
            or _first(head.meta("dc.description", "dcterms.description", "twitter:description")),
            "site_name": head.site_name
            or _first(data.texts(data.of_type(_WEB_SITE), "name"))
            or _first(data.texts(data.works, "publisher") or head.meta(*_SITE_NAME)),
            "image": _first(self._addresses(images)),
            "canonical": head.canonical or _first(self._addresses(head.meta("og:url"))),
            "keywords": _listed(
                data.texts(data.works, "keywords") or head.meta("article:tag", *_KEYWORDS)
            ),
            "categories": _listed(
                data.texts(data.works, "articleSection") or head.meta("article:section")
            ),
            "language": self._language(),
            "feeds": tuple(dict.fromkeys(self._addresses(head.feeds))),
        }

    def _addresses(self, written: Iterable[str]) -> Iterator[str]:
        return filter(
            None, (resolve_web_url(self._head.base_url, each) for each in written if each)
        )

    def _language(self) -> str:
        head, data = self._head, self._data
        return head.language or _first(
            head.meta(*_LANGUAGE) or data.texts(data.works, "inLanguage")
        )

    def _authors(self) -> Iterator[str]:
        """Best first. A site that names itself as the author may still show a byline."""
        head, data = self._head, self._data
        declared = [
            format_authors(data.texts(data.works, "author") or data.texts(data.works, "creator")),
            *(format_authors(head.meta(name)) for name in _AUTHOR if name in head.metas),
            format_authors([self._items.get("author", "")]),
        ]
        if head.meta("twitter:label1") == ["Written by"]:
            declared.append(format_authors(head.meta("twitter:data1")))
        yield from filter(self._is_personal, declared)
        if self._byline:
            yield self._byline.author()
        yield from declared

    def _is_personal(self, name: str) -> bool:
        """Whether a name is neither the site's nor, by its looks, a login."""
        head = self._head
        host = urlsplit(head.canonical or head.base_url).hostname or ""
        own, site = (_NOT_LETTER.sub("", text.casefold()) for text in (name, head.site_name))
        is_site = own in host.replace("-", "") or (site and (own in site or site in own))
        return not is_site and (" " in name or self._is_forum or not name.isascii())


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _listed(texts: Iterable[str]) -> tuple[str, ...]:
    parts = (part.strip() for text in texts for part in _LIST_MARK.split(text))
    return tuple(dict.fromkeys(filter(None, parts)))
