"""Choose the encoder's device and floating-point type."""

import os

import torch
from pulpie import model_utils

from pulpie_cli.extract.encoder.options import Dtype

# A narrower model is too fast for bfloat16 to be worth its loss of precision.
_MIN_BFLOAT16_WIDTH = 256
_MAX_CACHED_KERNELS = 64  # Enough for the shapes of one batch.


def best_device() -> torch.device:
    """Return CUDA if it is available, or else MPS, or else the CPU."""
    return torch.device(model_utils.default_device())


def best_dtype(device: torch.device, width: int) -> Dtype:
    """Return bfloat16 only if the hardware supports it: emulated, it is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and _cpu_has("avx512_bf16")
    return "bfloat16" if is_native and width >= _MIN_BFLOAT16_WIDTH else "float32"


def _cpu_has(feature: str) -> bool:
    """Return whether the CPU has these instructions, and torch has kernels that use them."""
    if not torch.backends.mkldnn.is_available():
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get(feature))
    return bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())  # Older versions of torch.


def limit_kernel_caches() -> None:
    """Limit torch's cache of CPU kernels. Call this before the first matrix multiplication.

    torch keeps a kernel for each shape of matrix, and each length of chunk makes new shapes. The
    default of 1,024 kernels takes over a gigabyte.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(_MAX_CACHED_KERNELS))


def is_out_of_memory(error: Exception) -> bool:
    """Return whether memory ran out. MPS and the CPU report that as a plain RuntimeError."""
    messages = (
        "out of memory",
        "can't allocate memory",
        "not enough memory",
        "invalid buffer size",
    )
    return isinstance(error, MemoryError) or any(each in str(error).lower() for each in messages)
