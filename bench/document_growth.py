"""How the cost of reading a PDF grows with its size.

    python -m bench.document_growth [--units 4000] [WORD...]

Each shape whose name has a WORD, or else every one, is read at that size and at a tenth of it, in
this process. Times are the least CPU seconds of a few rounds. The status is 1 if ten times the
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
from pulpie_cli.readers.pdf.reading import document_of
from tests.typesetting import pdf, row, rule, text

MOST_RATIO = 12
ROUNDS = 3
LINES_A_PAGE = 40
PROSE = "the river runs past the mill and under the old bridge to the"


def paged(draw: Callable[[int, float], str]) -> Callable[[int], bytes]:
    """Pages that are filled with what `draw` makes of each unit's number and height."""

    def of_size(units: int) -> bytes:
        numbers = range(units)
        pages = (numbers[start : start + LINES_A_PAGE] for start in numbers[::LINES_A_PAGE])
        return pdf(*([draw(n, 170 + 12 * at) for at, n in enumerate(page)] for page in pages))

    return of_size


def on_one_page(draw: Callable[[int], str]) -> Callable[[int], bytes]:
    def of_size(units: int) -> bytes:
        body = pdf([draw(number) for number in range(units)])
        return body.replace(b"[0 0 600 800]", b"[0 %d %d 800]" % (-20 * units, 600 * units))

    return of_size


def ruled_row(number: int, y: float) -> str:
    uprights = (rule(x, y - 9, x, y + 3) for x in (68, 188, 308))
    return "\n".join([row(y, f"Key {number}", "Value"), rule(68, y + 3, 308, y + 3), *uprights])


def section(number: int, y: float) -> str:
    return text(72, y, PROSE) if number % 4 else text(72, y, f"Section {number}", "B", 12)


SHAPES = {
    "one paragraph": paged(lambda _, y: text(72, y, f"{PROSE} {PROSE}")),
    "sections": paged(section),
    "two columns": paged(lambda _, y: text(40, y, PROSE, size=8) + text(320, y, PROSE, size=8)),
    "one list": paged(lambda number, y: text(72 + 20 * (number % 3), y, f"• Item {number}")),
    "one listing": paged(lambda number, y: text(72, y, f"total[{number}] = f(x);", "M")),
    "one aligned table": paged(lambda number, y: row(y, f"Key {number}", "Value", "12")),
    "one ruled table": paged(ruled_row),
    "a tall page": on_one_page(lambda number: text(72, 200 + 12 * number, PROSE)),
    "a tall table": on_one_page(lambda number: row(200 + 12 * number, f"Key {number}", "A", "1")),
    "a long line": on_one_page(lambda number: text(72 + 263 * number, 200, PROSE)),
}


def seconds_for(body: bytes) -> float:
    def once() -> float:
        gc.collect()
        began = time.process_time()
        document_of(Resource("", body), ExtractOptions())
        return time.process_time() - began

    return min(once() for _ in range(ROUNDS))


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
    for name, of_size in SHAPES.items():
        if any(word in name for word in arguments.words):
            small, large = (seconds_for(of_size(arguments.units // part)) for part in (10, 1))
            print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)
            misses += [name] * (large > MOST_RATIO * small)
    if misses:
        sys.exit(f"Missed: {', '.join(misses)}")


if __name__ == "__main__":
    main()
