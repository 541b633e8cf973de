"""Fetch the raw form of a file on GitHub, or the files of a gist."""

import re
from contextlib import suppress
from html import escape

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import HttpError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, isolate_html, markdown_to_html
from pulpie_cli.sources.sites.api import compose_page, get_json, unexpected_response_error
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import ANY_TYPE, Fetcher

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_WEB_PAGE = re.compile(r"\.x?html?$", re.IGNORECASE)


def fetch(url_match: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    if url_match["gist"]:
        return _fetch_gist(url_match["gist"], fetcher, options)
    repository, file = url_match["repository"], url_match["file"]
    # GitHub serves all text as text/plain, so the name and the bytes must decide.
    content_type = "text/x-html" if _WEB_PAGE.search(file) else ""
    url = f"https://github.com/{repository}/blob/{file}"
    return Resource(url, _fetch_raw_file(repository, file, fetcher), content_type)


def _fetch_raw_file(repository: str, file: str, fetcher: Fetcher) -> bytes:
    """Return the bytes of `file`, a ref and a path. GitHub works out where the ref ends."""
    with suppress(HttpError):
        url = f"https://raw.githubusercontent.com/{repository}/{file}"
        body = fetcher.fetch(url, accept=ANY_TYPE).body
        if not body.startswith(_LFS_POINTER):
            return body
    # This URL is slower, but accepts the user's cookies and redirects to a file in Git LFS.
    raw = fetcher.fetch(f"https://github.com/{repository}/raw/{file}", accept=ANY_TYPE)
    if raw.content_type.startswith("text/html"):  # A folder, or a login form.
        raise unexpected_response_error(raw.url)
    return raw.body


def _fetch_gist(gist_id: str, fetcher: Fetcher, options: ExtractOptions) -> Resource:
    api_url, url = f"https://api.github.com/gists/{gist_id}", f"https://gist.github.com/{gist_id}"
    gist = get_json(api_url, fetcher)
    files = gist["files"].value
    if not isinstance(files, dict) or not files:
        raise unexpected_response_error(api_url)
    title = gist["description"].text or next(iter(files))
    author, date = gist["owner"]["login"].text, gist["created_at"].text
    sections = "".join(
        f"<h2>{escape(name)}</h2>{_gist_file_html(LooseJson(file), url, fetcher, options)}"
        for name, file in files.items()
    )
    body = f"<h1>{escape(title)}</h1>{byline_html(author, date)}{sections}"
    meta_tags = {"og:site_name": "GitHub Gist", "author": author, "article:published_time": date}
    return compose_page(url, title, body, meta_tags)


def _gist_file_html(file: LooseJson, url: str, fetcher: Fetcher, options: ExtractOptions) -> str:
    text = file["content"].text
    if file["truncated"]:  # The API gives only the first megabyte.
        text = fetcher.fetch(file["raw_url"].text, accept=ANY_TYPE).text()
    language = file["language"].text.lower().replace(" ", "-")
    if language == "markdown":
        return isolate_html(
            markdown_to_html(text), max_nesting=options.max_nesting, name=url, top_heading=3
        )
    return f'<pre><code class="language-{escape(language)}">{escape(text)}</code></pre>'
