"""How a process of pulpie's own is set up for speed. A caller's process is left as it is."""

import gc

# The builtin engine's matrices are small: threads would only cost time to start and to spin.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Or glibc gives each page's memory back to the system and asks for it again: 6% of the time.
_KEPT_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "200000000", "MALLOC_MMAP_THRESHOLD_": "32000000"}
WORKER_ENVIRONMENT = _ONE_THREAD | _KEPT_MEMORY

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_rarely() -> None:
    """Imports and pages make many objects and few cycles."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
