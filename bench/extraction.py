"""Quality and speed of extraction, beside other tools.

    python bench/extraction.py DATA SCORER [--only quality|speed]

DATA holds wcxb, docsites and cases, as folders or as .tar.xz archives. SCORER is the score.py that
comes with them. The peers are installed under data/peers, with pip and npm. Needs a POSIX system.
"""

import json
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import peers
from measuring import environment, measure
from peers import BENCH, WORK
from reporting import header, parser_for, row
from serving import serving

PULPIE = Path(sys.executable).with_name("pulpie")
SOME_FAILED = 2  # A few pages are empty.
DOCS_MEASURES = ("code", "language", "tables", "headings", "links", "clean")
NOT_ON_WCXB = {
    # The shipped model was trained on these pages, so only cross-validation can score it.
    "pulpie": "see training",
    "pulpie, no recipes": "see training",
    "Defuddle": "too slow",
}
WCXB_STRIDE = 4  # every fourth page is enough to time
ROUNDS = 5
STARTS = 21

Command = Sequence[object]


def trafilatura() -> Command:
    """A command that answers the scorer as `pulpie` does."""
    return peers.trafilatura("python"), BENCH / "trafilatura_get.py"


def folder_of(data: Path, name: str) -> Path:
    if (data / name).is_dir():
        return data / name
    if not (WORK / name).is_dir():
        with tarfile.open(data / f"{name}.tar.xz") as archive:
            archive.extractall(WORK, filter="data")
    return WORK / name


def quality(scratch: Path, data: Path, scorer: Path) -> None:
    def score(command: Command, suite: str, name: str) -> dict[str, float]:
        scoring = [sys.executable, scorer, suite, folder_of(data, name)]
        scoring += ["--command", shlex.join(map(str, command))]
        output = subprocess.check_output(scoring, env=environment(scratch))
        return json.loads(output.splitlines()[-1])

    tools = {
        "pulpie": [PULPIE],
        "pulpie, no recipes": ["env", "PULPIE_NO_RECIPES=1", PULPIE],
        "Defuddle": peers.defuddle(),
        "trafilatura": trafilatura(),
    }
    header("Tool", *DOCS_MEASURES, "cases", "WCXB F1")
    for name, command in tools.items():
        docs, cases = score(command, "docs", "docsites"), score(command, "cases", "cases")
        wcxb = NOT_ON_WCXB.get(name) or score(command, "pages", "wcxb")["f1"]
        row(name, *(float(docs[each]) for each in DOCS_MEASURES), float(cases["passed"]), wcxb)


def speed(scratch: Path, data: Path) -> None:
    sets = [
        sorted(map(str, folder_of(data, "wcxb").glob("html/*.html")))[::WCXB_STRIDE],
        sorted(map(str, folder_of(data, "docsites").rglob("*.html"))),
    ]

    def per_page(command: Command, files: list[str]) -> float:
        many = measure(scratch, *command, *files, may_end_with=SOME_FAILED)
        one = measure(scratch, *command, files[0])
        return 1000 * (many.cpu_seconds - one.cpu_seconds) / (len(files) - 1)

    timed = {
        "pulpie": [PULPIE, "get", "--jobs=1"],
        "pulpie, with metadata": [PULPIE, "get", "--jobs=1", "--json"],
        "pulpie, with metadata, on every core": [PULPIE, "get", "--json"],
        "trafilatura": [*trafilatura(), "get"],
        "trafilatura, with metadata": [*trafilatura(), "get", "--metadata"],
    }
    rounds_by_set = [
        [{name: per_page(command, files) for name, command in timed.items()} for _ in range(ROUNDS)]
        for files in sets
    ]
    header("CPU ms a page (share of trafilatura's)", "WCXB", "docs")
    for name in timed:
        row(name, *(cost_and_share(name, rounds) for rounds in rounds_by_set))
    start_up(scratch, Path(sets[0][0]))


def cost_and_share(name: str, rounds: list[dict[str, float]]) -> str:
    """A share is taken within its round, since a shared machine's speed drifts."""
    share = median(each[name] / each["trafilatura"] for each in rounds)
    return f"{median(each[name] for each in rounds):.1f} ({share:.2f})"


def start_up(scratch: Path, page: Path) -> None:
    with serving(lambda _: page.read_bytes(), 0) as origin:
        commands = {
            "trafilatura --version": [peers.trafilatura(), "--version"],
            "pulpie get FILE": [PULPIE, "get", str(page)],
            "pulpie get URL": [PULPIE, "get", "--no-cache", origin],
        }
        _warm_up, *rounds = (
            [measure(scratch, *command).seconds for command in commands.values()]
            for _ in range(STARTS + 1)
        )
    seconds = [median(column) for column in zip(*rounds, strict=True)]
    header("A new process", "Seconds", "Ratio")
    for name, each in zip(commands, seconds, strict=True):
        row(name, each, f"{each / seconds[0]:.2f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "speed":
            quality(Path(scratch), arguments.data, arguments.scorer)
        if arguments.only != "quality":
            speed(Path(scratch), arguments.data)


if __name__ == "__main__":
    main()
