"""Telling a site's other languages and versions from its ordinary folders."""

import re
from collections import defaultdict
from itertools import islice

from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.page_keys import page_stem, split_url

_REGION = r"([-_]([a-z]{2}|han[st]|419))?"
_SURE_LANGUAGE = re.compile(
    rf"(en|fr|de|es|ja|zh|ko|pt|ru|nl|tr|uk|vi|sv|fi|hu|ro|bg|th|he){_REGION}", re.IGNORECASE
)
# Each of these is as likely to be a topic, so the site has to show that it is not.
_MAYBE_LANGUAGE = re.compile(
    rf"(it|id|pl|cs|ar|fa|hi|no|nb|da|el|ca|sk|sl|sr|hr|lt|lv|et|ms|bn|ta|cn|jp|kr|tw){_REGION}",
    re.IGNORECASE,
)
_SURE_VERSION = re.compile(r"(v\d+|v?\d+(\.(\d+|x))+)([-.]?(a|b|rc|alpha|beta|dev)\d*)?")
_MAYBE_VERSION = re.compile(r"stable|latest|current|next|dev|devel|nightly|canary|beta|main|master")
_PREFERRED_VERSIONS = ("stable", "latest", "current")
_LANGUAGE_PARAMETER = re.compile(r"(?:^|&)(?:hl|lang|language|locale)=([^&]*)")

_SAMPLE = 50
# Editions stand near the top of a site. Looking at every level would cost the depth squared.
_MOST_LEVELS = 6
_OTHER_LANGUAGE = "It is in another language. To take it, use --all-languages."
_OTHER_VERSION = "It is of another version. To take it, use --all-versions."


def is_edition(segment: str) -> bool:
    return bool(_SURE_LANGUAGE.fullmatch(segment) or _is_version(segment))


def _is_language(segment: str) -> bool:
    return bool(_SURE_LANGUAGE.fullmatch(segment) or _MAYBE_LANGUAGE.fullmatch(segment))


def _is_version(segment: str) -> bool:
    return bool(_SURE_VERSION.fullmatch(segment) or _MAYBE_VERSION.fullmatch(segment))


class Editions:
    """A folder is another edition if it is named like one and repeats the pages of ours."""

    def __init__(self, start: str, language: str, prefix: str, options: CrawlOptions) -> None:
        _, path, query = split_url(start)
        self._start = path.split("/")
        asked = _LANGUAGE_PARAMETER.search(query)
        self._language = asked[1][:2].lower() if asked else language
        self._first = prefix.count("/")
        self._options = options
        self._stems: set[str] = set()
        self._pages_in: dict[str, dict[str, None]] = defaultdict(dict)
        self._others: set[str] = set()

    def learn(self, url: str) -> None:
        """Note that the site has this page."""
        stem = page_stem(split_url(url)[1])
        self._stems.add(stem)
        segments = stem.split("/")
        for at in self._levels(len(segments) - 1):
            if _is_language(segments[at]) or _is_version(segments[at]):
                folder = "/".join(segments[: at + 1])
                self._pages_in[folder][stem.removeprefix(folder)] = None

    def refusal(self, url: str, language: str = "") -> str:
        """Why to leave out a page, which may have declared its `language`; else nothing."""
        _, path, query = split_url(url)
        segments = page_stem(path).split("/")
        for at in self._levels(len(segments)):
            head, segment = segments[:at], segments[at]
            if not self._options.all_versions and _is_version(segment):
                if self._is_other(head, segment, _PREFERRED_VERSIONS):
                    return _OTHER_VERSION
            elif not self._options.all_languages and _is_language(segment):
                is_folder = at + 1 < len(segments)
                is_sure = at == self._first and is_folder and _SURE_LANGUAGE.fullmatch(segment)
                is_shown = bool(is_sure) or language == segment[:2].lower()
                if self._is_other(head, segment, (self._language or "en",), is_shown):
                    return _OTHER_LANGUAGE
        asked = _LANGUAGE_PARAMETER.search(query)
        if asked and not self._options.all_languages and _is_language(asked[1]):
            return _OTHER_LANGUAGE if asked[1][:2].lower() != (self._language or "en") else ""
        return ""

    def _levels(self, segments: int) -> range:
        return range(self._first, min(segments, self._first + _MOST_LEVELS))

    def _is_other(
        self, head: list[str], segment: str, preferred: tuple[str, ...], is_shown: bool = False
    ) -> bool:
        """`is_shown` if the folder is known to be a language, whichever."""
        level = len(head)
        is_beside_start = self._start[:level] == head and level < len(self._start)
        own = self._start[level] if is_beside_start else ""
        if segment == own:
            return False
        folder = "/".join([*head, segment])
        is_same_kind = _is_version(own) if _is_version(segment) else _is_language(own)
        is_translation = is_shown and self._language not in ("", segment[:2].lower())
        if folder in self._others or is_same_kind or is_translation:
            return True
        better = preferred[: preferred.index(segment)] if segment in preferred else preferred
        for ours in ("/".join(head), *("/".join([*head, name]) for name in better)):
            if self._repeats(folder, ours):
                self._others.add(folder)
                return True
        return False

    def _repeats(self, folder: str, ours: str) -> bool:
        segment = folder.rpartition("/")[2]
        sample = list(islice(self._pages_in.get(folder, ()), _SAMPLE))
        repeated = sum(ours + page in self._stems for page in sample)
        is_sure = _SURE_LANGUAGE.fullmatch(segment) or _SURE_VERSION.fullmatch(segment)
        return repeated >= max(len(sample) / 2, 1 if is_sure else 2)
