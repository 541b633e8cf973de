"""Kill a sync at random moments, and run many writers at once, on a small site over loopback.

    python bench/faults.py [--kills 200] [--writers 8] [--races 6] [--seed 0]

After a kill no file may be incomplete or lost, and the next sync must give the same folder as an
uninterrupted one. Any fault is printed, and the exit status is then 1.
"""

import argparse
import itertools
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measuring import PULPIE, environment
from sites import serve_site

from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import read_manifest

# Between the two versions, pages are added, changed, relinked and removed.
VERSIONS = (
    ("a", "b", "c", "api/d", "api/e", "old/f", "g"),
    ("a", "b", "api/d", "api/e", "g", "h", "new/i", "new/j"),
)
CHANGED_PAGES = ("a", "api/d", "style")
PROJECT = """\
sources:
  - {{name: docs, url: "{origin}/docs/", directory: out/docs}}
  - {{name: style, url: "{origin}/docs/style", directory: out, single_page: true}}
"""
# A kill follows a random request or line of output by up to this, so that it falls among the
# writes and not in Python's start-up.
JITTER_SECONDS = 0.004
HANG_SECONDS = 120

Snapshot = dict[str, bytes]


class ChangingSite:
    """A site with two versions, which signals each request that it gets."""

    def __init__(self) -> None:
        self.version = 0
        self.events = threading.Semaphore(0)

    def page(self, path: str) -> bytes | None:
        self.events.release()
        name, names = path.removeprefix("/docs/"), VERSIONS[self.version]
        if name not in ("", "style", *names):
            return None
        words = f"This is version {self.version * (name in CHANGED_PAGES)} of the page on {name}."
        links = "".join(
            f'<p>{words} It says more, with examples, in <a href="/docs/{target}">{target}</a>.</p>'
            for target in names
        )
        return f"<title>On {name}</title><main><h1>On {name}</h1>{links}</main>".encode()


def start_pulpie(project: Path, *arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*PULPIE, *arguments],
        cwd=project,
        env=environment(project),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def count_lines(process: subprocess.Popen[bytes], events: threading.Semaphore) -> None:
    for _ in process.stdout or ():
        events.release()


def process_failures(*processes: subprocess.Popen[bytes]) -> Iterator[str]:
    """Wait for the processes, and describe each one that failed."""
    for process in processes:
        _, stderr = process.communicate(timeout=HANG_SECONDS)
        if process.returncode or b"Traceback" in stderr:
            yield f"{process.args!r} ended with {process.returncode}: {stderr.decode()}"


def take_snapshot(project: Path) -> Snapshot:
    """Return the bytes of each synced file, without the times, which no two runs share."""
    out = project / "out"
    return {
        path.relative_to(out).as_posix(): re.sub(rb"fetched: .*\n", b"", path.read_bytes())
        for path in out.rglob("*")
        if path.is_file()
    }


def differences(actual: Snapshot, clean: Snapshot) -> Iterator[str]:
    for name in sorted(actual.keys() | clean.keys()):
        if actual.get(name) != clean.get(name):
            yield f"{name} differs from a clean run"


class FaultTrials:
    """Runs the kills and the races.

    Each starts with no folder or with the first version's, and syncs the second version.
    """

    def __init__(self, scratch: Path, site: ChangingSite, origin: str, seed: int) -> None:
        self._site, self._origin, self._random = site, origin, random.Random(seed)
        self._project, self._empty, self._first = (scratch / name for name in ("p", "0", "1"))
        self._empty.mkdir()
        (self._empty / "pulpie.yaml").write_text(PROJECT.format(origin=origin))
        self._run_clean_sync(self._empty)
        shutil.copytree(self._project, self._first)
        site.version = 1
        self._events = {state: self._run_clean_sync(state) for state in (self._first, self._empty)}
        self._clean = take_snapshot(self._project)
        self.outcomes: Counter[str] = Counter()

    def _restore(self, state: Path) -> None:
        shutil.rmtree(self._project, ignore_errors=True)
        shutil.copytree(state, self._project)
        self._site.events = threading.Semaphore(0)

    def _run_clean_sync(self, state: Path) -> int:
        """Sync, and count its requests and lines of output."""
        self._restore(state)
        process = start_pulpie(self._project, "sync", "--json")
        lines, stderr = process.communicate(timeout=HANG_SECONDS)
        if process.returncode:
            sys.exit(stderr.decode())
        requests = sum(1 for _ in iter(lambda: self._site.events.acquire(blocking=False), False))
        return requests + len(lines.splitlines())

    def kill(self) -> Iterator[str]:
        """Kill one sync, run another, and yield each fault found."""
        state = self._random.choice([self._empty, self._first])
        self._restore(state)
        before, events = take_snapshot(state), self._site.events
        with start_pulpie(self._project, "sync", "--json") as process:
            reader = threading.Thread(target=count_lines, args=(process, events))
            reader.start()
            for _ in range(self._random.randint(1, self._events[state])):
                if not events.acquire(timeout=HANG_SECONDS):
                    yield "the sync hung"
                    break
            time.sleep(self._random.uniform(0, JITTER_SECONDS))
            process.kill()
            reader.join()
        after = take_snapshot(self._project)
        self.outcomes[
            "before" if after == before else "after" if after == self._clean else "during"
        ] += 1
        yield from (f"{name} was lost" for name in (before.keys() & self._clean) - after.keys())
        yield from self._incomplete_files(after)
        yield from process_failures(start_pulpie(self._project, "sync"))
        yield from differences(take_snapshot(self._project), self._clean)

    def _incomplete_files(self, names: Snapshot) -> Iterator[str]:
        out = Folder(self._project / "out")
        for file in (out.read(name) for name in names if name.endswith(".md")):
            if file and (file.is_edited or not file.is_ours):
                yield f"{file.path} is incomplete"
        if (manifest := read_manifest(Folder(out.path / "docs"))) and not manifest.url:
            yield "the manifest is incomplete"

    def race(self, writers: int) -> Iterator[str]:
        """Run several writers on one folder at once, and yield each fault found."""
        self._restore(self._random.choice([self._empty, self._first]))
        commands = [
            ("sync",),
            ("crawl", f"{self._origin}/docs/", "-d", "out/docs", "--prune"),
            ("sync", "--no-cache"),
            ("save", f"{self._origin}/docs/style", "-d", "out"),
        ]
        chosen = itertools.islice(itertools.cycle(commands), writers)
        yield from process_failures(*(start_pulpie(self._project, *command) for command in chosen))
        yield from differences(take_snapshot(self._project), self._clean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"kills": 200, "writers": 8, "races": 6, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments, site, started = parser.parse_args(), ChangingSite(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, serve_site(site.page, 0) as origin:
        trials = FaultTrials(Path(scratch), site, origin, arguments.seed)
        faults = [f"kill {n}: {fault}" for n in range(arguments.kills) for fault in trials.kill()]
        faults += [
            f"race {n}: {fault}"
            for n in range(arguments.races)
            for fault in trials.race(arguments.writers)
        ]
    when = ", ".join(f"{trials.outcomes[word]} {word}" for word in ("before", "during", "after"))
    print(*faults, f"{arguments.kills} kills: {when} the writes", sep="\n")
    print(f"{arguments.races} races of {arguments.writers} writers")
    print(f"{len(faults)} faults in {time.monotonic() - started:.0f} s")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
