"""Compute an element's style from its attributes and from the page's own `style` elements.

Linked sheets are not loaded and scripts are not run, so a value that may change is UNKNOWN.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pulpie_cli.html.css.sheets import Rule, find_names, parse_sheet
from pulpie_cli.html.css.values import UNKNOWN, Style, parse_declarations
from pulpie_cli.html.nodes import attribute, previous_sibling

# For all sheets together. More is a theme, which takes as long to read as the page does to
# convert, and counts as a linked sheet.
_MAX_SHEET_CHARS = 12_000
_MAX_SHORT_SHEET_CHARS = 2000  # Such a sheet is read all the same, if it may hide something.
_MAX_RULES = 2000  # Nested rules multiply.
# Past either limit the remaining rules count as conditional, which keeps the work linear.
_MAX_QUERIES = 200
_MAX_STEPS = 300_000
_CHARS_PER_STEP = 200

# Markup that scripts change as the page starts.
_SET_BY_SCRIPT = re.compile(r"no[-_]?js|cloak|load|lazy|\[(?:aria|data)-|\[style", re.IGNORECASE)
_PRESENTATIONAL = {"bgcolor": "background-color", "color": "color", "text": "color"}
_PRESENTATIONAL_TAGS = frozenset({"body", "font", "table", "tbody", "tr", "td", "th"})


class Cascade:
    """The styles of one page. The tree must not change while this is in use."""

    def __init__(self, tree: LexborHTMLParser, *, is_fragment: bool) -> None:
        self._tree, self._is_fragment = tree, is_fragment
        self.rules: list[Rule] = []
        self._unread_sheets: list[str] = []
        self._has_imports = False
        self._read_sheets()
        self._compounds: dict[str, list[LexborNode] | None] = {}
        self._matches: dict[str, dict[int, LexborNode] | None] = {}
        self._styles: dict[int, Style] = {}
        self._steps_left = _MAX_STEPS

    def _read_sheets(self) -> None:
        sheets = [
            (node.text_lexbor(), attribute(node, "media"))
            for node in self._tree.tags("style")
            if node.parent is not None and node.parent.tag != "noscript"
        ]
        # The shortest come first, since they are the ones that were written for this page.
        lengths = sorted(len(sheet) for sheet, _ in sheets)
        count = bisect_right(list(accumulate(lengths)), _MAX_SHEET_CHARS)
        too_long = lengths[count] if count < len(lengths) else _MAX_SHEET_CHARS + 1
        for sheet, media in sheets:
            if len(sheet) >= too_long and not _is_short_and_hiding(sheet):
                self._unread_sheets.append(sheet)
                continue
            self._has_imports |= "@import" in sheet
            self.rules += islice(parse_sheet(sheet, media), _MAX_RULES - len(self.rules))
            if len(self.rules) == _MAX_RULES:
                self._unread_sheets.append(sheet)

    @cached_property
    def has_scripts(self) -> bool:
        scripts = self._tree.tags("script")
        return self._is_fragment or any("json" not in attribute(node, "type") for node in scripts)

    @cached_property
    def has_unread_styles(self) -> bool:
        """Whether a browser may apply rules that are not known here."""
        if self._is_fragment or self._has_imports or self._unread_sheets:
            return True
        return (
            any(_is_style_link(link) for link in self._tree.tags("link"))
            or any("src" in script.attrs for script in self._tree.tags("script"))
            or any(attribute(meta, "name") == "color-scheme" for meta in self._tree.tags("meta"))
        )

    @cached_property
    def overrides_inline(self) -> bool:
        """Whether an important rule may show an element that its `style` attribute removes."""
        return any(
            rule.declarations.important.get("display", "none") != "none" for rule in self.rules
        )

    def style_of(self, node: LexborNode) -> Style:
        """Return the values that are declared for the element, without those it inherits."""
        if (style := self._styles.get(node.mem_id)) is None:
            style = self._styles[node.mem_id] = self._compute_style(node)
        return style

    def _compute_style(self, node: LexborNode) -> Style:
        inline, style = parse_declarations(attribute(node, "style")), presentational_style(node)
        rules = self._rules_for(node) if self.rules else []
        for level, own in enumerate(inline):  # Normal declarations, and then important ones.
            for rule, is_certain in rules:
                for name, value in rule.declarations[level].items():
                    style[name] = value if is_certain or style.get(name) == value else UNKNOWN
            style |= own
        return style

    def _rules_for(self, node: LexborNode) -> list[tuple[Rule, bool]]:
        """Return the rules that may apply, weakest first, and whether each is certain to."""
        names = [f".{name}" for name in attribute(node, "class").split()]
        names += [f"#{node.id}"] if node.id else []
        keys = {*names, node.tag or "", ""}
        groups = [self._rules_by_key[key] for key in keys if key in self._rules_by_key]
        if not self._spend(sum(map(len, groups))):
            return [(_ANY_COLORS, False)]
        found: list[tuple[Rule, bool]] = []
        related = set(names)
        for _, index in sorted({entry for group in groups for entry in group}):
            rule = self.rules[index]
            matches = self.match(rule)
            if matches is None:
                found.append((rule, False))
            elif node.mem_id in matches:
                found.append((rule, True))
                related.update(find_names(rule.selector))
            elif self.has_scripts and not related.isdisjoint(find_names(rule.selector)):
                found.append((rule, False))  # A script may add the class that it lacks.
        return found

    @cached_property
    def _rules_by_key(self) -> dict[str, list[tuple[tuple[int, int, int], int]]]:
        """The specificity and index of the rules, by the names of the elements that they style."""
        entries = defaultdict(list)
        for index, rule in enumerate(self.rules):
            for key in rule.keys:
                entries[key].append((rule.specificity, index))
        return entries

    def match(self, rule: Rule) -> dict[int, LexborNode] | None:
        """Return the elements that a rule always styles, by `mem_id`, or None if that varies."""
        if rule.is_conditional:
            return None
        if rule.selector not in self._matches:
            self._matches[rule.selector] = self._match_steps(rule)
        return self._matches[rule.selector]

    def _match_steps(self, rule: Rule) -> dict[int, LexborNode] | None:
        """Match one compound selector at a time, since backtracking could take exponential time."""
        if _SET_BY_SCRIPT.search(rule.selector) and self.has_scripts:
            return None
        found: dict[int, LexborNode] | None = None
        for combinator, compound in rule.steps:
            nodes = self._query(compound)
            if nodes is None or not self._spend(len(nodes)):
                return None
            if found is not None:
                nodes = self._filter_related(nodes, combinator, found)
            if not (found := {node.mem_id: node for node in nodes}):
                return found
        return None if self._unread_sheets and self._may_be_undone(rule) else found

    def _may_be_undone(self, rule: Rule) -> bool:
        """Return whether a sheet that was not read has a name of the elements that it styles."""
        names = find_names(rule.steps[-1][1]) or find_names(rule.selector)
        pattern = re.compile("|".join(rf"{re.escape(name)}(?![\w-])" for name in names))
        return any(
            not self._spend(1 + len(sheet) // _CHARS_PER_STEP) or pattern.search(sheet)
            for sheet in self._unread_sheets
        )

    def _query(self, compound: str) -> list[LexborNode] | None:
        if compound not in self._compounds and len(self._compounds) < _MAX_QUERIES:
            try:
                self._compounds[compound] = self._tree.css(compound)
            except SelectolaxError:
                self._compounds[compound] = None
        return self._compounds.get(compound)

    def _filter_related(
        self, nodes: list[LexborNode], combinator: str, others: dict[int, LexborNode]
    ) -> list[LexborNode]:
        """Return the nodes that are a child, next sibling or descendant of one of `others`."""
        if combinator:
            relatives = (n.parent if combinator == ">" else previous_sibling(n) for n in nodes)
            pairs = zip(nodes, relatives, strict=True)
            return [node for node, other in pairs if other is not None and other.mem_id in others]
        is_within = dict.fromkeys(others, True)
        descendants = [node for node in nodes if _look_up_ancestors(node, is_within)]
        self._spend(len(is_within))
        return descendants

    def _spend(self, steps: int) -> bool:
        self._steps_left -= steps
        return self._steps_left >= 0


_ANY_COLORS = Rule(
    "*", parse_declarations(f"color:{UNKNOWN};background:{UNKNOWN};font-size:{UNKNOWN}"), True
)


def presentational_style(node: LexborNode) -> Style:
    """Return the style that attributes such as `bgcolor` give the element."""
    if node.tag not in _PRESENTATIONAL_TAGS:
        return {}
    attributes = node.attributes
    style = {"background-image": UNKNOWN} if "background" in attributes else {}
    for key, name in _PRESENTATIONAL.items():
        if value := (attributes.get(key) or "").strip().lower():
            style[name] = value
    return style


def _is_short_and_hiding(sheet: str) -> bool:
    return len(sheet) <= _MAX_SHORT_SHEET_CHARS and ("none" in sheet or "hidden" in sheet)


def _is_style_link(link: LexborNode) -> bool:
    return "stylesheet" in attribute(link, "rel").lower() or attribute(link, "as") == "style"


def _look_up_ancestors(node: LexborNode, cache: dict[int, bool]) -> bool:
    """Return the value in `cache` of the nearest ancestor, and cache it for those in between."""
    path = []
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in cache:
        path.append(ancestor.mem_id)
        ancestor = ancestor.parent
    value = ancestor is not None and cache[ancestor.mem_id]
    cache.update(dict.fromkeys(path, value))
    return value
