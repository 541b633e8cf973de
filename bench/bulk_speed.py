"""Measure bulk conversion: use of cores, speed compared with trafilatura, and memory.

python bench/bulk_speed.py peer FOLDER     a folder of HTML files; needs Linux's taskset
python bench/bulk_speed.py serial FOLDER   the same in one process each, by CPU time
python bench/bulk_speed.py scale [PAGES]   generated pages in a WARC file
"""

import io
from pathlib import Path
from statistics import median

import peers
from measuring import PULPIE, measure
from reporting import header, row, run_subcommand
from sites import generate_site, page_path
from warcio.warcwriter import WARCWriter


def peer(scratch: Path, folder: Path) -> None:
    """Compare pulpie on one core and on two with trafilatura on two."""
    pages = sum(1 for _ in folder.iterdir())
    pulpie = (*PULPIE, "get", folder, "--json", "-o", scratch / "out.jsonl")
    trafilatura = (peers.trafilatura(), "--input-dir", folder, "-o", scratch / "out")
    trafilatura += ("--markdown", "--links", "--with-metadata", "--parallel", 2)
    commands = {
        "pulpie, one core": ("taskset", "-c", "0", *pulpie),
        "pulpie, two cores": ("taskset", "-c", "0,1", *pulpie),
        "trafilatura, two cores": ("taskset", "-c", "0,1", *trafilatura),
    }
    header(f"{pages:,} pages", "Pages a second", "CPU ms a page")
    seconds = []
    for name, command in commands.items():
        cost = measure(scratch, *command)
        seconds.append(cost.seconds)
        row(name, f"{pages / cost.seconds:.1f}", f"{1000 * cost.cpu_seconds / pages:.1f}")
    one_core, two_cores, peer_seconds = seconds
    print(f"\nTwo cores give {one_core / two_cores:.2f} times one (target: 1.7)")
    print(f"pulpie is {peer_seconds / two_cores:.2f} times as fast as trafilatura (target: 3)")


def serial(scratch: Path, folder: Path, rounds: int = 3) -> None:
    """Compare the whole process of `get --json --jobs 1` with trafilatura's Markdown.

    The two take turns, so that a busy machine slows both alike.
    """
    files = sorted(folder.iterdir())
    pulpie = (*PULPIE, "get", folder, "--json", "--jobs", 1)
    trafilatura = (peers.trafilatura("python"), peers.BENCH / "trafilatura_get.py", "get", *files)
    header(f"{len(files):,} pages, CPU ms a page", "pulpie", "trafilatura", "Ratio")
    ratios = []
    for number in range(1, rounds + 1):
        ours, theirs = (
            1000 * measure(scratch, *command).cpu_seconds / len(files)
            for command in (pulpie, trafilatura)
        )
        ratios.append(theirs / ours)
        row(f"Round {number}", f"{ours:.1f}", f"{theirs:.1f}", f"{ratios[-1]:.2f}")
    print(f"\npulpie is {median(ratios):.2f} times as fast as trafilatura (target: 2.2)")


def write_archive(path: Path, count: int) -> None:
    """Write `count` generated pages as a WARC file."""
    page = generate_site(count)
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number in range(count):
            body = page(page_path(number)) or b""
            record = writer.create_warc_record(
                f"https://example.com{page_path(number)}",
                "resource",
                io.BytesIO(body),
                len(body),
                warc_content_type="text/html",
            )
            writer.write_record(record)


def scale(scratch: Path, pages: int = 10_000) -> None:
    """Compare the cost of a WARC file with that of one a tenth of its size."""
    header("Command", "Pages", "CPU ms a page", "MB in all processes")
    for count in (pages // 10, pages):
        write_archive(archive := scratch / f"{count}.warc.gz", count)
        commands = {
            "get": ("--json", "--skip-duplicates", "-o", scratch / "out.jsonl"),
            "save": ("-d", scratch / str(count)),
        }
        for name, options in commands.items():
            cost = measure(scratch, *PULPIE, name, archive, *options, track_memory=True)
            row(name, f"{count:,}", f"{1000 * cost.cpu_seconds / count:.1f}", round(cost.megabytes))


if __name__ == "__main__":
    run_subcommand(__doc__, peer, serial, scale)
