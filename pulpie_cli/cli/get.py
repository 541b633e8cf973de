"""pulpie get"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.inputs import BaseUrl, Jobs, Sources, inputs
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.commands.batch import DEFAULT_JOBS, Failed
from pulpie_cli.commands.get import Page, get_many
from pulpie_cli.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.sections.window import Window
from pulpie_cli.text import strip_controls
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie get https://docs.python.org/3/library/queue.html",
    "pulpie get saved.html --url https://example.com/guide/ -o guide.md",
    "pulpie get https://example.com/long --max-chars 20000",
)


def command(
    sources: Sources,
    *,
    url: BaseUrl = None,
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to this file, not to stdout."),
    ] = None,
    jobs: Jobs = DEFAULT_JOBS,
    json: JsonFlag = False,
    window: Window,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Print pages as Markdown."""
    if file and file.exists() and any(_is_same(file, source) for source in sources):
        raise BadInput(f"-o {file} would replace the input.", remedy="Give it another name.")
    results = get_many(
        inputs(sources, fetch), url=url, jobs=jobs, fetch=fetch, extract=extract, window=window
    )
    held: list[str] = []
    converted = _show(results, held.append if file else output.write, json)
    if file and converted:
        _write_file(file, "".join(held))
    if converted < len(sources):
        raise typer.Exit(output.EXIT_ERROR)


def _show(results: Iterable[Page | Failed], write: Callable[[str], None], json: bool) -> int:
    converted = 0
    for result in results:
        if json:
            write(output.as_json(result))
        if isinstance(result, Failed):
            output.complain(result.error)
            continue
        if not json:
            write(("\n" if converted else "") + result.markdown)
            _remark(result)
        converted += 1
    return converted


def _remark(page: Page) -> None:
    for warning in page.warnings:
        output.warn(f"{page.input}: {warning}")
    if not page.markdown:
        output.note(f"Nothing is past that offset; there are {page.total_chars:,} characters.")
    output.note_the_rest(page.omitted, page.next_offset, page.total_chars)


def _is_same(file: Path, source: str) -> bool:
    try:
        return file.samefile(source)
    except (OSError, ValueError):
        return False


def _write_file(file: Path, text: str) -> None:
    try:
        file.write_bytes(strip_controls(text).encode())
    except OSError as error:
        raise BadInput(
            f"Cannot write {file}: {error.strerror}.", remedy="Give -o a file that you may write."
        ) from error
