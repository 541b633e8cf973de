"""Read PDF files, and rebuild their headings, paragraphs, lists, code and tables.

They are read in a child process: PDFium inflates whatever a file tells it to, aborts when memory
runs out, and is not thread-safe.
"""

import atexit
from contextlib import closing
from functools import partial

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import TooLarge, Unreadable, require_extra
from pulpie_cli.core.pool import LimitExceeded, ProcessPool, WorkerDied
from pulpie_cli.core.worker import ResourceLimits
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.web.options import BYTES_PER_MB

_OVERHEAD_MB = 200  # For the libraries, and one page as an image.
# Pages of repeated text, the slowest to read for their size, take about a third of this.
_MIN_SECONDS, _SECONDS_PER_MB = 5, 150
_OCR_TIME_FACTOR = 10  # Its pages are drawn here; Tesseract's own time is not counted.

_WORKERS = ProcessPool()
atexit.register(_WORKERS.close)


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    name = name_of(resource)
    require_extra("office", "psutil", f"{name} is PDF, which")  # It measures the child's memory.
    require_extra("office", "bidi", f"{name} is PDF, which")
    task, limits = partial(_read, resource, options), _limits_for(resource, options)
    try:
        if not options.ocr:
            return _WORKERS.run(task, name, limits)
        # Tesseract and its languages are found through the environment as it is now.
        with closing(ProcessPool(1)) as fresh:
            return fresh.run(task, name, limits)
    except LimitExceeded as error:
        raise TooLarge(
            f"{name} takes more than {limits.memory / BYTES_PER_MB:.0f} MB"
            f" or {limits.cpu_seconds:.0f} s to read.",
            remedy="Split it, or allow more of both with --max-archive-mb.",
        ) from error
    except WorkerDied as error:
        raise Unreadable(
            f"{name} crashed the PDF reader: it is damaged, or memory ran out.",
            remedy="Export it again, or check for free memory.",
        ) from error


def _limits_for(resource: Resource, options: ExtractOptions) -> ResourceLimits:
    seconds = _MIN_SECONDS + _SECONDS_PER_MB * len(resource.body) / BYTES_PER_MB
    seconds *= max(options.max_archive_mb / ExtractOptions().max_archive_mb, 1)
    seconds *= _OCR_TIME_FACTOR if options.ocr else 1
    return ResourceLimits(
        (options.max_archive_mb + _OVERHEAD_MB) * BYTES_PER_MB, cpu_seconds=seconds
    )


def _read(resource: Resource, options: ExtractOptions) -> Document:
    from pulpie_cli.readers.pdf.convert import convert_pdf  # Only the child loads PDFium.

    return convert_pdf(resource, options)
