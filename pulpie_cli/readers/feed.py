"""Read an RSS, Atom or JSON feed: each entry under its title, with its date and link."""

import io
import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import TooLarge, Unreadable
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, isolate_html, link_html, text_to_html
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.naming import (
    WEB_SCHEMES,
    base_url_of,
    default_title,
    name_of,
    primary_language,
)
from pulpie_cli.text.links import UrlResolver
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.text.strings import one_line, strip_controls

_ENTITY_VALUE = re.compile(r"""<!ENTITY\s[^"'<>]*+("[^"]*+|'[^']*+)""")
_MAX_EXPANDED_CHARS = 50_000_000
_ROOT_END_TAG = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_TAG = re.compile(r"<(/?)([a-zA-Z]\w*+)[^<>]*>")
_FIRST_TAG = re.compile(r"<\w", re.ASCII)
_MAX_PROLOG_CHARS = 50_000  # Room to declare all of XHTML's entities.
_SPACE_RUN = re.compile(r"\s{2,}")
_PREFIX = r"(?:[\w.-]{0,100}:|dc_|itunes_|media_)?"  # feedparser takes dc_ for dc:.
_UNUSED_NAMES = "category|keywords|subject|tags|owner|publisher|webMaster|contributor"
_PERSON_NAMES = "author|creator|managingEditor"
_UNUSED_TAG = re.compile(rf"(</?){_PREFIX}(?:{_UNUSED_NAMES})(?=[\s/>])", re.IGNORECASE)
_PERSON_TAG = re.compile(rf"<(/?){_PREFIX}(?:{_PERSON_NAMES})(?:[\s/][^<>]*+)?>", re.IGNORECASE)
_RENAMED_TAG_START = re.compile(
    rf"<(?=/?{_PREFIX}(?:{_UNUSED_NAMES}|{_PERSON_NAMES}))", re.IGNORECASE
)
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_MAX_AUTHOR_CHARS = 300
_VOID_ELEMENTS = frozenset({"br", "img", "wbr"})
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_EMAIL_AND_NAME = re.compile(r"[^\s@]++@\S++\s++\((.+)\)")
_EMAIL = re.compile(r"(?<!\S)[(<]?[^\s@]++@[^\s.]++\.\S++")


@dataclass(frozen=True, slots=True)
class FeedEntry:
    title: str
    url: str
    author: str
    date: str
    """ISO 8601 where it can be understood."""
    body: str
    """The site's HTML."""
    attachments: Sequence[str]
    base_url: str = ""
    """What the URLs in `body` are relative to, if not `url`."""


@dataclass(frozen=True, slots=True)
class Feed:
    """A feed, whichever format it came in."""

    title: str
    description: str
    language: str
    entries: Sequence[FeedEntry]
    warnings: tuple[str, ...] = ()


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text, name = resource.text().lstrip(), name_of(resource)
    feed = parse_json_feed(text, name) if text.startswith("{") else parse_xml_feed(text, name)
    resolve = UrlResolver(base_url_of(resource))
    entries = [_resolve_urls(entry, resolve) for entry in feed.entries[: options.max_entries]]
    title = one_line(feed.title) or default_title(resource)
    sections = "".join(_entry_html(entry, options, name) for entry in entries)
    document = compose_document(
        f"<h1>{escape(title)}</h1><p>{escape(feed.description)}</p>{sections}",
        resource,
        options,
        title=title,
        metadata={
            "page_type": "feed",
            "description": one_line(feed.description),
            "language": primary_language(feed.language),
        },
        warnings=feed.warnings if entries else ["The feed has no entries."],
    )
    if Include.LINKS not in include:
        return document
    pages = (entry.url.partition("#")[0] for entry in entries if entry.url.startswith(WEB_SCHEMES))
    return replace(document, links=tuple(dict.fromkeys(pages)))


def _resolve_urls(entry: FeedEntry, resolve: UrlResolver) -> FeedEntry:
    url = resolve(entry.url)
    return replace(entry, url=url, base_url=resolve(entry.base_url) or url)


