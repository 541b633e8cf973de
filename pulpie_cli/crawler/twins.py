"""One page at addresses that differ only by suffix, last slash or query."""

from pulpie_cli.crawler.findings import Found
from pulpie_cli.library.urls import is_markdown, parts_of, stem_of


class Twins:
    def __init__(self) -> None:
        self._by_text: dict[tuple[str, str], Found] = {}
        self._by_format: dict[tuple[str, str, bool], Found] = {}

    def add(self, page: Found) -> None:
        _, path, query = parts_of(page.source)
        self._by_text.setdefault((stem_of(path), page.signature), page)
        self._by_format.setdefault((stem_of(path), query, is_markdown(path)), page)

    def of(self, url: str, signature: str = "") -> Found | None:
        """The page that says the same as `url`, or is its HTML or Markdown form."""
        _, path, query = parts_of(url)
        other_format = self._by_format.get((stem_of(path), query, not is_markdown(path)))
        return other_format or self._by_text.get((stem_of(path), signature))
