"""Title, author and date on the WCXB pages, beside trafilatura's.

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
from training.wcxb import pages_in

LABELS = {"title": "title", "author": "author", "published": "publish_date"}
HALVES = ("developed on", "held out")
PEER = """
import json, sys, pathlib, trafilatura
for file, url in json.load(sys.stdin):
    found = trafilatura.extract_metadata(pathlib.Path(file).read_bytes(), default_url=url)
    print(json.dumps({"title": found.title, "author": found.author, "published": found.date}))
"""


def ours(file: str, url: str) -> dict:
    resource = Resource(url, Path(file).read_bytes(), "text/html")
    try:
        return dict(read(resource, ExtractOptions(engine="builtin"), Include.METADATA).metadata)
    except PulpieError:
        return {}


def theirs(jobs: list[tuple[str, str]]) -> list[dict]:
    lines = subprocess.check_output(
        [peers.trafilatura("python"), "-W", "ignore", "-c", PEER], input=json.dumps(jobs).encode()
    )
    return list(map(json.loads, lines.splitlines()))


def is_right(key: str, found: str | None, wanted: str | None) -> bool:
    """The same words, whatever their case and punctuation, and however authors are joined."""

    def words(text: str | None) -> list[str]:
        each = re.findall(r"\w+", unicodedata.normalize("NFKC", text or "").casefold())
        return [word for word in each if key != "author" or word != "and"]

    return words(found) == words(wanted)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", choices=LABELS, help="list ours in the first half, and stop")
    arguments = parser.parse_args()
    pages = [p for p in pages_in(arguments.data) if not (arguments.misses and p.fold(2))]
    truths = [
        json.loads((arguments.data / "ground-truth" / f"{p.file.stem}.json").read_bytes())
        for p in pages
    ]
    jobs = [(str(page.file), truth["url"]) for page, truth in zip(pages, truths, strict=True)]
    labels = [
        {key: truth["ground_truth"].get(name) for key, name in LABELS.items()} for truth in truths
    ]
    results = {"pulpie": [ours(*job) for job in jobs]}
    if key := arguments.misses:
        for page, found, wanted in zip(pages, results["pulpie"], labels, strict=True):
            if not is_right(key, found.get(key), wanted[key]):
                print(page.file.name, page.kind, repr(found.get(key)), repr(wanted[key]))
        return
    results["trafilatura"] = theirs(jobs)
    header("Sites", "Tool", *(f"{key}: labelled, all" for key in LABELS))
    for half, name in enumerate(HALVES):
        for tool, found in results.items():
            pairs = [
                (f, w) for p, f, w in zip(pages, found, labels, strict=True) if p.fold(2) == half
            ]
            row(name, tool, *(shares(key, pairs) for key in LABELS))


def shares(key: str, pairs: list[tuple[dict, dict]]) -> str:
    """Of the pages that have a label, then of all, where giving none is right if there is none."""
    marks = [(is_right(key, found.get(key), wanted[key]), wanted[key]) for found, wanted in pairs]
    labelled = mean(right for right, label in marks if label)
    return f"{labelled:.3f}, {mean(right for right, _ in marks):.3f}"


if __name__ == "__main__":
    main()
