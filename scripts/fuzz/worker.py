"""Run atheris in one process, recording each exception or hang without stopping."""

import logging
import os
import signal
import sys
import time
import traceback
from pathlib import Path
from random import Random

import atheris

_MAX_INPUT_BYTES = 100_000
_HANG_CPU_SECONDS = 10  # Instrumented code is about ten times as slow.
_NATIVE_HANG_SECONDS = 120
_MAX_MEMORY_MB = 3000
_NETWORK_EVENTS = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
_NEW_OPTIONS_RATE = 0.2
_RAW_MUTATION_RATE = 0.3

# Left open, since most of pulpie is imported on first use.
atheris.instrument_imports(include=["pulpie_cli"], enable_loader_override=False).__enter__()

from scripts.fuzz.harness import HEADER_BYTES, ROOT, FuzzProgress, load_target  # noqa: E402


class Hang(BaseException):
    """Raised when an input takes too long. It is no Exception, so that nothing swallows it."""


class FuzzWorker:
    """Fuzzes one target for a given CPU time, saving its findings in a folder."""

    def __init__(self, name: str, seconds: float, folder: Path) -> None:
        self._target, self._seconds, self._folder = load_target(name), seconds, folder
        self._runs, self._started, self._reported = 0, 0.0, 0.0

    def start(self) -> None:
        corpus = self._folder / "corpus"
        corpus.mkdir(exist_ok=True)
        for number, seed in enumerate(self._target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
            # Run it now, so that the clock starts after the slow, instrumented imports.
            self._run_guarded(seed)
        flags = [
            f"-max_len={_MAX_INPUT_BYTES}",
            f"-timeout={_NATIVE_HANG_SECONDS}",
            f"-report_slow_units={_NATIVE_HANG_SECONDS}",
            f"-rss_limit_mb={_MAX_MEMORY_MB}",
            f"-artifact_prefix={self._folder / 'findings'}{os.sep}",
        ]
        atheris.Setup([sys.argv[0], *flags, str(corpus)], self._run, custom_mutator=self._mutate)
        signal.signal(signal.SIGPROF, _raise_hang)
        self._started = time.process_time()
        atheris.Fuzz()

    def _run(self, data: bytes) -> None:
        signal.setitimer(signal.ITIMER_PROF, _HANG_CPU_SECONDS)
        self._run_guarded(data)
        self._runs += 1
        cpu_seconds = time.process_time() - self._started
        if cpu_seconds >= min(self._reported + 1, self._seconds):
            self._reported = cpu_seconds
            FuzzProgress(self._runs, cpu_seconds).write(self._folder)
        if cpu_seconds >= self._seconds:
            os._exit(0)  # libFuzzer can only stop by the wall clock.

    def _run_guarded(self, data: bytes) -> None:
        try:
            self._target.run(data)
        except BaseException as error:  # noqa: BLE001 - a panic in Rust is no Exception
            self._record_finding(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _record_finding(self, data: bytes, error: BaseException) -> None:
        """Save the smallest input for each exception type, project line and case."""
        frames = traceback.extract_tb(error.__traceback__)
        project_frames = [frame for frame in frames if Path(frame.filename).is_relative_to(ROOT)]
        last = [frame for frame in project_frames if frame.filename != __file__][-1]
        case = data[0] % len(self._target.cases)
        kind = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}-case-{case}"
        path = self._folder / "findings" / f"{kind}.input"
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)
            report = "".join(traceback.format_exception(error))
            path.with_suffix(".txt").write_text(report, "utf-8", "backslashreplace")

    def _mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        random = Random(seed)
        data = data.ljust(HEADER_BYTES)
        body = data[HEADER_BYTES:]
        options = random.randrange(256) if random.random() < _NEW_OPTIONS_RATE else data[1]
        if random.random() < _RAW_MUTATION_RATE:
            body = atheris.Mutate(body, len(body) + 64)
        else:
            for _ in range(random.choice((1, 2, 4, 8))):
                body = self._target.case_of(data).mutate(body, random)[:max_size]
        return (bytes([data[0], options]) + body)[:max_size]


def _raise_hang(*_: object) -> None:
    raise Hang


def _forbid_network(event: str, _: object) -> None:
    if event in _NETWORK_EVENTS:
        raise AssertionError(f"{event} was called")


if __name__ == "__main__":
    logging.disable()
    sys.addaudithook(_forbid_network)
    FuzzWorker(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3])).start()
