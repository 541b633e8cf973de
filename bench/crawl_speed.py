"""Measure the crawler against its speed targets, over loopback.

    python bench/crawl_speed.py peer HTML     pages a second, compared with pulldown
    python bench/crawl_speed.py resync HTML   CPU time of an unchanged sync
    python bench/crawl_speed.py index HTML    what indexing adds, and the first search's CPU time
    python bench/crawl_speed.py scale [PAGES] time and memory on a generated site

HTML is the html folder of Debian's python3.11-doc. Needs a POSIX system.
"""

from pathlib import Path

import peers
from measuring import PULPIE, measure
from reporting import run_subcommand
from sites import PageSource, generate_site, serve_site

PAGES = 200
LATENCY_SECONDS = 0.02
CONNECTIONS = 4
QUERY = "How do I read a file line by line?"


def load_site(folder: Path) -> PageSource:
    files = {f"/{file.relative_to(folder)}": file.read_bytes() for file in folder.rglob("*.html")}
    return lambda path: files.get(f"{path}index.html" if path.endswith("/") else path)


def count_pages(folder: Path) -> int:
    return sum(file.name != "index.md" for file in folder.rglob("*.md"))


def peer(scratch: Path, html: Path) -> None:
    """Compare pages a second with pulldown's."""
    rates = []
    with serve_site(load_site(html), LATENCY_SECONDS) as origin:
        common = ("crawl", f"{origin}/library/", "--max-pages", PAGES)
        commands = {
            "pulpie": (*PULPIE, *common, "--connections", CONNECTIONS, "-d"),
            "pulldown": (
                peers.pulldown(),
                *common,
                "--concurrency",
                CONNECTIONS,
                "--allow-private",
                "--output-dir",
            ),
        }
        for name, command in commands.items():
            cost = measure(scratch, *command, scratch / name)
            rates.append(count_pages(scratch / name) / cost.seconds)
            print(
                f"{name:9} {count_pages(scratch / name)} pages in {cost.seconds:.1f} s, "
                f"{cost.cpu_seconds:.1f} s of CPU: {rates[-1]:.1f} pages a second"
            )
    print(f"pulpie is {rates[0] / rates[1]:.1f} times as fast (target: 8)")


def resync(scratch: Path, html: Path) -> None:
    """Compare the CPU time of an unchanged sync with that of the first sync."""
    file = scratch / "pulpie.yaml"
    with serve_site(load_site(html), LATENCY_SECONDS) as origin:
        source = f"name: python, url: '{origin}/library/', directory: out, max_pages: {PAGES}"
        file.write_text(f"sources: [{{{source}}}]\n")
        first = measure(scratch, *PULPIE, "sync", "-f", file)
        second = measure(scratch, *PULPIE, "sync", "-f", file, keep_cache=True)
    print(
        f"{count_pages(scratch / 'out')} pages: {first.cpu_seconds:.2f} s of CPU, then "
        f"{second.cpu_seconds:.2f} s: {second.cpu_seconds / first.cpu_seconds:.2f} (target: 0.25)"
    )


def index(scratch: Path, html: Path) -> None:
    """Compare a crawl and its first search with the same two under `--no-index`."""
    costs = []
    with serve_site(load_site(html), LATENCY_SECONDS) as origin:
        command = (*PULPIE, "crawl", f"{origin}/library/", "--max-pages", PAGES)
        for name, flags in (("indexed", ()), ("--no-index", ("--no-index",))):
            folder = scratch / str(len(costs))
            crawl = measure(scratch, *command, "--connections", CONNECTIONS, *flags, "-d", folder)
            search = measure(scratch, *PULPIE, "grep", QUERY, "-d", folder, keep_cache=True)
            costs.append(crawl)
            print(
                f"{name:10} crawl {crawl.seconds:.1f} s, {crawl.cpu_seconds:.1f} s of CPU; first "
                f"search {search.cpu_seconds / crawl.cpu_seconds:.2f} of that (target: 0.1)"
            )
    indexed, plain = costs
    print(
        f"Indexing makes a crawl take {indexed.seconds / plain.seconds:.2f} times as long, and "
        f"{indexed.cpu_seconds / plain.cpu_seconds:.2f} times the CPU time"
    )


def scale(scratch: Path, pages: int = 50_000) -> None:
    """Compare the cost of a site with that of one a tenth of its size."""
    cpu_ms = []
    for count in (pages // 10, pages):
        folder = scratch / str(count)
        with serve_site(generate_site(count), 0) as origin:
            command = (*PULPIE, "crawl", f"{origin}/docs/", "--max-pages", 0, "-d", folder)
            cost = measure(scratch, *command, track_memory=True)
        cpu_ms.append(1000 * cost.cpu_seconds / count)
        print(
            f"{count_pages(folder):,} pages in {cost.seconds:.0f} s: {cpu_ms[-1]:.2f} ms "
            f"of CPU a page, {cost.megabytes:.0f} MB in all processes (target: 500)"
        )
    print(f"Ten times the pages cost {10 * cpu_ms[1] / cpu_ms[0]:.1f} times the CPU time")


if __name__ == "__main__":
    run_subcommand(__doc__, peer, resync, index, scale)
