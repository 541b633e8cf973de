"""Compare the title, author and date that pulpie and trafilatura find in the WCXB pages.

    python bench/metadata.py WCXB_FOLDER [--misses KEY]

The rules were written while looking at the first half of the sites only.
"""

import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path
from statistics import mean

import peers
from reporting import header, parser_for, row

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from training.datasets import load_wcxb

LABELS = {"title": "title", "author": "author", "published": "publish_date"}
HALVES = ("developed on", "held out")
TRAFILATURA_SCRIPT = """
import json, sys, pathlib, trafilatura
for file, url in json.load(sys.stdin):
    found = trafilatura.extract_metadata(pathlib.Path(file).read_bytes(), default_url=url)
    print(json.dumps({"title": found.title, "author": found.author, "published": found.date}))
"""


def run_pulpie(file: str, url: str) -> dict:
    resource = Resource(url, Path(file).read_bytes(), "text/html")
    try:
        return dict(read(resource, ExtractOptions(engine="builtin"), Include.METADATA).metadata)
    except PulpieError:
        return {}


def run_trafilatura(jobs: list[tuple[str, str]]) -> list[dict]:
    lines = subprocess.check_output(
        [peers.trafilatura("python"), "-W", "ignore", "-c", TRAFILATURA_SCRIPT],
        input=json.dumps(jobs).encode(),
    )
    return list(map(json.loads, lines.splitlines()))


def is_right(key: str, found: str | None, expected: str | None) -> bool:
    """Return whether the words match, ignoring case, punctuation and how authors are joined."""

    def words(text: str | None) -> list[str]:
        tokens = re.findall(r"\w+", unicodedata.normalize("NFKC", text or "").casefold())
        return [word for word in tokens if key != "author" or word != "and"]

    return words(found) == words(expected)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", choices=LABELS, help="list pulpie's misses in the first half")
    arguments = parser.parse_args()
    pages = [p for p in load_wcxb(arguments.data) if not (arguments.misses and p.fold(2))]
    truths = [
        json.loads((arguments.data / "ground-truth" / f"{p.file.stem}.json").read_bytes())
        for p in pages
    ]
    jobs = [(str(page.file), truth["url"]) for page, truth in zip(pages, truths, strict=True)]
    labels = [
        {key: truth["ground_truth"].get(name) for key, name in LABELS.items()} for truth in truths
    ]
    results = {"pulpie": [run_pulpie(*job) for job in jobs]}
    if key := arguments.misses:
        for page, found, expected in zip(pages, results["pulpie"], labels, strict=True):
            if not is_right(key, found.get(key), expected[key]):
                print(page.file.name, page.page_type, repr(found.get(key)), repr(expected[key]))
        return
    results["trafilatura"] = run_trafilatura(jobs)
    header("Sites", "Tool", *(f"{key}: labelled, all" for key in LABELS))
    for half, name in enumerate(HALVES):
        for tool, found in results.items():
            pairs = [
                (f, w) for p, f, w in zip(pages, found, labels, strict=True) if p.fold(2) == half
            ]
            row(name, tool, *(format_accuracy(key, pairs) for key in LABELS))


def format_accuracy(key: str, pairs: list[tuple[dict, dict]]) -> str:
    """Return the accuracy on labelled pages, then on all, where no label calls for no answer."""
    outcomes = [
        (is_right(key, found.get(key), expected[key]), expected[key]) for found, expected in pairs
    ]
    labelled = mean(right for right, label in outcomes if label)
    return f"{labelled:.3f}, {mean(right for right, _ in outcomes):.3f}"


if __name__ == "__main__":
    main()
