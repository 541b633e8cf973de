"""Tell a site's other languages and versions from its ordinary folders."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.page_keys import page_stem, split_url

_REGION = r"([-_]([a-z]{2}|han[st]|419))?"
_LANGUAGE = re.compile(
    rf"(en|fr|de|es|ja|zh|ko|pt|ru|nl|tr|uk|vi|sv|fi|hu|ro|bg|th|he){_REGION}", re.IGNORECASE
)
# Each of these is as likely to be a topic, so the site has to show that it is not.
_AMBIGUOUS_LANGUAGE = re.compile(
    rf"(it|id|pl|cs|ar|fa|hi|no|nb|da|el|ca|sk|sl|sr|hr|lt|lv|et|ms|bn|ta|cn|jp|kr|tw){_REGION}",
    re.IGNORECASE,
)
_VERSION = re.compile(r"(v\d+|v?\d+(\.(\d+|x))+)([-.]?(a|b|rc|alpha|beta|dev)\d*)?")
_AMBIGUOUS_VERSION = re.compile(
    r"stable|latest|current|next|dev|devel|nightly|canary|beta|main|master"
)
_PREFERRED_VERSIONS = ("stable", "latest", "current")
_LANGUAGES_BY_FOLDER = {"cn": "zh", "tw": "zh", "jp": "ja", "kr": "ko", "nb": "no"}
_LANGUAGE_PARAMETER = re.compile(r"(?:^|&)(?:hl|lang|language|locale)=([^&]*)")

_SAMPLE_PAGES = 50
# Editions stand near the top of a site. Looking at every level would cost the depth squared.
_MAX_LEVELS = 6
_OTHER_LANGUAGE = "It is in another language. To take it, use --all-languages."
_OTHER_VERSION = "It is of another version. To take it, use --all-versions."


def is_edition(segment: str) -> bool:
    """Tell whether a path segment names a language or a version."""
    return bool(_LANGUAGE.fullmatch(segment) or _is_version(segment))


def _is_language(segment: str) -> bool:
    return bool(_LANGUAGE.fullmatch(segment) or _AMBIGUOUS_LANGUAGE.fullmatch(segment))


def _is_version(segment: str) -> bool:
    return bool(_VERSION.fullmatch(segment) or _AMBIGUOUS_VERSION.fullmatch(segment))


class EditionFilter:
    """Leaves out other editions: folders that are named like one, and repeat the start's pages."""

    def __init__(self, start: str, language: str, prefix: str, options: CrawlOptions) -> None:
        _, path, query = split_url(start)
        self._start = path.split("/")
        parameter = _LANGUAGE_PARAMETER.search(query)
        self._language = parameter[1][:2].lower() if parameter else language
        self._first_level = prefix.count("/")
        self._options = options
        self._stems: set[str] = set()
        self._pages_in: dict[str, dict[str, None]] = defaultdict(dict)
        self._other_editions: set[str] = set()

    def add_url(self, url: str) -> None:
        """Record that the site has this page."""
        stem = page_stem(split_url(url)[1])
        self._stems.add(stem)
        segments = stem.split("/")
        for level in self._levels(len(segments) - 1):
            if _is_language(segments[level]) or _is_version(segments[level]):
                folder = "/".join(segments[: level + 1])
                self._pages_in[folder][stem.removeprefix(folder)] = None

    def skip_reason(self, url: str, languages: Callable[[], set[str]] = set) -> str:
        """Return why to leave out a page; else nothing. Once it is read, give its `languages`."""
        _, path, query = split_url(url)
        segments = page_stem(path).split("/")
        for level in self._levels(len(segments)):
            head, segment = segments[:level], segments[level]
            if not self._options.all_versions and _is_version(segment):
                if self._is_other_edition(head, segment, _PREFERRED_VERSIONS):
                    return _OTHER_VERSION
            elif (
                not self._options.all_languages
                and _is_language(segment)
                and self._is_translation(segments, level, languages)
            ):
                return _OTHER_LANGUAGE
        parameter = _LANGUAGE_PARAMETER.search(query)
        if parameter and not self._options.all_languages and _is_language(parameter[1]):
            return _OTHER_LANGUAGE if parameter[1][:2].lower() != (self._language or "en") else ""
        return ""

    def _is_translation(
        self, segments: list[str], level: int, languages: Callable[[], set[str]]
    ) -> bool:
        """Tell whether the segment at `level`, which is named like a language, is another one."""
        head, segment, ours = segments[:level], segments[level], (self._language or "en",)
        code = segment[:2].lower()
        own = self._start[level] if self._start[:level] == head and level < len(self._start) else ""
        is_language_code = bool(_LANGUAGE.fullmatch(segment))
        if _LANGUAGE.fullmatch(own) or "/".join([*head, segment]) in self._other_editions:
            return self._is_other_edition(head, segment, ours)
        is_top_folder = level == self._first_level and level + 1 < len(segments)
        is_known = (is_language_code and is_top_folder) or not languages().isdisjoint(
            {code, _LANGUAGES_BY_FOLDER.get(code)}
        )
        # `cs/` may hold C#, and repeat every page of `py/`. Only its text can show it to be Czech.
        return (is_known or is_language_code) and self._is_other_edition(
            head, segment, ours, is_known
        )

    def _levels(self, segments: int) -> range:
        return range(self._first_level, min(segments, self._first_level + _MAX_LEVELS))

    def _is_other_edition(
        self,
        head: list[str],
        segment: str,
        preferred: tuple[str, ...],
        is_known_language: bool = False,
    ) -> bool:
        """Tell whether the folder `segment` below `head` is another edition than the start's."""
        level = len(head)
        is_beside_start = self._start[:level] == head and level < len(self._start)
        own = self._start[level] if is_beside_start else ""
        if segment == own:
            return False
        folder = "/".join([*head, segment])
        is_same_kind = _is_version(own) if _is_version(segment) else _is_language(own)
        is_translation = is_known_language and self._language not in ("", segment[:2].lower())
        if folder in self._other_editions or is_same_kind or is_translation:
            return True
        better = preferred[: preferred.index(segment)] if segment in preferred else preferred
        for ours in ("/".join(head), *("/".join([*head, name]) for name in better)):
            if self._repeats_pages(folder, ours):
                self._other_editions.add(folder)
                return True
        return False

    def _repeats_pages(self, folder: str, ours: str) -> bool:
        """Tell whether most of the pages in `folder` are also in the folder `ours`."""
        segment = folder.rpartition("/")[2]
        sample = list(islice(self._pages_in.get(folder, ()), _SAMPLE_PAGES))
        repeated = sum(ours + page in self._stems for page in sample)
        is_unambiguous = _LANGUAGE.fullmatch(segment) or _VERSION.fullmatch(segment)
        return repeated >= max(len(sample) / 2, 1 if is_unambiguous else 2)
