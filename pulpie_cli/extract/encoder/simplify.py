"""The pulpie library's `simplify`, loaded alone so that a worker process needs no torch."""

import importlib.util
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pulpie_cli.core.errors import Unreadable


@cache
def _library_function() -> Callable[[str], tuple[str, str]]:
    # An ordinary import would run the package's __init__, which imports torch.
    package = importlib.util.find_spec("pulpie")
    assert package and package.origin
    file = Path(package.origin).with_name("simplify.py")
    spec = importlib.util.spec_from_file_location("pulpie.simplify", file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.simplify  # type: ignore[no-any-return]


def simplify(html: str) -> tuple[str, str]:
    """What the encoder reads, and the whole page with the same `_item_id`s."""
    function = _library_function()
    try:
        return function(html)
    except Exception as error:  # the library lets its parsers' errors through
        raise Unreadable(
            f"The pulpie library cannot take the page apart ({type(error).__name__}).",
            remedy="Use --engine builtin.",
        ) from error
