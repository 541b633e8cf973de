"""Parse reStructuredText with docutils, leaving every directive and role for the caller.

docutils runs none of its own, so it reads no file, passes no raw markup through, and neither uses
nor changes its global registries. A parser shares no state with those of other threads.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import SimpleNamespace
from typing import Any

from docutils import frontend, languages, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList, string2lines

# docutils takes quadratic time in the length of a paragraph and in the lines of a file, so longer
# ones are parsed in pieces.
_MAX_INLINE_CHARS = 5000
_MAX_PIECE_LINES = 2000
_INLINE_PIECE = re.compile(
    rf".{{1,{_MAX_INLINE_CHARS}}}(?:\Z|[.,]\n)|.{{1,{_MAX_INLINE_CHARS}}}\s|.{{1,{_MAX_INLINE_CHARS}}}",
    re.DOTALL,
)
_PIECE_START = re.compile(r"\.\. (?:_|[\w:-]+::)|\w.*\n(\W)\1{3,}$")
_SILENT = 5  # Above the level of every message.

_DIRECTIVE = re.compile(
    r"\.\. +(?:\|(?P<substitution>[^|]+)\| +)?(?P<name>\w++(?:[-.+:]\w++)*+) ?::(?: +|$)"
)
_OPTION = re.compile(r":([\w-]+):(?: +(.*)|$)")
_MAY_HAVE_URL = re.compile(r":[^\s:]|@")
_MAY_HAVE_MARKUP = re.compile(r"[*`|\\@]|_(?![^\W_])|:[^\s:]")


@dataclass(frozen=True, slots=True)
class Directive:
    """A directive of reST or MyST, split into its parts."""

    name: str
    head: str = ""
    """What follows the name on its line."""
    continuation: str = ""
    """The lines between that and the options or the first blank line."""
    options: Mapping[str, str] = field(default_factory=dict)
    content: str = ""

    @property
    def argument(self) -> str:
        return f"{self.head}\n{self.continuation}".strip()

    @property
    def body(self) -> str:
        """The content of a directive whose argument cannot be longer than a line."""
        return f"{self.continuation}\n\n{self.content}".strip("\n")

    @property
    def text(self) -> str:
        """The content of a directive that takes no argument."""
        return f"{self.head}\n{self.body}".strip("\n") if self.continuation else self._paragraphs

    @property
    def _paragraphs(self) -> str:
        return f"{self.head}\n\n{self.content}".strip("\n")

    def number(self, option: str, default: int = 0) -> int:
        value = self.options.get(option, "")
        return int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else default


class DirectiveNode(nodes.Element):
    """Has the attributes `directive` and `substitution`, which is the name that it defines."""


class RoleNode(nodes.Element):
    """Has the attributes `name` and `text`, in which a null stands for an escaping backslash."""


class HeadingNode(nodes.Element):
    """A section's title, with the attribute `style`. The section's content follows it."""


def split_options(lines: Sequence[str]) -> tuple[dict[str, str], int]:
    """Return the options that `lines` start with, and the number of lines that they take."""
    options: dict[str, list[str]] = {}
    value: list[str] = []
    count = 0
    for line in lines:
        if option := _OPTION.match(line.strip()):
            value = options[option[1].lower()] = [option[2] or ""]
        elif options and line.startswith(" ") and line.strip():
            value.append(line.strip())
        else:
            break
        count += 1
    return {name: "\n".join(parts).strip() for name, parts in options.items()}, count


class RstParser:
    """Parses the pieces of one page."""

    def __init__(self) -> None:
        document = _Doctree(_settings(), utils.Reporter("", _SILENT, _SILENT, stream=False))
        self._memo = SimpleNamespace(
            document=document,
            reporter=document.reporter,
            language=languages.get_language("en"),
            inliner=_create_inliner(),
            idle_machines=[],
        )
        self._machine = _LazyMachine(_STATE_CLASSES, "Body")

    def parse(self, text: str) -> list[nodes.Node]:
        """Return the blocks of `text`."""
        root = nodes.Element()
        for lines in _split_long(string2lines(text, convert_whitespace=True)):
            self._machine.run(StringList(lines, source=""), 0, self._memo, root)
        return root.children

    def parse_inline(self, text: str) -> list[nodes.Node]:
        return _parse_inline(text, self._memo, nodes.Element())


def _split_long(lines: list[str]) -> Iterator[list[str]]:
    """Yield the lines in pieces that start with a title, a target or a directive."""
    start = 0
    for index in range(_MAX_PIECE_LINES, len(lines)):
        is_due = index - start >= _MAX_PIECE_LINES and not lines[index - 1]
        if is_due and (
            _PIECE_START.match("\n".join(lines[index : index + 2]))
            or (index - start >= 2 * _MAX_PIECE_LINES and lines[index][:1].strip())
        ):
            yield lines[start:index]
            start = index
    yield lines[start:]


def _parse_inline(text: str, memo: Any, parent: nodes.Element) -> list[nodes.Node]:
    if not _MAY_HAVE_MARKUP.search(text):
        return [nodes.Text(text)]
    pieces = _INLINE_PIECE.findall(text) if len(text) > _MAX_INLINE_CHARS else [text]
    return [node for piece in pieces for node in memo.inliner.parse(piece, 1, memo, parent)[0]]


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    return settings


def _create_inliner() -> Any:
    # Its patterns are built from the attributes of its own class, so it cannot be subclassed.
    inliner: Any = states.Inliner()
    inliner.init_customizations(_settings())
    find_urls = inliner.implicit_inline
    inliner.interpreted = lambda _source, text, name, _line: ([RoleNode(name=name, text=text)], [])
    inliner.implicit_inline = lambda text, line: (
        find_urls(text, line) if _MAY_HAVE_URL.search(text) else [nodes.Text(text)]
    )
    return inliner


class _Doctree(nodes.document):
    """A document that leaves the names of targets alone, even if they are repeated."""

    def note_explicit_target(self, *_: Any, **__: Any) -> None:
        pass

    def note_implicit_target(self, *_: Any, **__: Any) -> None:
        pass


class _LazyStates(dict[str, Any]):
    """The states of a machine, each made on first use. Making all takes a third of a parse."""

    def __init__(self, machine: Any, classes: Sequence[type]) -> None:
        self._machine, self._classes = machine, {each.__name__: each for each in classes}

    def __missing__(self, name: str) -> Any:
        state = self[name] = self._classes[name](self._machine)
        if hasattr(self._machine, "memo"):
            state.runtime_init()
        return state


class _LazyMachine(states.NestedStateMachine):
    def add_states(self, state_classes: Any) -> None:
        self.states = _LazyStates(self, state_classes)


_State: Any = states.RSTState


class _Deferring(_State):  # type: ignore[misc]
    """Makes a state leave directives and sections as plain nodes."""

    nested_sm = _LazyMachine

    def runtime_init(self) -> None:
        super().runtime_init()
        self.nested_sm_kwargs = {"state_classes": _STATE_CLASSES, "initial_state": "Body"}
        self.nested_sm_cache = self.memo.idle_machines

    def inline_text(self, text: str, _line: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
        return _parse_inline(text, self.memo, self.parent), []

    def section(self, title: str, _source: str, style: object, *_: object) -> None:
        self.parent.append(HeadingNode("", *self.inline_text(title, 0)[0], style=style))

    def take_directive(self, match: re.Match[str]) -> tuple[list[nodes.Node], bool]:
        block = self.state_machine.get_first_known_indented(match.end(), strip_top=False)[0]
        head, *lines = block.data
        start = next(
            (index for index, line in enumerate(lines) if not line or _OPTION.match(line.strip())),
            len(lines),
        )
        options, count = split_options(lines[start:])
        content = "\n".join(lines[start + count :]).strip("\n")
        name = match["name"].lower()
        directive = Directive(name, head.strip(), "\n".join(lines[:start]), options, content)
        return [DirectiveNode(directive=directive, substitution=match["substitution"])], True

    def explicit_construct(self, match: re.Match[str]) -> tuple[list[nodes.Node], bool]:
        if directive := _DIRECTIVE.match(match.string):
            return self.take_directive(directive)
        # docutils would run a malformed substitution's directive, and act on one kind of comment.
        if match.string[match.end() :].startswith(("|", "end of inclusion")):
            self.state_machine.get_first_known_indented(match.end())
            return [], True
        result: tuple[list[nodes.Node], bool] = super().explicit_construct(match)
        return result

    def explicit_list(self, _blank_finish: bool) -> None:
        """Leave the next construct to this state, which saves starting a machine for it."""


_STATE_CLASSES = tuple(type(each.__name__, (_Deferring, each), {}) for each in states.state_classes)
