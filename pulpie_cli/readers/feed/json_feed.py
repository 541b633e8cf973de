"""JSON Feed, versions 1 and 1.1."""

from pulpie_cli.core.errors import Unreadable
from pulpie_cli.html.fragments import text_to_html
from pulpie_cli.readers.feed.entries import Entry, Feed
from pulpie_cli.text.loose_json import LooseJson


def parse(text: str, name: str) -> Feed:
    feed = LooseJson.parse(text)
    if not isinstance(feed["items"].value, list):
        raise Unreadable(
            f"{name} is not a valid JSON Feed.", remedy="Check that it is whole and has `items`."
        )
    entries = [_entry(item, _authors(feed)) for item in feed["items"] if item]
    return Feed(feed["title"].text, feed["description"].text, feed["language"].text, entries)


def _entry(item: LooseJson, feed_authors: str) -> Entry:
    id = item["id"].text
    plain = item["content_text"].text or item["summary"].text
    return Entry(
        title=item["title"].text,
        url=item["url"].text or item["external_url"].text or (id if "://" in id else ""),
        author=_authors(item) or feed_authors,
        date=item["date_published"].text or item["date_modified"].text,
        body=item["content_html"].text or text_to_html(plain),
        attachments=[each["url"].text for each in item["attachments"]],
    )


def _authors(holder: LooseJson) -> str:
    names = (author["name"].text for author in holder["authors"] or [holder["author"]])
    return ", ".join(filter(None, names))
