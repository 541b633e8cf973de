"""Detection of the installed engines, extras and programs, without loading any of them."""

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
from pulpie_cli.extract.engines import preferred_engine_name
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import FORMATS, InputFormat
from pulpie_cli.version import __version__
from pulpie_cli.web.browser.chromium import find_chromium
from pulpie_cli.web.options import FetchOptions


class Extra(NamedTuple):
    """An optional group of dependencies, installed as `pulpie-cli[NAME]`."""

    purpose: str
    modules: tuple[str, ...]
    """The modules that must be importable for it to count as installed."""


EXTRAS = {
    "mcp": Extra("pulpie mcp", ("mcp",)),
    "serve": Extra("pulpie serve and --shared", ("mcp", "starlette", "uvicorn")),
    "office": Extra("more formats", tuple(row.library for row in FORMATS if row.extra == "office")),
    "youtube": Extra("YouTube transcripts", ("youtube_transcript_api",)),
    "render": Extra("--render", ("playwright",)),
    "semantic": Extra("grep --semantic", ("huggingface_hub", "onnxruntime", "tokenizers")),
    "model": Extra("the pulpie engine", ("pulpie", "torch", "transformers")),
    "html2text": Extra("--converter html2text", ("html2text",)),
    "cluster": Extra("--cluster", ("distributed", "fsspec")),
}


@dataclass(frozen=True, slots=True)
class Feature:
    """An engine, extra, program or format, and whether it is available."""

    name: str
    available: bool
    detail: str
    remedy: str | None = None
    """How to install it, if it is missing."""


@dataclass(frozen=True, slots=True)
class Installation:
    """What this installation can do, and where it keeps its files."""

    version: str
    engine: str
    """The engine that is tried first with the current settings."""
    model: str
    device: str
    engines: tuple[Feature, ...]
    extras: tuple[Feature, ...]
    programs: tuple[Feature, ...]
    formats: tuple[Feature, ...]
    paths: dict[str, Path]


def inspect_installation(
    extract: ExtractOptions | None = None, fetch: FetchOptions | None = None
) -> Installation:
    """Check every engine, extra, program and format."""
    extract, fetch = extract or ExtractOptions(), fetch or FetchOptions()
    model = ModelName.parse(extract.model)
    extras = {
        name: _check_feature(name, partial(_check_extra, name), EXTRAS[name].purpose)
        for name in EXTRAS
    }
    return Installation(
        version=__version__,
        engine=preferred_engine_name(extract),
        model=str(model),
        device=_detect_device() if extras["model"].available else "cpu",
        engines=(
            Feature("builtin", True, "shipped with pulpie"),
            _check_feature("pulpie", partial(_check_model, model)),
        ),
        extras=tuple(extras.values()),
        programs=(
            _check_feature("chromium", partial(_require_chromium, fetch), "--render"),
            _check_feature("tesseract", require_tesseract, "--ocr"),
        ),
        formats=tuple(
            _check_feature(row.name, partial(_check_format, row, extract)) for row in FORMATS
        ),
        paths=paths(),
    )


def paths() -> dict[str, Path]:
    """Return the files and folders that pulpie uses, by name."""
    return {
        "library": settings.library_dir(),
        "config": settings.config_file(),
        "cache": settings.cache_dir(),
        "data": settings.data_dir(),
        "log": log_file(),
    }


def _check_feature(name: str, check: Callable[[], str], purpose: str = "") -> Feature:
    """Run `check`, which returns the detail, or raises what using the feature would raise."""
    try:
        return Feature(name, True, check())
    except PulpieError as error:
        return Feature(name, False, f"for {purpose}" if purpose else error.cause, error.remedy)


def require(extra: str, feature: str) -> None:
    """Raise MissingExtra unless every module of `extra` is installed."""
    for module in EXTRAS[extra].modules:
        require_extra(extra, module, feature)


def _check_extra(name: str) -> str:
    require(name, "It")
    return f"for {EXTRAS[name].purpose}"


def _check_model(model: ModelName) -> str:
    require("model", "It")
    model.check()
    return str(model) if model.is_downloaded() else f"{model}, to be downloaded on first use"


def _check_format(row: InputFormat, extract: ExtractOptions) -> str:
    if row.extra:
        require_extra(row.extra, row.library, "It")
    if row.reader == "audio" and not extract.transcript_url:
        raise MissingExtra("It needs a transcription API.", remedy="Set PULPIE_TRANSCRIPT_URL.")
    return ""


def _require_chromium(fetch: FetchOptions) -> str:
    if path := find_chromium(fetch):
        return path
    raise MissingExtra(
        "It was not found.", remedy="On Debian: apt install chromium; or set PULPIE_BROWSER."
    )


def require_tesseract() -> str:
    """Return the path of Tesseract, or raise MissingExtra."""
    if path := find_program("tesseract"):
        return path
    raise MissingExtra("Tesseract is not on PATH.", remedy="On Debian: apt install tesseract-ocr")


def _detect_device() -> str:
    # Importing torch takes seconds, and a CPU-only build has no other device.
    if sys.platform != "darwin" and metadata.version("torch").endswith("+cpu"):
        return "cpu"
    try:
        from pulpie_cli.extract.encoder.device import best_device
    except (ImportError, OSError) as error:
        return f"unknown, since torch cannot be imported: {error}"
    return str(best_device().type)
