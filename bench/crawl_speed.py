"""The crawler's three speed targets, over loopback.

    python bench/crawl_speed.py peer HTML     pages a second, beside pulldown
    python bench/crawl_speed.py resync HTML   CPU time of an unchanged sync
    python bench/crawl_speed.py scale [PAGES] time and memory on a generated site

HTML is the html folder of Debian's python3.11-doc. Needs a POSIX system.
"""

from pathlib import Path

import peers
from generated_site import generated
from measuring import PULPIE, measure
from reporting import run_one_of
from serving import Pages, serving

PAGES = 200
LATENCY_SECONDS = 0.02
CONNECTIONS = 4


def files_in(folder: Path) -> Pages:
    files = {f"/{file.relative_to(folder)}": file.read_bytes() for file in folder.rglob("*.html")}
    return lambda path: files.get(f"{path}index.html" if path.endswith("/") else path)


def saved(folder: Path) -> int:
    return sum(file.name != "index.md" for file in folder.rglob("*.md"))


def peer(scratch: Path, html: Path) -> None:
    rates = []
    with serving(files_in(html), LATENCY_SECONDS) as origin:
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
            rates.append(saved(scratch / name) / cost.seconds)
            print(
                f"{name:9} {saved(scratch / name)} pages in {cost.seconds:.1f} s, "
                f"{cost.cpu_seconds:.1f} s of CPU: {rates[-1]:.1f} pages a second"
            )
    print(f"pulpie is {rates[0] / rates[1]:.1f} times as fast (target: 5)")


def resync(scratch: Path, html: Path) -> None:
    file = scratch / "pulpie.yaml"
    with serving(files_in(html), LATENCY_SECONDS) as origin:
        source = f"name: python, url: '{origin}/library/', directory: out, max_pages: {PAGES}"
        file.write_text(f"sources: [{{{source}}}]\n")
        first, again = (measure(scratch, *PULPIE, "sync", "-f", file) for _ in range(2))
    print(
        f"{saved(scratch / 'out')} pages: {first.cpu_seconds:.2f} s of CPU, then "
        f"{again.cpu_seconds:.2f} s: {again.cpu_seconds / first.cpu_seconds:.2f} (target: 0.25)"
    )


def scale(scratch: Path, pages: int = 50_000) -> None:
    each = []
    for count in (pages // 10, pages):
        folder = scratch / str(count)
        with serving(generated(count), 0) as origin:
            command = (*PULPIE, "crawl", f"{origin}/docs/", "--max-pages", 0, "-d", folder)
            cost = measure(scratch, *command, watches_memory=True)
        each.append(cost.cpu_seconds / count)
        print(
            f"{saved(folder):,} pages in {cost.seconds:.0f} s: {1000 * each[-1]:.2f} ms of CPU "
            f"a page, {cost.megabytes:.0f} MB in all processes (target: 500)"
        )
    print(f"Ten times the pages cost {10 * each[1] / each[0]:.1f} times the CPU time")


if __name__ == "__main__":
    run_one_of(__doc__, peer, resync, scale)
