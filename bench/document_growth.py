"""Measure how the cost of reading a PDF grows with its size.

    python -m bench.document_growth [--units 4000] [WORD...]

Each shape whose name has a WORD, or else every one, is read at that size and at a tenth of it, in
this process. Times are the lowest CPU seconds of a few rounds. The status is 1 if ten times the
input takes over twelve times as long.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable

from pulpie_cli.core.document import Resource
from pulpie_cli.core.tuning import collect_garbage_rarely
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.pdf.convert import convert_pdf
from tests.readers.pdf.builder import pdf, row, rule, text

MAX_RATIO = 12
ROUNDS = 3
LINES_PER_PAGE = 40
PROSE = "the river runs past the mill and under the old bridge to the"


def on_many_pages(draw: Callable[[int, float], str]) -> Callable[[int], bytes]:
    """Return a builder of PDFs whose lines `draw` makes, from their number and height."""

    def build(units: int) -> bytes:
        numbers = range(units)
        pages = (numbers[start : start + LINES_PER_PAGE] for start in numbers[::LINES_PER_PAGE])
        return pdf(*([draw(n, 170 + 12 * line) for line, n in enumerate(page)] for page in pages))

    return build


def on_one_page(draw: Callable[[int], str]) -> Callable[[int], bytes]:
    """Return a builder of PDFs with one page, which grows to hold all that `draw` makes."""

    def build(units: int) -> bytes:
        body = pdf([draw(number) for number in range(units)])
        return body.replace(b"[0 0 600 800]", b"[0 %d %d 800]" % (-20 * units, 600 * units))

    return build


def ruled_row(number: int, y: float) -> str:
    verticals = (rule(x, y - 9, x, y + 3) for x in (68, 188, 308))
    return "\n".join([row(y, f"Key {number}", "Value"), rule(68, y + 3, 308, y + 3), *verticals])


def section(number: int, y: float) -> str:
    return text(72, y, PROSE) if number % 4 else text(72, y, f"Section {number}", "B", 12)


SHAPES = {
    "one paragraph": on_many_pages(lambda _, y: text(72, y, f"{PROSE} {PROSE}")),
    "sections": on_many_pages(section),
    "two columns": on_many_pages(
        lambda _, y: text(40, y, PROSE, size=8) + text(320, y, PROSE, size=8)
    ),
    "one list": on_many_pages(
        lambda number, y: text(72 + 20 * (number % 3), y, f"• Item {number}")
    ),
    "one listing": on_many_pages(lambda number, y: text(72, y, f"total[{number}] = f(x);", "M")),
    "one aligned table": on_many_pages(lambda number, y: row(y, f"Key {number}", "Value", "12")),
    "one ruled table": on_many_pages(ruled_row),
    "a tall page": on_one_page(lambda number: text(72, 200 + 12 * number, PROSE)),
    "a tall table": on_one_page(lambda number: row(200 + 12 * number, f"Key {number}", "A", "1")),
    "a long line": on_one_page(lambda number: text(72 + 263 * number, 200, PROSE)),
}


def time_reading(body: bytes) -> float:
    def time_once() -> float:
        gc.collect()
        started = time.process_time()
        convert_pdf(Resource("", body), ExtractOptions())
        return time.process_time() - started

    return min(time_once() for _ in range(ROUNDS))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""])
    parser.add_argument("--units", type=int, default=4000)
    arguments = parser.parse_args()
    collect_garbage_rarely()
    print(f"| Shape | {arguments.units // 10:,} lines | {arguments.units:,} | Ratio |")
    print("| --- " * 4 + "|")
    misses = []
    for name, build in SHAPES.items():
        if any(word in name for word in arguments.words):
            small, large = (time_reading(build(arguments.units // part)) for part in (10, 1))
            print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)
            misses += [name] * (large > MAX_RATIO * small)
    if misses:
        sys.exit(f"Missed: {', '.join(misses)}")


if __name__ == "__main__":
    main()
