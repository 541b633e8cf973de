"""The output of `pulpie grep -F` and `-e`: lines, in grep's own format."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from pulpie_cli.cli import output
from pulpie_cli.core.options import Options, option
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.library.scope import PageScope
from pulpie_cli.text.strings import strip_controls

if TYPE_CHECKING:
    from pulpie_cli.commands.grep_lines import MatchedLine, Syntax


@dataclass(frozen=True, slots=True, kw_only=True)
class LineOptions(Options):
    """The flags that grep has. Any but `-i` and `-r` asks for lines in place of passages."""

    heading: ClassVar[str] = "Exact lines"

    fixed_strings: bool = option(False, "Find the lines that have this exact text.", short="-F")
    regexp: tuple[str, ...] = option(
        (), "Find the lines that match this regular expression.", metavar="REGEX", short="-e"
    )
    extended_regexp: bool = option(False, "Take QUERY as a regular expression.", short="-E")
    ignore_case: bool = option(False, "Ignore case, as a search for passages does.", short="-i")
    word_regexp: bool = option(False, "Match only whole words.", short="-w")
    files_with_matches: bool = option(False, "Print only the paths of the pages.", short="-l")
    count: bool = option(False, "Print only the number of lines in each page.", short="-c")
    context: int | None = option(
        None, "Also print N lines around each match.", metavar="N", short="-C", minimum=0
    )
    before_context: int | None = option(
        None, "Also print N lines before each match.", metavar="N", short="-B", minimum=0
    )
    after_context: int | None = option(
        None, "Also print N lines after each match.", metavar="N", short="-A", minimum=0
    )
    recursive: bool = option(False, "Changes nothing: subfolders are always searched.", short="-r")

    @property
    def wants_lines(self) -> bool:
        return self != LineOptions(ignore_case=self.ignore_case, recursive=self.recursive)

    @property
    def syntax(self) -> "Syntax":
        if self.fixed_strings:
            return "fixed"
        return "extended" if self.regexp or self.extended_regexp else "basic"


def print_lines(
    patterns: Sequence[str],
    scope: PageScope,
    options: LineOptions,
    *,
    limit: int | None,
    max_chars: int | None,
    json: bool,
) -> bool:
    """Print the lines that match any pattern, and return whether there are any."""
    from pulpie_cli.commands.grep_lines import compile_patterns, grep_lines  # Slow to import.

    compiled = compile_patterns(
        patterns, options.syntax, ignore_case=options.ignore_case, whole_words=options.word_regexp
    )
    before, after = (
        options.context or 0 if lines is None else lines
        for lines in (options.before_context, options.after_context)
    )
    pages = grep_lines(compiled, scope, before=before, after=after)
    is_per_page = options.files_with_matches or options.count
    groups = pages if is_per_page else chain.from_iterable(map(_split_by_match, pages))
    previous = None
    for number, lines in enumerate(groups):
        if is_per_page:
            text = _format_page(lines, options, json=json)
        else:
            text = "".join(map(to_json_line if json else _format_line, lines))
        max_chars = None if max_chars is None else max_chars - len(text)
        if number == limit or (number and (max_chars or 0) < 0):
            output.info("More lines match. Raise or remove --limit and --max-chars to see them.")
            break
        is_text = not (is_per_page or json)
        if is_text and (before or after) and previous and not _is_next(previous, lines[0]):
            output.write("--\n")
        if is_text and sys.stdout.isatty():
            _print_styled(lines)
        else:
            output.write(text)
        previous = lines[-1]
    if not previous and options.syntax != "fixed" and any("|" in each for each in patterns):
        output.info(r"Alternatives are written a|b with -e or -E, and a\|b without them.")
    return previous is not None


def _split_by_match(lines: Sequence["MatchedLine"]) -> Iterator[Sequence["MatchedLine"]]:
    """Split a page's lines into runs with one match each."""
    start, has_match = 0, False
    for index, line in enumerate(lines):
        if has_match and (line.spans or not _is_next(lines[index - 1], line)):
            yield lines[start:index]
            start, has_match = index, False
        has_match = has_match or bool(line.spans)
    yield lines[start:]


def _is_next(first: "MatchedLine", second: "MatchedLine") -> bool:
    return (first.path, first.line + 1) == (second.path, second.line)


def _format_page(lines: Sequence["MatchedLine"], options: LineOptions, *, json: bool) -> str:
    first, count = lines[0], sum(bool(line.spans) for line in lines)
    if json:
        source = {"source_name": first.source_name, "version": first.version}
        return to_json_line({"path": first.path, "count": count, **source})
    path = output.short_path(first.path) if sys.stdout.isatty() else first.path
    return f"{path}\n" if options.files_with_matches else f"{path}:{count}\n"


def _format_line(line: "MatchedLine") -> str:
    mark = ":" if line.spans else "-"
    return f"{line.path}{mark}{line.line}{mark}{line.text}\n"


def _print_styled(lines: Sequence["MatchedLine"]) -> None:
    from rich.text import Text

    for line in lines:
        mark, text = ":" if line.spans else "-", Text(strip_controls(line.text))
        for span in line.spans if text.plain == line.text else ():
            text.stylize("bold red", *span)
        path, number = (output.short_path(line.path), "magenta"), (str(line.line), "green")
        output.console().print(Text.assemble(path, mark, number, mark, text), soft_wrap=True)
