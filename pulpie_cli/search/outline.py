"""List a page's headings, and select a section by its heading, name, anchor or line."""

import re
from collections.abc import Callable, Sequence

from pulpie_cli.core.errors import BadInput
from pulpie_cli.search.entries import find_terms, select_entry
from pulpie_cli.search.identifiers import (
    names_in_heading,
    nearest_names,
    parse_identifier,
    shorten_heading,
)
from pulpie_cli.text.anchors import remove_anchors
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout, LayoutAnchor, OutlineHeading
from pulpie_cli.text.slugs import slug

_DEFAULT_DEPTH = 3
_MAX_CANDIDATES = 12
# Of a longer section, a line gives only the rest: what a reader who followed a hit wants next.
_MAX_WHOLE_SECTION_CHARS = 8000
GAP_MARKER = "[…]\n\n"
"""Stands for text of a section that is left out."""


def list_headings(markdown: str, *, depth: int = _DEFAULT_DEPTH) -> tuple[str, ...]:
    """Return the headings down to level `depth`."""
    headings = Layout(markdown).section_headings
    return tuple(format_heading(heading) for heading in headings if heading.level <= depth)


def format_heading(heading: OutlineHeading) -> str:
    """Return a heading as `## Plain text`."""
    return f"{'#' * heading.level} {heading.text}"


def select_section(markdown: str, section: str = "", *, outline: bool = False) -> str:
    """Return one section with its subsections, or one entry, or the whole page if none is named.

    With `outline`, return only the headings of that text, each with its anchor.
    """
    if not section and not outline:
        return markdown
    layout = Layout(markdown)
    targets = _find_targets(layout, section) if section else []
    if outline:
        spans = [_span_of(layout, each) for each in targets if isinstance(each, OutlineHeading)]
        return "".join(
            f"{format_heading(heading)} {{#{heading.anchor}}}\n"
            for heading in layout.section_headings
            if not section or any(heading.start in span for span in spans)
        )
    parts, done = [], 0
    for target in targets:
        if isinstance(target, LayoutAnchor):
            parts.append(_format_entry(layout, target, with_heading=len(targets) > 1))
        elif (span := _span_of(layout, target)).start >= done:
            parts.append(markdown[span.start : span.stop].rstrip() + "\n")
            done = span.stop
    return "\n".join(parts)


def select_line(markdown: str, line: int, *, is_whole: bool = False) -> str:
    """Return the section that has the line with this index, with its subsections.

    Unless `is_whole`, a long one has only its heading, and its text from that line's block on.
    """
    layout = Layout(markdown)
    offset = layout.line_start(line)
    heading = _heading_above(layout, offset)
    first_start = min((each.start for each in layout.section_headings), default=len(markdown))
    span = _span_of(layout, heading) if heading else range(first_start or len(markdown))
    text_start = heading.end if heading else 0
    blocks = (token.map for token in layout.tokens if token.map and token.level <= 1)
    starts = [layout.line_start(first) for first, stop in blocks if first <= line < stop]
    start = max(starts, default=offset)
    if is_whole or len(span) <= _MAX_WHOLE_SECTION_CHARS or not markdown[text_start:start].strip():
        return markdown[span.start : span.stop].rstrip() + "\n"
    rest, _ = layout.take_chunk(start, span.stop, 2 * len(span))
    title = f"{markdown[span.start : text_start]}\n" if heading else ""
    return f"{title}{GAP_MARKER}{rest.rstrip()}\n"


def _heading_above(layout: Layout, offset: int) -> OutlineHeading | None:
    return next((each for each in reversed(layout.section_headings) if each.start <= offset), None)


def _span_of(layout: Layout, top: OutlineHeading) -> range:
    """Return the offsets of a section. The signatures of overloads share the text of the last."""
    last = top
    for peer in layout.section_headings:
        if peer.start > top.start and peer.level <= top.level:
            is_empty = not layout.markdown[last.end : peer.start].strip()
            if not (is_empty and peer.level == top.level and "(" in last.text):
                return range(top.start, peer.start)
            last = peer
    return range(top.start, len(layout.markdown))


def _format_entry(layout: Layout, anchor: LayoutAnchor, *, with_heading: bool) -> str:
    heading = _heading_above(layout, anchor.start) if with_heading else None
    title = f"{'#' * heading.level} {shorten_heading(heading.text)}\n\n" if heading else ""
    return title + select_entry(layout, anchor)


def _find_targets(layout: Layout, section: str) -> Sequence[OutlineHeading | LayoutAnchor]:
    """Find what `section` names. That is several things only if they define the same name."""
    name = section.lstrip("#").strip()
    if target := _find_by_anchor(layout, name, is_fragment=section == f"#{name}"):
        return [target]
    headings = _find_headings(layout, name, _EXACT_MATCHES)
    # In `open > mode`, a parameter of `open` comes before a section "Mode" elsewhere.
    if (PATH_SEPARATOR in name or not headings) and (
        members := _find_members(layout, name, headings)
    ):
        return members
    if headings:
        return _require_one(headings, name)
    # A part of a name is another name: `fs.rm` is not `fs.rmdir`.
    loose_matches = _LOOSE_MATCHES[:1] if parse_identifier(name) else _LOOSE_MATCHES
    if headings := _find_headings(layout, name, loose_matches):
        return _require_one(headings, name)
    if terms := find_terms(layout, name, range(len(layout.markdown))):
        return terms
    defined = (each for heading in layout.headings for each in names_in_heading(heading.text))
    nearest = nearest_names(name.rpartition(PATH_SEPARATOR)[2], defined)
    hint = f" Nearest names: {', '.join(nearest)}." if nearest else ""
    raise BadInput(f"The page has no section {name!r}.{hint}", remedy="Its --outline lists them.")


