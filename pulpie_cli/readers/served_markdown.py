"""Clean the Markdown that a site gives in place of a page, so that it reads like the page."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin, urlsplit

from pulpie_cli.readers.mdx import strip_mdx
from pulpie_cli.text.fences import spans_outside_fences
from pulpie_cli.text.frontmatter import partition_frontmatter
from pulpie_cli.text.scan import parse_links

# What hosts add for agents, and no reader of the page sees. Each is known by its URL or its tag.
_INDEX_NOTICE = re.compile(r"\A\n*+(?=(?:>.*\n)*?>.*/llms\.txt)(?:>.*\n)++\n*")
_INSTRUCTIONS_TAG = re.compile(
    r"^<AgentInstructions>(?:(?!<AgentInstructions>).)*?</AgentInstructions>\n*",
    re.DOTALL | re.MULTILINE,
)
_INSTRUCTIONS_HEADING = re.compile(r"^(?:(?:---|\*\*\*)\n++)?#{1,2} Agent Instructions\b", re.M)
_QUESTION_URL = "?ask="
_RELATIVE_URL = re.compile(r"(?![a-zA-Z][a-zA-Z0-9+.-]*:)[^#]")


def clean_served_markdown(text: str, url: str) -> str:
    """Return `text` with absolute links, and without MDX code or a host's notes to agents.

    A `.md` or `.txt` file with no such code or notes is the author's own, and is unchanged.
    """
    path = urlsplit(url).path.lower()
    original = partition_frontmatter(text)[1]
    body = _strip_notes_to_agents(original)
    if path.endswith((".md", ".markdown", ".txt")) and strip_mdx(body) == original:
        return text
    resolve = partial(_resolve_url, url.replace("(", "%28").replace(")", "%29"))
    return text[: len(text) - len(original)] + _resolve_links(strip_mdx(body, resolve), resolve)


def _strip_notes_to_agents(text: str) -> str:
    text = _INSTRUCTIONS_TAG.sub("", _INDEX_NOTICE.sub("", text))
    headings = [
        heading.start()
        for start, end in spans_outside_fences(text)
        for heading in _INSTRUCTIONS_HEADING.finditer(text, start, end)
    ]
    if headings and _QUESTION_URL in text[headings[-1] :]:
        return text[: headings[-1]].rstrip() + "\n"
    return text


def _resolve_url(base: str, link: str) -> str:
    try:
        return urljoin(base, link) if _RELATIVE_URL.match(link) else link
    except ValueError:  # such as a bracket in the host
        return link


def _resolve_links(markdown: str, resolve: Callable[[str], str]) -> str:
    parts, copied = [], 0
    for start, end, _ in parse_links(markdown):
        if markdown[start] == "<":
            start, end = start + 1, end - 1
        link = markdown[start:end]
        parts += [markdown[copied:start], resolve(link)]
        copied = end
    return "".join([*parts, markdown[copied:]])
