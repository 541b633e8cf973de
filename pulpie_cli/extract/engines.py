"""Engines decide which blocks of a page are content. This is how one is chosen and loaded."""

import hashlib
import importlib.util
import logging
import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Literal, Protocol

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.errors import ModelUnavailable, require_extra
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.head import Head
from pulpie_cli.extract.layout import Layout
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.recipes import all_recipes
from pulpie_cli.version import __version__

if TYPE_CHECKING:
    from pulpie_cli.extract.arrays import Floats

_log = logging.getLogger(__name__)
_loading = threading.Lock()


class Engine(Protocol):
    @property
    def name(self) -> Literal["builtin", "pulpie"]: ...

    def study(self, tree: LexborHTMLParser, head: Head) -> "Callable[[Layout], Floats]":
        """Look at the page as it was served. The result scores the blocks of its tidied tree.

        A score is the chance that the block is content, or NaN where the engine cannot say.
        """


def engine_for(options: ExtractOptions) -> Engine:
    """The engine that `options` name. It is loaded once a process, whichever thread asks."""
    with _loading:
        return _load(options.engine, options.model)


@cache
def _load(name: str, model: str) -> Engine:
    if name == "builtin" or (name == "auto" and importlib.util.find_spec("pulpie") is None):
        return BuiltinEngine()
    require_extra("model", "pulpie", "The pulpie engine")
    from pulpie_cli.extract.encoder.engine import PulpieEngine

    try:
        engine = PulpieEngine(model)
    except ModelUnavailable as error:
        if name != "auto":
            raise
        _log.warning("%s Using the builtin engine.", error.cause)
        return BuiltinEngine()
    if name == "auto" and engine.on_cpu:
        _log.info("The Pulpie model is running on the CPU; --engine builtin is far quicker.")
    return engine


def resolve(options: ExtractOptions) -> Literal["builtin", "pulpie"]:
    """The engine that will run. To know, `auto` has to try the weights."""
    return engine_for(options).name


def fingerprint(options: ExtractOptions) -> str:
    """A key that changes whenever the same bytes might give another Document."""
    recipes = () if options.no_recipes else all_recipes()
    causes = (__version__, resolve(options), options, recipes)
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:16]
