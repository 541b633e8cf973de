"""Bulk conversion: its use of cores, its pace beside trafilatura's, and its memory.

python bench/bulk_speed.py peer FOLDER     a folder of HTML files; needs Linux's taskset
python bench/bulk_speed.py scale [PAGES]   generated pages in a WARC file
"""

import io
from pathlib import Path

import peers
from generated_site import address, generated
from measuring import PULPIE, measure
from reporting import header, row, run_one_of
from warcio.warcwriter import WARCWriter


def peer(scratch: Path, folder: Path) -> None:
    pages = sum(1 for _ in folder.iterdir())
    ours = (*PULPIE, "get", folder, "--json", "-o", scratch / "out.jsonl")
    theirs = (peers.trafilatura(), "--input-dir", folder, "-o", scratch / "out")
    theirs += ("--markdown", "--links", "--with-metadata", "--parallel", 2)
    commands = {
        "pulpie, one core": ("taskset", "-c", "0", *ours),
        "pulpie, two cores": ("taskset", "-c", "0,1", *ours),
        "trafilatura, two cores": ("taskset", "-c", "0,1", *theirs),
    }
    header(f"{pages:,} pages", "Pages a second", "CPU ms a page")
    seconds = []
    for name, command in commands.items():
        cost = measure(scratch, *command)
        seconds.append(cost.seconds)
        row(name, f"{pages / cost.seconds:.1f}", f"{1000 * cost.cpu_seconds / pages:.1f}")
    one, two, other = seconds
    print(f"\nTwo cores give {one / two:.2f} times one (target: 1.7)")
    print(f"pulpie is {other / two:.2f} times as fast as trafilatura (target: 3)")


def write_archive(path: Path, count: int) -> None:
    page = generated(count)
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number in range(count):
            body = page(address(number)) or b""
            record = writer.create_warc_record(
                f"https://example.com{address(number)}",
                "resource",
                io.BytesIO(body),
                len(body),
                warc_content_type="text/html",
            )
            writer.write_record(record)


def scale(scratch: Path, pages: int = 10_000) -> None:
    header("Command", "Pages", "CPU ms a page", "MB in all processes")
    for count in (pages // 10, pages):
        write_archive(archive := scratch / f"{count}.warc.gz", count)
        commands = {
            "get": ("--json", "--skip-duplicates", "-o", scratch / "out.jsonl"),
            "save": ("-d", scratch / str(count)),
        }
        for name, options in commands.items():
            cost = measure(scratch, *PULPIE, name, archive, *options, watches_memory=True)
            row(name, f"{count:,}", f"{1000 * cost.cpu_seconds / count:.1f}", round(cost.megabytes))


if __name__ == "__main__":
    run_one_of(__doc__, peer, scale)