def _find_by_anchor(
    layout: Layout, name: str, *, is_fragment: bool
) -> OutlineHeading | LayoutAnchor | None:
    """Find the anchor with this id, or its heading if it has one, or the heading with this slug."""
    if heading := next((each for each in layout.headings if name in each.ids), None):
        return heading
    if anchor := next((anchor for anchor in layout.find_anchors() if anchor.id == name), None):
        # Other writers put an anchor inside its heading, or leave a blank line between them.
        heading = next((each for each in layout.headings if each.end > anchor.start), None)
        if heading and not remove_anchors(layout.markdown[anchor.start : heading.start]).strip():
            return heading
        return anchor
    # A heading that has an id is listed by that, so as a name its slug is only a word.
    slugged = (each for each in layout.headings if is_fragment or not each.ids)
    return next((each for each in slugged if each.slug == name), None)


def _defines(heading: OutlineHeading, name: str) -> bool:
    """Tell whether a heading defines a name, with or without what qualifies it."""
    defined = (*names_in_heading(heading.text), *(each for each in heading.ids if "." in each))
    return any(f".{each}".endswith(f".{name.removesuffix('()')}") for each in defined)


def _has_words(heading: OutlineHeading, name: str) -> bool:
    text = heading.text if not names_in_heading(heading.text) else heading.text.partition("(")[0]
    return bool(re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text.casefold()))


_Matcher = Callable[[OutlineHeading, str], bool]
# Each is tried only if those before it match no heading.
_EXACT_MATCHES: tuple[_Matcher, ...] = (
    lambda heading, name: name.casefold() == heading.text.casefold(),
    lambda heading, name: name.removesuffix("()") in names_in_heading(heading.text),
    _defines,
    lambda heading, name: name == shorten_heading(heading.text),
    lambda heading, name: heading.slug in (name, slug(name)) or slug(name) == slug(heading.text),
)
_LOOSE_MATCHES: tuple[_Matcher, ...] = (
    _has_words,
    lambda heading, name: name.casefold() in shorten_heading(heading.text).casefold(),
)


def _find_headings(layout: Layout, path: str, matchers: Sequence[_Matcher]) -> list[OutlineHeading]:
    """Find the headings that a name matches best.

    In a path of headings, such as a hit has, the last is the name and the others tell equals apart.
    """
    *parents, last = path.split(PATH_SEPARATOR)
    for matches in matchers:
        for name in dict.fromkeys([path, last]):
            if found := [heading for heading in layout.headings if matches(heading, name)]:
                return _narrow_by_parents(layout, found, parents)
    return []


def _narrow_by_parents(
    layout: Layout, headings: list[OutlineHeading], parents: list[str]
) -> list[OutlineHeading]:
    for parent in reversed(parents if len(headings) > 1 else []):
        above = _find_headings(layout, parent, _EXACT_MATCHES + _LOOSE_MATCHES)
        spans = [_span_of(layout, heading) for heading in above]
        inside = [each for each in headings if any(each.start in span[1:] for span in spans)]
        headings = inside or headings
    return headings


def _require_one(headings: list[OutlineHeading], name: str) -> list[OutlineHeading]:
    """Return one heading, or the overloads of one function. Else raise with the candidates."""
    signatures = {_full_name(heading) for heading in headings}
    if len(headings) == 1 or (len(signatures) == 1 and all("(" in each.text for each in headings)):
        return headings
    listed = [f"{shorten_heading(each.text)} (#{each.anchor})" for each in headings]
    if len(listed) > _MAX_CANDIDATES:
        listed[_MAX_CANDIDATES:] = [f"and {len(listed) - _MAX_CANDIDATES:,} more"]
    raise BadInput(
        f"{len(headings):,} sections match {name!r}: {'; '.join(listed)}.",
        remedy="Name one by its anchor.",
    )


def _full_name(heading: OutlineHeading) -> str:
    """Return the qualified name that a heading defines, or else what is unique to the heading."""
    qualified = (name for name in names_in_heading(heading.text) if "." in name)
    return next(qualified, heading.anchor if heading.ids else heading.text)


def _find_members(
    layout: Layout, path: str, matches: list[OutlineHeading]
) -> Sequence[OutlineHeading | LayoutAnchor]:
    """Find the subsection or parameter that `NAME > MEMBER` or `NAME.MEMBER` names.

    `matches` are the headings that the path has matched by itself.
    """
    owner, _, member = path.rpartition(PATH_SEPARATOR if PATH_SEPARATOR in path else ".")
    if not (owner and member):
        return []
    anchored = _find_by_anchor(layout, owner, is_fragment=False)
    owners = _find_headings(layout, owner, _EXACT_MATCHES)
    owners = [anchored] if isinstance(anchored, OutlineHeading) and anchored.ids else owners
    spans = [_span_of(layout, heading) for heading in owners]
    if not matches and not any(member in layout.markdown[at.start : at.stop] for at in spans):
        # In `spawn > cwd`, the function `child_process.spawn` is meant, and not the event `spawn`.
        owners = _find_headings(layout, owner, [_defines])
        spans = [_span_of(layout, heading) for heading in owners]
    named = matches or _find_headings(layout, member, _EXACT_MATCHES)
    if inside := [each for each in named if any(each.start in span[1:] for span in spans)]:
        return _require_one(inside, path)
    terms = list(dict.fromkeys(term for span in spans for term in find_terms(layout, member, span)))
    # A class's own parameter, and not that of one of its methods.
    return [term for term in terms if _heading_above(layout, term.start) in owners] or terms
