"""Compare the quality and speed of extraction with other tools.

    python bench/extraction.py DATA [--only quality|speed]

DATA holds wcxb, docsites and cases, as folders or as .tar.xz archives. The peers are installed
under data/peers, with pip and npm. Needs a POSIX system.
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
from sites import serve_site

PULPIE = Path(sys.executable).with_name("pulpie")
PARTIAL_FAILURE_STATUS = 2  # A few pages are empty.
DOCS_MEASURES = ("code", "language", "tables", "headings", "links", "clean")
WCXB_SKIP_REASONS = {
    # The shipped model was trained on these pages, so only cross-validation can score it.
    "pulpie": "see training",
    "pulpie, no recipes": "see training",
    "Defuddle": "too slow",
}
WCXB_STRIDE = 4  # every fourth page is enough to time
ROUNDS = 5
STARTUP_RUNS = 21

Command = Sequence[object]


def trafilatura() -> Command:
    """Return a command that runs trafilatura with the interface of `pulpie get --json`."""
    return peers.trafilatura("python"), BENCH / "trafilatura_get.py"


def dataset_folder(data: Path, name: str) -> Path:
    """Return a data set's folder, unpacking its archive on first use."""
    if (data / name).is_dir():
        return data / name
    if not (WORK / name).is_dir():
        with tarfile.open(data / f"{name}.tar.xz") as archive:
            archive.extractall(WORK, filter="data")
    return WORK / name


def measure_quality(scratch: Path, data: Path) -> None:
    """Print each tool's scores on the docs set, the cases and WCXB."""

    def score(command: Command, suite: str, name: str) -> dict[str, float]:
        scoring = [sys.executable, BENCH / "score.py", suite, dataset_folder(data, name)]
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
        wcxb = WCXB_SKIP_REASONS.get(name) or score(command, "pages", "wcxb")["f1"]
        row(name, *(float(docs[key]) for key in DOCS_MEASURES), float(cases["passed"]), wcxb)


def measure_speed(scratch: Path, data: Path) -> None:
    """Print each tool's CPU time a page, then its start-up time."""
    sets = [
        sorted(map(str, dataset_folder(data, "wcxb").glob("html/*.html")))[::WCXB_STRIDE],
        sorted(map(str, dataset_folder(data, "docsites").rglob("*.html"))),
    ]

    def cpu_ms_per_page(command: Command, files: list[str]) -> float:
        many = measure(scratch, *command, *files, allowed_status=PARTIAL_FAILURE_STATUS)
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
        [
            {name: cpu_ms_per_page(command, files) for name, command in timed.items()}
            for _ in range(ROUNDS)
        ]
        for files in sets
    ]
    header("CPU ms a page (share of trafilatura's)", "WCXB", "docs")
    for name in timed:
        row(name, *(format_cost(name, rounds) for rounds in rounds_by_set))
    measure_startup(scratch, Path(sets[0][0]))


def format_cost(name: str, rounds: list[dict[str, float]]) -> str:
    """Format a tool's median cost, and its share of trafilatura's.

    Each share is taken within its round, since a shared machine's speed drifts.
    """
    share = median(costs[name] / costs["trafilatura"] for costs in rounds)
    return f"{median(costs[name] for costs in rounds):.1f} ({share:.2f})"


def measure_startup(scratch: Path, page: Path) -> None:
    with serve_site(lambda _: page.read_bytes(), 0) as origin:
        commands = {
            "trafilatura --version": [peers.trafilatura(), "--version"],
            "pulpie get FILE": [PULPIE, "get", str(page)],
            "pulpie get URL": [PULPIE, "get", "--no-cache", origin],
        }
        _warm_up, *rounds = (
            [measure(scratch, *command).seconds for command in commands.values()]
            for _ in range(STARTUP_RUNS + 1)
        )
    seconds = [median(column) for column in zip(*rounds, strict=True)]
    header("A new process", "Seconds", "Ratio")
    for name, elapsed in zip(commands, seconds, strict=True):
        row(name, elapsed, f"{elapsed / seconds[0]:.2f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "speed":
            measure_quality(Path(scratch), arguments.data)
        if arguments.only != "quality":
            measure_speed(Path(scratch), arguments.data)


if __name__ == "__main__":
    main()
