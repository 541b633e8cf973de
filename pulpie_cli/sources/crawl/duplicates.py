"""One page at addresses that differ only by suffix, last slash or query."""

from pulpie_cli.sources.crawl.findings import Found
from pulpie_cli.web.page_keys import is_markdown, page_stem, site_of, split_url


class Twins:
    def __init__(self) -> None:
        self._by_text: dict[tuple[str, str], Found] = {}
        self._by_format: dict[tuple[str, str, bool], Found] = {}

    def add(self, page: Found) -> None:
        stem, query, as_markdown = _parts(page.source)
        self._by_text.setdefault((stem, page.signature), page)
        self._by_format.setdefault((stem, query, as_markdown), page)

    def of(self, url: str, signature: str = "") -> Found | None:
        """The page that says the same as `url`, or is its HTML or Markdown form."""
        stem, query, as_markdown = _parts(url)
        other_format = self._by_format.get((stem, query, not as_markdown))
        return other_format or self._by_text.get((stem, signature))


def _parts(url: str) -> tuple[str, str, bool]:
    """The stem has its host, since a feed's pages are on many."""
    _, path, query = split_url(url)
    return site_of(url) + page_stem(path), query, is_markdown(path)
