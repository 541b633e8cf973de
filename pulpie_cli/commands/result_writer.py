"""Write results in a format, to a stream or to a file that appears only when it is complete."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.base import ConvertedPage, Formatter
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.items import Failed, Unconverted
from pulpie_cli.text.strings import strip_controls


class ResultWriter:
    """Passes one whole output to `write`, piece by piece. If every input fails, there is none.

    JSON is the exception: it has a line for each input that gave no page.
    """

    def __init__(
        self, formatter: Formatter, write: Callable[[str], object], *, has_begun: bool = False
    ) -> None:
        self._formatter, self._write, self._has_begun = formatter, write, has_begun
        self._has_failure = False

    def write(self, result: ConvertedPage | Unconverted) -> None:
        formatter = self._formatter
        if not isinstance(result, Unconverted):
            self._write(
                (formatter.separator if self._has_begun else formatter.opening)
                + formatter.format_page(result)
            )
            self._has_begun = True
            return
        self._has_failure |= isinstance(result, Failed)
        if formatter.options.format == "json":
            from pulpie_cli.formats.json import to_json_line

            self._write(to_json_line(result))

    def close(self) -> bool:
        """End the output, and return whether there is one."""
        if self._has_failure and not self._has_begun:
            return False
        self._write(("" if self._has_begun else self._formatter.opening) + self._formatter.closing)
        return True


class PartialFile:
    """A file beside `target` that replaces it at the end. It resumes where the checkpoint does."""

    def __init__(self, target: Path, checkpoint: Checkpoint) -> None:
        self._named, self._can_resume = target, checkpoint.is_persistent
        # A device or a pipe cannot be replaced.
        self._is_direct = target.exists() and not target.is_file()
        self._target = target if self._is_direct else Path(os.path.realpath(target))
        tag = "" if self._can_resume else f"-{os.getpid()}"
        self.path = target if self._is_direct else Path(f"{self._target}.pulpie{tag}.partial")
        with self._translate_errors():
            # Its name is predictable, so a link may have been put there.
            if not self._is_direct and self.path.is_symlink():
                self.path.unlink()
            if not self.path.is_file() or self.path.stat().st_size < checkpoint.output_bytes:
                checkpoint.reset()
            self._file = self.path.open("ab")
            if not self._is_direct:
                self._file.truncate(checkpoint.output_bytes)
        self.size = checkpoint.output_bytes

    def write(self, text: str) -> None:
        with self._translate_errors():
            self.size += self._file.write(strip_controls(text).encode())
            self._file.flush()

    def publish(self) -> None:
        with self._translate_errors():
            self._file.close()
            if not self._is_direct:
                with suppress(OSError):
                    shutil.copymode(self._target, self.path)
                self.path.replace(self._target)

    def close(self, *, is_finished: bool) -> None:
        with suppress(OSError):
            self._file.close()
        if not self._is_direct and (is_finished or not self._can_resume):
            with suppress(OSError):
                self.path.unlink()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BadInput(
                f"Cannot write {self._named}: {error.strerror}.",
                remedy="Give -o a file that you may write, on a disk with room.",
            ) from error
