"""Engines decide which blocks of a page are content. This is how one is chosen and loaded."""

import hashlib
import importlib.util
import logging
import threading
from functools import cache
from typing import TYPE_CHECKING, Literal, Protocol

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.errors import ModelUnavailable, require_extra
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Scorer
from pulpie_cli.extract.recipes import load_recipes
from pulpie_cli.version import __version__

if TYPE_CHECKING:
    from pulpie_cli.extract.backend.options import BackendOptions
    from pulpie_cli.extract.encoder.engine import PulpieEngine
    from pulpie_cli.extract.encoder.labels import Labeller
    from pulpie_cli.extract.encoder.options import EncoderOptions

_log = logging.getLogger(__name__)
_loading = threading.Lock()

_THREADS_FOR_CPU = 4
_THREADS_FOR_GPU = 16


class Engine(Protocol):
    @property
    def name(self) -> Literal["builtin", "pulpie"]: ...

    def prepare(self, tree: LexborHTMLParser, head: PageHead) -> Scorer:
        """Look at the page as it was served. The result judges the blocks of its tidied tree."""


def engine_for(options: ExtractOptions) -> Engine:
    """The engine that `options` name. It is loaded once a process, whichever thread asks."""
    if wanted_engine(options) == "builtin":
        return _builtin()
    from pulpie_cli.extract.backend.options import BackendOptions
    from pulpie_cli.extract.encoder.options import EncoderOptions

    place = BackendOptions() if options.shared else EncoderOptions()
    with _loading:
        return (_automatic if options.engine == "auto" else _pulpie)(options.model, place)


def wanted_engine(options: ExtractOptions) -> Literal["builtin", "pulpie"]:
    """The engine that will be tried first."""
    if options.engine == "auto":
        return "pulpie" if _has_model_extra() else "builtin"
    return options.engine


@cache
def _has_model_extra() -> bool:
    return importlib.util.find_spec("pulpie") is not None


@cache
def _builtin() -> Engine:
    return BuiltinEngine()


@cache
def _automatic(model: str, place: "BackendOptions | EncoderOptions") -> Engine:
    try:
        engine = _pulpie(model, place)
    except ModelUnavailable as error:
        _log.warning("%s Using the builtin engine.", error.cause)
        return _builtin()
    if engine.labeller.device == "cpu":
        _log.info("The Pulpie model is running on the CPU; --engine builtin is far quicker.")
    return engine


@cache
def _pulpie(model: str, place: "BackendOptions | EncoderOptions") -> "PulpieEngine":
    from pulpie_cli.extract.encoder.engine import PulpieEngine
    from pulpie_cli.extract.encoder.options import EncoderOptions, ModelName

    name = ModelName.parse(model)
    if not isinstance(place, EncoderOptions):
        from pulpie_cli.extract.backend.client import RemoteLabeller

        return PulpieEngine(RemoteLabeller(name, place))
    require_extra("model", "pulpie", "The pulpie engine")
    name.check()
    try:
        from pulpie_cli.extract.encoder.model import LocalLabeller
    except (ImportError, OSError) as error:  # torch without its system libraries, for one
        raise name.unavailable(str(error), remedy="Install the model extra again.") from error
    return PulpieEngine(LocalLabeller(name, place.dtype))


def load_labeller(options: ExtractOptions) -> "Labeller | None":
    """The model behind the engine; None for the builtin one."""
    return getattr(engine_for(options), "labeller", None)


def threads_for(options: ExtractOptions) -> int:
    """How many pages at once keep the engine busy. Their chunks then share the model's passes."""
    labeller = load_labeller(options)
    if labeller is None:
        return 1
    return _THREADS_FOR_CPU if labeller.device == "cpu" else _THREADS_FOR_GPU


def running_engine(options: ExtractOptions) -> Literal["builtin", "pulpie"]:
    """The engine that will run. To know, `auto` has to try the weights."""
    return engine_for(options).name


def conversion_key(options: ExtractOptions) -> str:
    """A key that changes whenever the same bytes might give another Document."""
    recipes = () if options.no_recipes else load_recipes()
    labeller = load_labeller(options)
    weights = labeller and (labeller.revision, labeller.dtype)
    causes = (__version__, running_engine(options), weights, options, recipes)
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:16]
