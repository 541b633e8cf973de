"""RSS and Atom in all their versions, well-formed or not."""

import io
import re
import time
from html import unescape
from typing import Any

from pulpie_cli.core.errors import TooLarge, Unreadable
from pulpie_cli.extract.metadata.dates import day_in
from pulpie_cli.html.fragments import text_to_html
from pulpie_cli.readers.feed.entries import Entry, Feed
from pulpie_cli.text.strings import strip_controls

_ENTITY_VALUE = re.compile(r"""<!ENTITY\s[^"'<>]*+("[^"]*+|'[^']*+)""")
_MOST_EXPANDED_CHARS = 50_000_000
_ENDINGS = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_TAG = re.compile(r"<(/?)([a-zA-Z]\w*+)[^<>]*>")
_FIRST_TAG = re.compile(r"<\w", re.ASCII)
_LONGEST_PROLOG = 50_000  # Room to declare all of XHTML's entities.
_SPACE = re.compile(r"\s{2,}")
_PREFIX = r"(?:[\w.-]{0,100}:|dc_|itunes_|media_)?"  # feedparser takes dc_ for dc:.
_UNUSED_NAMES = "category|keywords|subject|tags|owner|publisher|webMaster|contributor"
_PERSON_NAMES = "author|creator|managingEditor"
_UNUSED = re.compile(rf"(</?){_PREFIX}(?:{_UNUSED_NAMES})(?=[\s/>])", re.IGNORECASE)
_PERSON = re.compile(rf"<(/?){_PREFIX}(?:{_PERSON_NAMES})(?:[\s/][^<>]*+)?>", re.IGNORECASE)
_EITHER = re.compile(rf"<(?=/?{_PREFIX}(?:{_UNUSED_NAMES}|{_PERSON_NAMES}))", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_LONGEST_PERSON = 300
_EMPTY_ELEMENTS = frozenset({"br", "img", "wbr"})
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_ADDRESS_AND_NAME = re.compile(r"[^\s@]++@\S++\s++\((.+)\)")
_ADDRESS = re.compile(r"(?<!\S)[(<]?[^\s@]++@[^\s.]++\.\S++")


def parse(text: str, name: str) -> Feed:
    import feedparser

    _check_entities(text, name)
    lightened = _lightened(strip_controls(text), name)
    try:
        # A stream, since feedparser would try bytes as a file's name.
        parsed = feedparser.parse(
            io.BytesIO(lightened.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ArithmeticError, AssertionError, LookupError, ValueError):
        parsed = {}  # Its lenient parser gives up in all these ways, as on &#x110000;.
    is_cut = not _ENDINGS.search(text) and bool(parsed.get("bozo"))
    if not parsed.get("entries") and (is_cut or not parsed.get("version")):
        raise Unreadable(
            f"{name} is not a valid RSS or Atom feed.", remedy="Check that the file is whole."
        )
    feed = parsed["feed"]
    # In RSS, the channel's person is its editor.
    inherited = _authors(feed) if parsed.get("version", "").startswith("atom") else ""
    return Feed(
        title=_plain(feed.get("title_detail")),
        description=_plain(feed.get("subtitle_detail")),
        language=feed.get("language") or "",
        entries=[_entry(entry, inherited) for entry in parsed["entries"] if entry],
        warnings=("The feed is cut short, so entries may be missing.",) if is_cut else (),
    )


def _check_entities(text: str, name: str) -> None:
    """feedparser drops entities that refer to others, but repeats a long one without limit."""
    longest = max(map(len, _ENTITY_VALUE.findall(text)), default=0)
    if longest * text.count("&") > _MOST_EXPANDED_CHARS:
        raise TooLarge(
            f"{name} declares XML entities that expand too far.", remedy="Remove its DOCTYPE."
        )


def _lightened(text: str, name: str) -> str:
    """feedparser takes quadratic time over a prolog, an entry's categories and an author."""
    start = first.start() if (first := _FIRST_TAG.search(text)) else 0
    prolog = _SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", text[:start])
    if len(prolog) > _LONGEST_PROLOG:
        raise TooLarge(f"{name} has too much before its first tag.", remedy="Remove its DOCTYPE.")
    # In CDATA these tags are text, which is cut in two there so that it is not renamed.
    rest = _CDATA.sub(lambda data: _EITHER.sub("<]]><![CDATA[", data[0]), text[start:])
    return _PERSON.sub(_as_contributor, _UNUSED.sub(r"\1unused", prolog + rest))


def _as_contributor(tag: re.Match[str]) -> str:
    """feedparser does not look into these. An author with no `name` is then found as `email`."""
    if tag[0].endswith("/>"):
        return ""
    return "</email></contributor>" if tag[1] else "<contributor><email>"


def _entry(entry: Any, feed_authors: str) -> Entry:
    offered = [*entry.get("content", ()), entry.get("summary_detail")]
    texts = [each for each in offered if each and each.get("value", "").strip()]
    body: Any = next(filter(_is_html, texts), texts[0] if texts else {})
    link = entry.get("link") or ""
    return Entry(
        title=_plain(entry.get("title_detail")),
        # With no link, feedparser gives the id, which may be any text.
        url=link if not entry.get("guidislink") or link.startswith(("http", "/")) else "",
        author=_authors(entry) or feed_authors,
        date=_date(entry),
        body=_as_html(body),
        attachments=_attachments(entry),
        base_url=body.get("base", ""),
    )


def _authors(holder: Any) -> str:
    written = (each.get("name") or each.get("email") for each in holder.get("contributors", ()))
    people = [each[:_LONGEST_PERSON] for each in written if each]
    names = list(filter(None, map(_without_address, people)))
    return ", ".join(dict.fromkeys(names or people))


def _without_address(person: str) -> str:
    if written := _ADDRESS_AND_NAME.fullmatch(person):
        return written[1]
    return _ADDRESS.sub("", person).strip()


def _attachments(entry: Any) -> list[str]:
    enclosed = [each.get("href", "") for each in entry.get("enclosures", ())]
    return enclosed or [each.get("url", "") for each in entry.get("media_content", ())[:1]]


def _as_html(detail: Any) -> str:
    value: str = detail.get("value", "")
    if not _is_html(detail):
        return text_to_html(value)
    value = value.replace("</br>", "")  # feedparser writes XHTML's <br/> as a pair.
    # RSS calls every description HTML, though many are text with blank lines.
    return value if _TAG.search(value) else _BLANK_LINE.sub("<p>", value)


def _date(entry: Any) -> str:
    key = next((key for key in ("published", "updated") if dict.get(entry, key)), "")
    written, in_utc = entry.get(key, ""), entry.get(f"{key}_parsed")
    # The day as written is the one that the article shows; feedparser knows more forms.
    return day_in(written) or (time.strftime("%Y-%m-%d", in_utc) if in_utc else written)


def _is_html(detail: Any) -> bool:
    return "html" in detail.get("type", "")


def _plain(detail: Any) -> str:
    """A tag that nothing closes is what the title is about, as in "The <dialog> element"."""
    value: str = detail.get("value", "") if detail else ""
    if not (value and _is_html(detail)):
        return value
    markup = _EMPTY_ELEMENTS | {name.lower() for slash, name in _TAG.findall(value) if slash}
    return unescape(_TAG.sub(lambda tag: "" if tag[2].lower() in markup else tag[0], value))
