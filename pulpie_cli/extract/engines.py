"""Choose and load the extraction engine that the options name."""

import hashlib
import importlib.util
import logging
import threading
from functools import cache
from typing import TYPE_CHECKING, Literal

from pulpie_cli.core.errors import ModelUnavailable, require_extra
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine
from pulpie_cli.extract.recipes import load_recipes
from pulpie_cli.version import __version__

if TYPE_CHECKING:
    from pulpie_cli.extract.backend.options import BackendOptions
    from pulpie_cli.extract.encoder.engine import PulpieEngine
    from pulpie_cli.extract.encoder.labels import Labeller
    from pulpie_cli.extract.encoder.options import EncoderOptions

_log = logging.getLogger(__name__)
_load_lock = threading.Lock()

_THREADS_FOR_CPU = 4
_THREADS_FOR_GPU = 16


def load_engine(options: ExtractOptions) -> Engine:
    """Return the engine that `options` name. It is loaded once, whichever thread asks first."""
    if preferred_engine_name(options) == "builtin":
        return _load_builtin()
    from pulpie_cli.extract.backend.options import BackendOptions
    from pulpie_cli.extract.encoder.options import EncoderOptions

    location = BackendOptions() if options.shared else EncoderOptions()
    with _load_lock:
        return (_load_auto if options.engine == "auto" else _load_pulpie)(options.model, location)


def preferred_engine_name(options: ExtractOptions) -> Literal["builtin", "pulpie"]:
    """Return the name of the engine that will be tried first, without loading it."""
    if options.engine == "auto":
        return "pulpie" if _has_model_extra() else "builtin"
    return options.engine


def load_labeller(options: ExtractOptions) -> "Labeller | None":
    """Return the pulpie engine's model, or None if the builtin engine is used."""
    return getattr(load_engine(options), "labeller", None)


def threads_for(options: ExtractOptions) -> int:
    """Return how many pages to convert at once, so that their chunks fill the model's batches."""
    labeller = load_labeller(options)
    if labeller is None:
        return 1
    return _THREADS_FOR_CPU if labeller.device == "cpu" else _THREADS_FOR_GPU


def active_engine_name(options: ExtractOptions) -> Literal["builtin", "pulpie"]:
    """Return the name of the engine that will run. For `auto`, this loads the model."""
    return load_engine(options).name


def conversion_key(options: ExtractOptions) -> str:
    """Return a cache key that changes whenever the same bytes might give another Document."""
    recipes = () if options.no_recipes else load_recipes()
    labeller = load_labeller(options)
    weights = labeller and (labeller.revision, labeller.dtype)
    inputs = (__version__, active_engine_name(options), weights, options, recipes)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


@cache
def _has_model_extra() -> bool:
    return importlib.util.find_spec("pulpie") is not None


@cache
def _load_builtin() -> Engine:
    return BuiltinEngine()


@cache
def _load_auto(model: str, location: "BackendOptions | EncoderOptions") -> Engine:
    """Load the pulpie engine, or fall back to the builtin one."""
    try:
        engine = _load_pulpie(model, location)
    except ModelUnavailable as error:
        _log.warning("%s Using the builtin engine.", error.cause)
        return _load_builtin()
    if engine.labeller.device == "cpu":
        _log.info("The Pulpie model is running on the CPU; --engine builtin is much faster.")
    return engine


@cache
def _load_pulpie(model: str, location: "BackendOptions | EncoderOptions") -> "PulpieEngine":
    """Load the model in this process, or with `BackendOptions` connect to the backend."""
    from pulpie_cli.extract.encoder.engine import PulpieEngine
    from pulpie_cli.extract.encoder.options import EncoderOptions, ModelName

    name = ModelName.parse(model)
    if not isinstance(location, EncoderOptions):
        from pulpie_cli.extract.backend.client import RemoteLabeller

        return PulpieEngine(RemoteLabeller(name, location))
    require_extra("model", "pulpie", "The pulpie engine")
    name.check()
    try:
        from pulpie_cli.extract.encoder.local import LocalLabeller
    except (ImportError, OSError) as error:  # For example, torch lacks a system library.
        raise name.unavailable(str(error), remedy="Install the model extra again.") from error
    return PulpieEngine(LocalLabeller(name, location.dtype))
