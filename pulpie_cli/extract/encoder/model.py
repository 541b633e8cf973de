"""Loading the Pulpie encoder and labelling simplified HTML with it."""

import logging
import re
import threading
from pathlib import Path

import torch
from huggingface_hub import try_to_load_from_cache
from pulpie import chunker, model_utils

from pulpie_cli.errors import ModelUnavailable
from pulpie_cli.text import one_line

_log = logging.getLogger(__name__)

_CHUNK_TOKENS = 8192  # the encoder's context
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_REASON_CHARS = 160


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a folder, a hub name, or a short name such as orange-small."""
        location = _locate(name)
        self.device = torch.device(model_utils.default_device())
        try:
            loaded = model_utils.load_model_and_tokenizer(location, self.device)
        except Exception as error:
            # Loading runs the model's own code, which may raise anything.
            raise _unavailable(location, one_line(str(error))[:_REASON_CHARS]) from error
        self._model, self._tokenizer, self._separator = loaded
        # One chunk can take gigabytes, and the tokenizer is not thread-safe.
        self._busy = threading.Lock()

    def label(self, simplified: str) -> dict[str, str]:
        """`main` or `other` for each `_item_id` in what `pulpie.simplify` gave."""
        blocks = chunker.extract_blocks(simplified)
        predictions = [0] * len(blocks)
        with self._busy:
            for tokens, indices in chunker.pack_chunks(
                chunker.tokenize_blocks(blocks, self._tokenizer),
                max_tokens=_CHUNK_TOKENS,
                sep_token_id=self._separator,
                bos_token_id=self._tokenizer.bos_token_id,
                eos_token_id=self._tokenizer.eos_token_id,
            ):
                for index, prediction in zip(indices, self._predict(tokens), strict=False):
                    predictions[index] = prediction
        return dict(
            model_utils.predictions_to_labels(model_utils.extract_item_ids(blocks), predictions)
        )

    def _predict(self, tokens: list[int]) -> list[int]:
        """The class at each separator."""
        ids = torch.tensor([tokens], dtype=torch.long, device=self.device)
        try:
            with torch.inference_mode():
                logits = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
        except (RuntimeError, MemoryError) as error:
            raise ModelUnavailable(
                f"The model failed on {self.device}: {one_line(str(error))[:_REASON_CHARS]}",
                remedy="Free some memory, or use --engine builtin.",
            ) from error
        return list(logits[ids == self._separator].argmax(dim=-1).tolist())


def _locate(name: str) -> str:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder)
    hub_name = str(model_utils.resolve_model_id(name))
    if not _HUB_NAME.fullmatch(hub_name):
        raise _unavailable(name, "there is no such folder.")
    if not _is_downloaded(hub_name):
        is_pulpie = hub_name in model_utils.MODELS.values()
        _log.info(
            "Downloading %s. %s Loading it runs the model's own code.",
            hub_name,
            "Its weights are licensed CC BY-NC 4.0, for non-commercial use only."
            if is_pulpie
            else "Check that its licence allows your use.",
        )
    return hub_name


def _is_downloaded(hub_name: str) -> bool:
    try:
        return isinstance(try_to_load_from_cache(hub_name, "config.json"), str)
    except ValueError:
        return False


def _unavailable(name: str, reason: str) -> ModelUnavailable:
    return ModelUnavailable(
        f"Cannot load the model {name}: {reason.rstrip('.')}.",
        remedy="Give --model a folder with the weights, or use --engine builtin.",
    )
