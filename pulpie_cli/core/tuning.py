"""Tune pulpie's own processes for speed. The process of a Python caller is left as it is."""

import gc

# The builtin engine's matrices are small: threads would only cost time to start and to spin.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Without these, glibc returns each page's memory and asks for it again, in 6% of the run time.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "200000000", "MALLOC_MMAP_THRESHOLD_": "32000000"}
WORKER_ENVIRONMENT = _ONE_THREAD | _KEEP_FREED_MEMORY

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_MAX_MMAP_THRESHOLD_BYTES = 32_000_000  # Just below glibc's limit.


def collect_garbage_rarely() -> None:
    """Raise the collector's threshold, since imports and pages make many objects and few cycles."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def keep_freed_memory() -> None:
    """Have glibc reuse freed memory, in a process that has started without `WORKER_ENVIRONMENT`.

    Freeing a large block raises its thresholds to suit blocks of that size, as mallopt(3) says.
    The block is never written to, so it takes no memory.
    """
    bytes(_MAX_MMAP_THRESHOLD_BYTES)
