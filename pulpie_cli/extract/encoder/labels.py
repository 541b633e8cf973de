"""The encoder's input and output, and the interface for running it here or in the backend.

This module does not import torch, so that clients and worker processes start quickly.
"""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from pulpie_cli.core.errors import Unreadable


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """The encoder's output for one page."""

    html: str
    """The page, with an `_item_id` on each block that the encoder was shown."""
    labels: dict[str, str]
    """`main` or `other`, by `_item_id`."""


class Labeller(Protocol):
    """A loaded encoder."""

    @property
    def device(self) -> str:
        """cpu, cuda or mps."""

    @property
    def dtype(self) -> str:
        """float32 or bfloat16."""

    @property
    def revision(self) -> str:
        """A string that changes whenever the weights or their code do."""

    def label(self, html: str) -> LabelledPage:
        """Label a page. This is thread-safe, and concurrent pages share the model's batches."""


def simplify(html: str) -> tuple[str, str]:
    """Return the HTML that the encoder reads, and the whole page with the same `_item_id`s."""
    function = _load_library_simplify()
    try:
        return function(html)
    except Exception as error:  # The library lets its parsers' errors through.
        raise Unreadable(
            f"The pulpie library cannot simplify the page ({type(error).__name__}).",
            remedy="Use --engine builtin.",
        ) from error


@cache
def _load_library_simplify() -> Callable[[str], tuple[str, str]]:
    """Load the pulpie library's `simplify` without its package, which would import torch."""
    package = importlib.util.find_spec("pulpie")
    assert package and package.origin
    file = Path(package.origin).with_name("simplify.py")
    spec = importlib.util.spec_from_file_location("pulpie.simplify", file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.simplify  # type: ignore[no-any-return]
