"""Fuzz one target: `python -m scripts.fuzz TARGET [SECONDS]`. It needs `pip install atheris`.

The seconds are of CPU time. A run continues past a finding, and keeps the smallest input of each
kind in FOLDER/TARGET/findings. `--replay FILE` tries one input again, and needs no atheris.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from scripts.fuzz.harness import TARGETS, FuzzProgress, load_target

# Inputs that libFuzzer keeps when its process dies.
_CRASH_FILES = ("crash-*", "timeout-*", "oom-*")


def main() -> int:
    parser = argparse.ArgumentParser("python -m scripts.fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seconds", nargs="?", type=float, default=600)
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"))
    parser.add_argument("--replay", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if arguments.replay:
        load_target(arguments.target).run(arguments.replay.read_bytes())
        return 0

    folder = arguments.folder / arguments.target
    progress = _fuzz(arguments.target, arguments.seconds, folder)
    findings = [
        path for kind in ("*.input", *_CRASH_FILES) for path in (folder / "findings").glob(kind)
    ]
    print(f"{arguments.target}: {progress.runs:,} runs in {progress.seconds / 60:.1f} CPU minutes")
    print(*sorted(findings) or ["No findings."], sep="\n")
    return 1 if findings else 0


def _fuzz(target: str, seconds: float, folder: Path) -> FuzzProgress:
    """Start a worker again each time that one dies, until the time is spent."""
    (folder / "findings").mkdir(parents=True, exist_ok=True)
    total = FuzzProgress()
    while total.seconds < seconds:
        FuzzProgress().write(folder)
        worker = ["scripts.fuzz.worker", target, str(seconds - total.seconds), str(folder)]
        with (folder / "log").open("a") as log:
            if subprocess.call([sys.executable, "-m", *worker], stdout=log, stderr=log):
                print(f"A worker died. See {log.name}.", file=sys.stderr)
        progress = FuzzProgress.read(folder)
        if not progress.runs:
            sys.exit(f"The fuzzer did not start. See {folder / 'log'}.")
        total = FuzzProgress(total.runs + progress.runs, total.seconds + progress.seconds)
    return total


if __name__ == "__main__":
    sys.exit(main())
