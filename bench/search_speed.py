"""Time indexing and searching at 20,000 pages.

    python bench/search_speed.py LIBRARY QUERIES [--pages N] [--keep FOLDER] [--baseline CHECKOUT]

LIBRARY is a folder of saved pages, which is copied over and over to make up the number. QUERIES
has one JSON object a line, with the key `query`. Memory is measured on Linux and macOS only.
With --baseline, the smaller folder is also indexed by the code in another checkout.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles

from reporting import parser_for

from pulpie_cli.search.index import store
from pulpie_cli.search.index.reader import IndexReader
from pulpie_cli.search.keywords import search_keywords
from pulpie_cli.search.query import parse_query

SMALL_LIBRARY_PAGES = 20
PROCESS_QUERIES = 30
MIN_FILE_AGE_SECONDS = 2.5  # the index does not trust the timestamp of a younger file


def make_folder(library: Path, folder: Path, pages: int) -> None:
    """Fill `folder` with copies of the library's pages.

    Pages are taken evenly from the library, so that every folder has the same mix.
    """
    if folder.exists():
        return
    originals = sorted(library.rglob("*.md"))
    originals = originals[:: max(1, len(originals) // pages)]
    copies = ((str(copy), original) for copy in count() for original in originals)
    for copy, original in islice(copies, pages):
        path = folder / copy / original.relative_to(library)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, path)
    time.sleep(MIN_FILE_AGE_SECONDS)


def run_grep(folder: Path, query: str, checkout: Path | None = None) -> tuple[float, float, float]:
    """Run one `pulpie grep`, and return its wall seconds, CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "pulpie_cli", "grep", "-d", str(folder), "--", query]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=checkout, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"Failed: {command}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def time_indexing(folder: Path) -> None:
    sizes = [path.stat().st_size for path in folder.rglob("*.md")]
    is_new = not store.index_file(folder).exists()
    _, seconds, megabytes = run_grep(folder, "index")
    if is_new:
        print(
            f"Indexing {len(sizes):,} pages, {sum(sizes) / 1e6:.0f} MB: {seconds:.1f} CPU s, "
            f"{seconds / sum(sizes) * 1e6:.2f} s a MB, {megabytes:.0f} MB of memory, "
            f"index of {store.index_file(folder).stat().st_size / 1e6:.0f} MB"
        )


def compare_indexing(folder: Path, baseline: Path) -> None:
    seconds = []
    for checkout in (baseline, None):
        store.delete_database(store.index_file(folder))
        seconds.append(run_grep(folder, "index", checkout)[1])
    print(f"Indexing takes {seconds[1] / seconds[0]:.2f} of the baseline's CPU time (target: 0.5)")


def time_queries(folder: Path, queries: list[str]) -> None:
    """Time each query from its text to its ranked passages, without the freshness check."""
    times = []
    for query in queries * 2:
        started = time.process_time()
        with closing(store.connect(store.index_file(folder))) as connection:
            search_keywords([IndexReader(folder, connection, None)], parse_query(query), 8)
        times.append(1000 * (time.process_time() - started))
    warm = times[len(queries) :]
    print(
        f"Warm query in-process: median {median(warm):.0f} ms, "
        f"95th percentile {quantiles(warm, n=20)[-1]:.0f} ms, slowest {max(warm):.0f} ms "
        "(target: 50)"
    )


def time_processes(small: Path, large: Path, queries: list[str]) -> None:
    sample = queries[:: max(1, len(queries) // PROCESS_QUERIES)]
    runs = [(run_grep(small, query), run_grep(large, query)) for query in sample]
    for column, clock in enumerate(["wall", "CPU"]):
        small_ms, large_ms = (1000 * median(pair[side][column] for pair in runs) for side in (0, 1))
        ratio = large_ms / small_ms
        print(f"Process, {clock}: {large_ms:.0f} ms against {small_ms:.0f}, ratio {ratio:.2f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, help="work here, and reuse its folders and indexes")
    parser.add_argument("--baseline", type=Path, help="a checkout of an earlier version")
    args = parser.parse_args()
    queries = [json.loads(line)["query"] for line in args.queries.read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.keep or Path(temporary)).resolve()
        os.environ["PULPIE_HOME"] = str(work / "home")
        # An installed package has its bytecode.
        os.environ["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folders = {
            pages: work / str(pages)
            for pages in (SMALL_LIBRARY_PAGES, args.pages // 10, args.pages)
        }
        for pages, folder in folders.items():
            make_folder(args.library, folder, pages)
            time_indexing(folder)
        if args.baseline:
            compare_indexing(folders[args.pages // 10], args.baseline)
        time_queries(folders[args.pages], queries)
        time_processes(folders[SMALL_LIBRARY_PAGES], folders[args.pages], queries)


if __name__ == "__main__":
    main()
