"""Score PDF tables on the ICDAR 2013 Table Competition, beside other converters.

    python bench/pdf_tables.py CHECKOUT [--part eu] [--tool NAME] [-v]

CHECKOUT is a clone of github.com/tabulapdf/tabula-java, which holds the competition's files. The
peers are installed under data/peers, with pip.

The metric follows the competition's. Each non-empty cell is related to its nearest non-empty
neighbors to the right and below, and cells are compared by their letters and digits. Precision and
recall are averaged over documents, and F1 is of those means. Unlike the competition's, it pools a
document's tables, since Markdown has no coordinates. Of two accepted truths, the better counts.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from converters import PDF_TOOLS, convert_files
from reporting import header, parser_for, row

DATA = "src/test/resources/technology/tabula/icdar2013-dataset"

Place = tuple[int, int]
Grid = dict[Place, tuple[Place, str]]
"""The identity and text of the cell at each row and column. A spanning cell is at several."""
Relations = Counter[tuple[int, str, str]]
"""The axis and the two texts of each pair of neighbors."""


def normalize(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).lower())


def find_relations(grid: Grid) -> Relations:
    pairs = set()
    for axis in (0, 1):
        last = {}
        for place, cell in sorted(grid.items()):
            if cell[1]:
                if last.get(place[axis], cell) != cell:
                    pairs.add((axis, last[place[axis]], cell))
                last[place[axis]] = cell
    return Counter((axis, first[1], second[1]) for axis, first, second in pairs)


def read_truth(path: Path) -> Iterator[Grid]:
    """Yield the tables of one of the competition's structure files."""
    for table in ElementTree.parse(path).iter("table"):
        grid: Grid = {}
        for region_index, region in enumerate(table.iter("region")):
            down, right = int(region.get("row-increment", 0)), int(region.get("col-increment", 0))
            for index, cell in enumerate(region.iter("cell")):
                top, left = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
                rows = range(top + down, int(cell.get("end-row", top)) + down + 1)
                columns = range(left + right, int(cell.get("end-col", left)) + right + 1)
                text = normalize(cell.findtext("content") or "")
                grid |= dict.fromkeys(product(rows, columns), ((region_index, index), text))
        yield grid


def read_markdown(markdown: str) -> Iterator[Grid]:
    """Yield the pipe tables of a Markdown document."""
    markup = re.compile(r"\]\([^)]*\)|</?(?:br|sup|sub|b|i|u|mark|em|strong)\s*/?>")
    for block in re.findall(r"(?m)(?:^[ \t]*\|.*\n?)+", markdown):
        lines = [line.strip() for line in block.strip().split("\n")]
        if any(re.fullmatch(r"[|:\s]*-[-|:\s]*", line) for line in lines[:2]):
            yield {
                (y, x): ((y, x), normalize(html.unescape(markup.sub("", cell))))
                for y, line in enumerate(lines)
                for x, cell in enumerate(re.split(r"(?<!\\)\|", line))
            }


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def score(file: Path, markdown: str) -> tuple[float, float]:
    """Return the precision and recall of the tables that were read from one file."""
    found = sum(map(find_relations, read_markdown(markdown)), Relations())
    results = []
    for path in file.parent.glob(f"{file.stem.rstrip('a')}*-str.xml"):
        truth = sum(map(find_relations, read_truth(path)), Relations())
        right = (found & truth).total()
        results.append((right / (found.total() or 1), right / truth.total()))
    return max(results, key=lambda result: f1(*result))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--part", default="eu", help="the prefix of the files to score")
    parser.add_argument("--tool", action="append", choices=PDF_TOOLS, help="only this; repeatable")
    parser.add_argument("-v", "--verbose", action="store_true", help="add a row for each file")
    arguments = parser.parse_args()
    files = sorted((arguments.checkout / DATA).glob(f"*/{arguments.part}*.pdf"))
    if not files:
        parser.error(f"{arguments.checkout} has no such files under {DATA}")
    header("Tool", "F1", "Precision", "Recall", "CPU s")
    for tool in arguments.tool or PDF_TOOLS:
        texts, seconds = zip(*convert_files(tool, files), strict=True)
        scores = list(map(score, files, texts))
        means = [fmean(values) for values in zip(*scores, strict=True)]
        row(tool, f1(*means), *means, f"{sum(seconds):.1f}")
        if arguments.verbose:
            for file, result, time in zip(files, scores, seconds, strict=True):
                row(file.name, f1(*result), *result, f"{time:.2f}")


if __name__ == "__main__":
    main()