def _entry_html(entry: FeedEntry, options: ExtractOptions, name: str) -> str:
    heading = link_html(entry.url, one_line(entry.title) or "Untitled")
    files = (link_html(url, _file_name(url)) for url in entry.attachments if url)
    body = isolate_html(
        entry.body,
        max_nesting=options.max_nesting,
        name=name,
        top_heading=3,
        base_url=entry.base_url,
    )
    return f"<h2>{heading}</h2>{byline_html(entry.author, entry.date, *files)}{body}"


def _file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])


# JSON Feed


def parse_json_feed(text: str, name: str) -> Feed:
    """Parse JSON Feed 1 or 1.1. `name` is what an error calls it."""
    try:
        feed = LooseJson(json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        raise _json_feed_error(name, f"line {error.lineno} is not valid JSON") from error
    except (ValueError, RecursionError) as error:
        raise _json_feed_error(name, "a value is too long or too deeply nested") from error
    if not isinstance(feed["items"].value, list):
        raise _json_feed_error(name, "it has no list of `items`")
    entries = [_parse_json_entry(item, _json_authors(feed)) for item in feed["items"] if item]
    return Feed(feed["title"].text, feed["description"].text, feed["language"].text, entries)


def _json_feed_error(name: str, problem: str) -> Unreadable:
    return Unreadable(
        f"{name} is not a valid JSON Feed: {problem}.", remedy="Check that the file is whole."
    )


def _parse_json_entry(item: LooseJson, feed_authors: str) -> FeedEntry:
    entry_id = item["id"].text
    url_from_id = entry_id if "://" in entry_id else ""
    plain = item["content_text"].text or item["summary"].text
    return FeedEntry(
        title=item["title"].text,
        url=item["url"].text or item["external_url"].text or url_from_id,
        author=_json_authors(item) or feed_authors,
        date=item["date_published"].text or item["date_modified"].text,
        body=item["content_html"].text or text_to_html(plain),
        attachments=[file["url"].text for file in item["attachments"]],
    )


def _json_authors(feed_or_entry: LooseJson) -> str:
    authors = feed_or_entry["authors"] or [feed_or_entry["author"]]
    return ", ".join(filter(None, (author["name"].text for author in authors)))


# RSS and Atom


def parse_xml_feed(text: str, name: str) -> Feed:
    """Parse any version of RSS or Atom, well formed or not. `name` is what an error calls it."""
    import feedparser

    _check_entities(text, name)
    simplified = _avoid_slow_parsing(strip_controls(text), name)
    try:
        # Pass a stream, since feedparser would try to open bytes as a file name.
        parsed = feedparser.parse(
            io.BytesIO(simplified.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ArithmeticError, AssertionError, LookupError, ValueError):
        parsed = {}  # Its lenient parser raises any of these, as on &#x110000;.
    is_truncated = not _ROOT_END_TAG.search(text) and bool(parsed.get("bozo"))
    if not parsed.get("entries") and (is_truncated or not parsed.get("version")):
        raise Unreadable(
            f"{name} is not a valid RSS or Atom feed.", remedy="Check that the file is whole."
        )
    feed = parsed["feed"]
    # In RSS, the channel's person is its editor.
    feed_authors = _xml_authors(feed) if parsed.get("version", "").startswith("atom") else ""
    return Feed(
        title=_plain_text(feed.get("title_detail")),
        description=_plain_text(feed.get("subtitle_detail")),
        language=feed.get("language") or "",
        entries=[_parse_xml_entry(entry, feed_authors) for entry in parsed["entries"] if entry],
        warnings=("The feed is cut short, so entries may be missing.",) if is_truncated else (),
    )


def _check_entities(text: str, name: str) -> None:
    """Raise TooLarge if entities would expand too far.

    feedparser drops entities that refer to others, but repeats a long one without limit.
    """
    longest = max(map(len, _ENTITY_VALUE.findall(text)), default=0)
    if longest * text.count("&") > _MAX_EXPANDED_CHARS:
        raise TooLarge(
            f"{name} declares XML entities that expand too far.", remedy="Remove its DOCTYPE."
        )


def _avoid_slow_parsing(text: str, name: str) -> str:
    """Rewrite what feedparser takes quadratic time over: the prolog, categories and authors."""
    start = first.start() if (first := _FIRST_TAG.search(text)) else 0
    prolog = _SPACE_RUN.sub(lambda space: "\n" if "\n" in space[0] else " ", text[:start])
    if len(prolog) > _MAX_PROLOG_CHARS:
        raise TooLarge(f"{name} has too much before its first tag.", remedy="Remove its DOCTYPE.")
    # In CDATA these tags are text. Splitting the section there keeps them from being renamed.
    rest = _CDATA.sub(lambda data: _RENAMED_TAG_START.sub("<]]><![CDATA[", data[0]), text[start:])
    return _PERSON_TAG.sub(_rename_to_contributor, _UNUSED_TAG.sub(r"\1unused", prolog + rest))


def _rename_to_contributor(tag: re.Match[str]) -> str:
    """Turn an author tag into a contributor tag, whose text feedparser does not search.

    An author with no `name` element is then found under `email`.
    """
    if tag[0].endswith("/>"):
        return ""
    return "</email></contributor>" if tag[1] else "<contributor><email>"


def _parse_xml_entry(entry: Any, feed_authors: str) -> FeedEntry:
    candidates = [*entry.get("content", ()), entry.get("summary_detail")]
    texts = [text for text in candidates if text and text.get("value", "").strip()]
    body: Any = next(filter(_is_html, texts), texts[0] if texts else {})
    link = entry.get("link") or ""
    return FeedEntry(
        title=_plain_text(entry.get("title_detail")),
        # With no link, feedparser gives the id, which may be any text.
        url=link if not entry.get("guidislink") or link.startswith(("http", "/")) else "",
        author=_xml_authors(entry) or feed_authors,
        date=_entry_date(entry),
        body=_content_html(body),
        attachments=_attachment_urls(entry),
        base_url=body.get("base", ""),
    )


def _xml_authors(feed_or_entry: Any) -> str:
    contributors = feed_or_entry.get("contributors", ())  # See `_rename_to_contributor`.
    names_or_emails = (person.get("name") or person.get("email") for person in contributors)
    people = [person[:_MAX_AUTHOR_CHARS] for person in names_or_emails if person]
    names = list(filter(None, map(_strip_email, people)))
    return ", ".join(dict.fromkeys(names or people))


def _strip_email(person: str) -> str:
    if match := _EMAIL_AND_NAME.fullmatch(person):
        return match[1]
    return _EMAIL.sub("", person).strip()


def _attachment_urls(entry: Any) -> list[str]:
    enclosures = [file.get("href", "") for file in entry.get("enclosures", ())]
    return enclosures or [media.get("url", "") for media in entry.get("media_content", ())[:1]]


def _content_html(detail: Any) -> str:
    value: str = detail.get("value", "")
    if not _is_html(detail):
        return text_to_html(value)
    value = value.replace("</br>", "")  # feedparser writes XHTML's <br/> as a pair.
    # RSS calls every description HTML, though many are text with blank lines.
    return value if _TAG.search(value) else _BLANK_LINE.sub("<p>", value)


def _entry_date(entry: Any) -> str:
    key = next((key for key in ("published", "updated") if dict.get(entry, key)), "")
    date_text, utc_time = entry.get(key, ""), entry.get(f"{key}_parsed")
    # The day as written is the one that the article shows; feedparser knows more forms.
    return find_date(date_text) or (time.strftime("%Y-%m-%d", utc_time) if utc_time else date_text)


def _is_html(detail: Any) -> bool:
    return "html" in detail.get("type", "")


def _plain_text(detail: Any) -> str:
    """Return the text of a title or subtitle.

    A tag that is never closed is kept, since it is the subject, as in "The <dialog> element".
    """
    value: str = detail.get("value", "") if detail else ""
    if not (value and _is_html(detail)):
        return value
    markup = _VOID_ELEMENTS | {name.lower() for slash, name in _TAG.findall(value) if slash}
    return unescape(_TAG.sub(lambda tag: "" if tag[2].lower() in markup else tag[0], value))
