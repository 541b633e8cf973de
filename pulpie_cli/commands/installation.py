"""What this installation can do, found without loading or contacting anything."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.core import settings
from pulpie_cli.core.errors import MissingExtra, PulpieError, require_extra
from pulpie_cli.core.programs import find_program
from pulpie_cli.extract.backend.options import log_file
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.extract.engines import wanted_engine
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import FORMATS, Format
from pulpie_cli.version import __version__
from pulpie_cli.web.browser.program import find_chromium
from pulpie_cli.web.options import FetchOptions


class Extra(NamedTuple):
    purpose: str
    modules: tuple[str, ...]
    """Those that show it to be there."""


EXTRAS = {
    "mcp": Extra("pulpie mcp", ("mcp",)),
    "serve": Extra("pulpie serve and --shared", ("mcp", "starlette", "uvicorn")),
    "office": Extra("more formats", tuple(row.library for row in FORMATS if row.extra == "office")),
    "render": Extra("--render", ("playwright",)),
    "semantic": Extra("grep --semantic", ("huggingface_hub", "onnxruntime", "tokenizers")),
    "model": Extra("the pulpie engine", ("pulpie", "torch", "transformers")),
    "html2text": Extra("--converter html2text", ("html2text",)),
    "cluster": Extra("--cluster", ("distributed", "fsspec")),
}


@dataclass(frozen=True, slots=True)
class Feature:
    """An engine, an extra, a program or a format."""

    name: str
    available: bool
    detail: str
    remedy: str | None = None
    """How to get what is missing."""


@dataclass(frozen=True, slots=True)
class Installation:
    version: str
    engine: str
    """The one that is tried first, with these settings."""
    model: str
    device: str
    engines: tuple[Feature, ...]
    extras: tuple[Feature, ...]
    programs: tuple[Feature, ...]
    formats: tuple[Feature, ...]
    paths: dict[str, Path]


def installation(
    extract: ExtractOptions | None = None, fetch: FetchOptions | None = None
) -> Installation:
    extract, fetch = extract or ExtractOptions(), fetch or FetchOptions()
    model = ModelName.parse(extract.model)
    extras = {name: _feature(name, partial(_extra, name), EXTRAS[name].purpose) for name in EXTRAS}
    return Installation(
        version=__version__,
        engine=wanted_engine(extract),
        model=str(model),
        device=_device() if extras["model"].available else "cpu",
        engines=(
            Feature("builtin", True, "shipped with pulpie"),
            _feature("pulpie", partial(_weights, model)),
        ),
        extras=tuple(extras.values()),
        programs=(
            _feature("chromium", partial(_chromium, fetch), "--render"),
            _feature("tesseract", require_tesseract, "--ocr"),
        ),
        formats=tuple(_feature(row.name, partial(_format, row, extract)) for row in FORMATS),
        paths=paths(),
    )


def paths() -> dict[str, Path]:
    return {
        "library": settings.library_dir(),
        "config": settings.config_file(),
        "cache": settings.cache_dir(),
        "data": settings.data_dir(),
        "log": log_file(),
    }


def _feature(name: str, find: Callable[[], str], purpose: str = "") -> Feature:
    """`find` gives the detail, or raises what using the feature would raise."""
    try:
        return Feature(name, True, find())
    except PulpieError as error:
        return Feature(name, False, f"for {purpose}" if purpose else error.cause, error.remedy)


def require(extra: str, feature: str) -> None:
    """Raise MissingExtra unless the whole of `extra` is installed."""
    for module in EXTRAS[extra].modules:
        require_extra(extra, module, feature)


def _extra(name: str) -> str:
    require(name, "It")
    return f"for {EXTRAS[name].purpose}"


def _weights(model: ModelName) -> str:
    require("model", "It")
    model.check()
    return str(model) if model.is_downloaded() else f"{model}, to be downloaded on first use"


def _format(row: Format, extract: ExtractOptions) -> str:
    if row.extra:
        require_extra(row.extra, row.library, "It")
    if row.reader == "audio" and not extract.transcript_url:
        raise MissingExtra("It needs a transcription API.", remedy="Set PULPIE_TRANSCRIPT_URL.")
    return ""


def _chromium(fetch: FetchOptions) -> str:
    if found := find_chromium(fetch):
        return found
    raise MissingExtra(
        "It was not found.", remedy="On Debian: apt install chromium; or set PULPIE_BROWSER."
    )


def require_tesseract() -> str:
    if found := find_program("tesseract"):
        return found
    raise MissingExtra("Tesseract is not on PATH.", remedy="On Debian: apt install tesseract-ocr")


def _device() -> str:
    # Importing torch takes seconds, and a build for the CPU alone need not be asked.
    if sys.platform != "darwin" and metadata.version("torch").endswith("+cpu"):
        return "cpu"
    try:
        from pulpie_cli.extract.encoder.device import best_device
    except (ImportError, OSError) as error:
        return f"unknown, since torch cannot be imported: {error}"
    return str(best_device().type)
