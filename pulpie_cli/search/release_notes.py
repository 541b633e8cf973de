"""Telling release notes from a manual by their shape, whatever the site calls them."""

import re

from pulpie_cli.text.layout import Layout

# A version or a date, but not the number of a numbered heading: "8.14. JSON Types".
_RELEASE = re.compile(r"(?:[\s(\[]v?|^v)\d+\.\d|^\d+\.\d+[\w.-]*(?:$| +[-(–—])|\d{4}-\d\d-\d\d")
_CHANGE = re.compile(
    r"\b(?:add(?:ed|s)?|fix(?:ed|es)?|removed?|improved?|deprecated|now|new|no longer)\b"
)
_LEAST_CHANGES_A_WORD = 0.01
_LEAST_RELEASE_HEADINGS = 0.1


def is_history(layout: Layout, title: str) -> bool:
    """Whether the title or many headings name a release, and the text speaks of changes."""
    releases = sum(bool(_RELEASE.search(heading.text)) for heading in layout.headings)
    if not _RELEASE.search(title) and releases <= _LEAST_RELEASE_HEADINGS * len(layout.headings):
        return False
    text = layout.markdown.lower()
    return len(_CHANGE.findall(text)) >= _LEAST_CHANGES_A_WORD * text.count(" ")
