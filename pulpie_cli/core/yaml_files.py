"""Read the YAML that people write: settings, recipes and pulpie.yaml.

Every scalar is a string, so `no` and `1.10` stay as typed.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pulpie_cli.core.errors import BadInput
from pulpie_cli.text.decoding import decode

if TYPE_CHECKING:
    from yaml import Node

_MAX_BYTES = 1_000_000
# The loader recurses, and its C form would overflow the stack.
_MAX_DEPTH = 20

# What word processors and web pages put in. Unquoted, they are valid YAML that means another thing.
_LOOKALIKES = {
    r"[\u00a0\u202f]": ("a no-break space", "Replace it with an ordinary space."),
    r"(?<!\S)[\u201c\u201e\u2018]": ("a curly quote", "Replace it with a straight one."),
}
# Looked for in a line that is not valid, as the parser's own words would not name them.
_COMMON_MISTAKES = {
    r"^[ -]*\t": ("a tab in its indent", "Indent with spaces."),
    r"^```": ("a Markdown code fence", "Remove it, and the one at the end."),
    **_LOOKALIKES,
    r"(?:[:,-] +|\[ *)\*": ("a value that starts with *", "Put the value in quotes."),
}
# The parser misses a colon or a closing quote only lines after the one that lacks it.
_ERRORS_REPORTED_LATE = ("while scanning a simple key", "while scanning a quoted scalar")


def read_yaml(path: Path) -> object:
    """Return the file's value, or None if it is empty."""
    import yaml

    with _validated_text(path) as text:
        return yaml.load(text, _loader())


def read_nodes(path: Path) -> "Node | None":
    """Return the file's tree, whose nodes know their lines, or None if it is empty."""
    import yaml

    with _validated_text(path) as text:
        root: Node | None = yaml.compose(text, _loader())
        return root


def _loader() -> Any:
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@contextmanager
def _validated_text(path: Path) -> Iterator[str]:
    """Yield the file's text, and raise any YAML error as BadInput with its line."""
    import yaml

    text = _read_text(path)
    try:
        _check_events(path, text)
        yield text
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if error.context in _ERRORS_REPORTED_LATE else error.problem_mark
        line = mark.line if mark else 0
        problem = f"{path}, line {line + 1} is not valid YAML"
        _reject_mistakes(
            _COMMON_MISTAKES, "".join(text.split("\n")[line : line + 1]), f"{problem}: it"
        )
        raise BadInput(f"{problem}: {error.problem}.", remedy="Correct that line.") from error
    except yaml.YAMLError as error:
        raise _not_text(path) from error


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(
            f"Cannot read {path}: {error.strerror}.", remedy="Check the path and its permissions."
        ) from error
    if len(data) > _MAX_BYTES:
        raise BadInput(f"{path} is over {_MAX_BYTES:,} bytes long.", remedy="Shorten it.")
    text = decode(data, "text/plain")
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise _not_text(path)
    return text


def _not_text(path: Path) -> BadInput:
    return BadInput(f"{path} is not text in a known encoding.", remedy="Save it as UTF-8.")


def _check_events(path: Path, text: str) -> None:
    import yaml

    depth = 0
    for event in yaml.parse(text, _loader()):
        start, end = cast(Any, event.start_mark), cast(Any, event.end_mark)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise BadInput(
                f"{path}, line {start.line + 1} nests over {_MAX_DEPTH} deep.", remedy="Flatten it."
            )
        if isinstance(event, yaml.ScalarEvent) and not (event.style or event.value.isascii()):
            # A line that is indented with no-break spaces may continue the value before it.
            written = text[start.index : end.index]
            for number, line in enumerate(written.split("\n"), start.line + 1):
                _reject_mistakes(_LOOKALIKES, line, f"{path}, line {number}")


def _reject_mistakes(mistakes: dict[str, tuple[str, str]], written: str, subject: str) -> None:
    for pattern, (what, remedy) in mistakes.items():
        if re.search(pattern, written):
            raise BadInput(f"{subject} has {what}.", remedy=remedy)
