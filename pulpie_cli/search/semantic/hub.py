"""The files of a model: downloaded once, and from then on read without the network."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pulpie_cli.core.errors import ModelUnavailable

_log = logging.getLogger(__name__)


def _file(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, name)
    if isinstance(cached, str):
        return cached
    _log.info("Downloading %s of %s from Hugging Face; this happens once.", name, model)
    try:
        return str(hf_hub_download(model, name))
    except Exception as error:  # the hub's errors share no base with those of its HTTP client
        raise ModelUnavailable(
            f"Cannot download {model} from Hugging Face ({type(error).__name__}).",
            remedy="Check the connection and HF_ENDPOINT, or search without --semantic.",
        ) from error


def load(model: str, name: str, reader: Callable[[str], Any]) -> Any:
    """What `reader` makes of one of a model's files."""
    path = _file(model, name)
    try:
        return reader(path)
    except Exception as error:  # the compiled readers raise plain Exception
        raise ModelUnavailable(
            f"Cannot load {path} ({type(error).__name__}).",
            remedy=f"Delete {Path(path).resolve()} to have it downloaded again.",
        ) from error
