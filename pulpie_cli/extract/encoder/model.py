"""Load and run a model as the pulpie library does, but at a chosen revision and precision."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from pulpie import chunker, model_utils
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForTokenClassification, AutoTokenizer, PretrainedConfig
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from pulpie_cli.extract.encoder.batching import Chunk
from pulpie_cli.extract.encoder.device import best_dtype
from pulpie_cli.extract.encoder.options import Dtype, ModelName

_log = logging.getLogger(__name__)

_MAX_CHUNK_TOKENS = 8192  # The model's context length.
_SAMPLE_BLOCKS = ('<a _item_id="1">Home</a>', '<p _item_id="2">A queue keeps its order.</p>')
# The median relative error of a token's output. With trained weights, bfloat16 gave 0.02, and
# attention in only one direction gave 0.7.
_MAX_ERROR = {"float32": 1e-3, "bfloat16": 0.2}


@dataclass(frozen=True, slots=True)
class EncoderModel:
    """A loaded model with its tokenizer. The network is run by its own code."""

    network: torch.nn.Module
    tokenizer: Any
    separator: int
    """The id of the token that follows each block."""
    dtype: Dtype
    revision: str
    _tokenizer_lock: threading.Lock = field(default_factory=threading.Lock)

    def tokenize(self, blocks: Sequence[str]) -> list[tuple[Chunk, list[int]]]:
        """Pack blocks of HTML into chunks. Return each chunk with the indexes of its blocks."""
        if not blocks:
            return []
        with self._tokenizer_lock:  # The tokenizer is not thread-safe.
            encoded = self.tokenizer(list(blocks), add_special_tokens=False, verbose=False)
        packed = chunker.pack_chunks(
            encoded["input_ids"],
            max_tokens=_MAX_CHUNK_TOKENS,
            sep_token_id=self.separator,
            bos_token_id=self.tokenizer.bos_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
        )
        return [(tuple(tokens), indexes) for tokens, indexes in packed]

    def logits(self, chunks: Sequence[Chunk]) -> list[torch.Tensor]:
        """Run one batch. Return the two classes' logits at the separators of each chunk."""
        with torch.inference_mode():
            inputs = _pad_batch(chunks, self.network.device)
            is_separator = (inputs["input_ids"] == self.separator) & inputs["attention_mask"].bool()
            logits = self.network(**inputs).logits.float()
            return [rows[mask] for rows, mask in zip(logits, is_separator, strict=True)]


def load_model(name: ModelName, device: torch.device, dtype: Dtype) -> EncoderModel:
    """Download and load a model. This runs the model's own code, which may raise anything."""
    config = _fetch_config(name)
    if name.revision is not None:
        _check_code_is_pinned(name, config)
        _check_code_is_pinned(name, get_tokenizer_config(name.location, revision=name.revision))
    if dtype == "auto":
        dtype = best_dtype(device, config.get("hidden_size", 0))
    # Code in the model's own repository comes from the same revision.
    hub_options = {"revision": name.revision, "trust_remote_code": True}
    tokenizer = AutoTokenizer.from_pretrained(name.location, **hub_options)
    if chunker.SEP_TOKEN not in tokenizer.get_vocab():
        tokenizer.add_special_tokens({"additional_special_tokens": [chunker.SEP_TOKEN]})
    network, loading_info = AutoModelForTokenClassification.from_pretrained(
        name.location,
        num_labels=2,
        dtype=torch.float32 if dtype == "float32" else "auto",
        attn_implementation="eager",
        output_loading_info=True,
        **hub_options,
    )
    # transformers would give the classifier random weights.
    if "classifier.weight" in loading_info["missing_keys"]:
        raise name.unavailable("it was not trained to label blocks")
    network.eval()
    if len(tokenizer) > network.config.vocab_size:
        network.resize_token_embeddings(len(tokenizer))
    _move_network(network, device, getattr(torch, dtype))
    model_utils.fix_rotary_embeddings(network, device)
    revision = _hash_folder(Path(name.location)) if name.is_folder else config["_commit_hash"]
    separator = tokenizer.convert_tokens_to_ids(chunker.SEP_TOKEN)
    model = EncoderModel(network, tokenizer, separator, dtype, revision)
    _enable_sdpa(model)
    return model


def _enable_sdpa(model: EncoderModel) -> None:
    """Switch from eager attention to the faster sdpa, if that gives the same output on a sample.

    The code comes with the weights and may change with them. Under sdpa, some code that is written
    for bidirectional attention silently becomes causal.
    """
    network = model.network
    inputs = _pad_batch([chunk for chunk, _ in model.tokenize(_SAMPLE_BLOCKS)], network.device)
    with torch.inference_mode():
        expected = network.model(**inputs)[0].float()
        network.config._attn_implementation = "sdpa"
        found = network.model(**inputs)[0].float()
    error = ((found - expected).norm(dim=-1) / expected.norm(dim=-1)).median()
    if not error <= _MAX_ERROR[model.dtype]:  # Also if it is NaN.
        network.config._attn_implementation = "eager"
        _log.warning("The model gives other results with sdpa attention, so it will run slower.")


def _pad_batch(chunks: Sequence[Chunk], device: torch.device) -> dict[str, torch.Tensor]:
    """Return the network's keyword arguments for these chunks, padded to one length."""
    ids = [torch.tensor(chunk) for chunk in chunks]
    inputs = {"input_ids": ids, "attention_mask": [torch.ones_like(each) for each in ids]}
    return {name: pad_sequence(rows, batch_first=True).to(device) for name, rows in inputs.items()}


def _fetch_config(name: ModelName) -> dict[str, Any]:
    """Return the model's config.json. As the first request to the hub, this explains its errors."""
    try:
        config, _ = PretrainedConfig.get_config_dict(name.location, revision=name.revision)
    except OSError as error:
        if failure := _describe_hub_failure(error):
            raise name.unavailable(failure) from error
        raise
    if "model_type" not in config:
        raise name.unavailable("it has no config.json that describes a model")
    return dict(config)


def _describe_hub_failure(error: BaseException | None) -> str:
    """Return the real cause, or "". transformers reports even a 403 as a failure to connect."""
    failure = ""
    while error is not None:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return f"the hub answered with status {status}"
        if isinstance(error, LocalEntryNotFoundError):
            failure = "it is not downloaded, and the hub cannot be reached"
        error = error.__cause__
    return failure


def _move_network(network: torch.nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Move the weights to `device` and convert them to `dtype`."""
    embeddings = network.get_input_embeddings()
    for weights in network.parameters():
        # The embeddings are half of the model. Left memory-mapped, only the rows in use are read.
        if weights is not embeddings.weight or device.type != "cpu":
            weights.data = weights.data.to(dtype)
    embeddings.register_forward_hook(lambda _module, _ids, rows: rows.to(dtype))
    network.to(device)


def _check_code_is_pinned(name: ModelName, config: dict[str, Any]) -> None:
    """Refuse a class in another repository, `owner/name--module.Class`, which is not pinned."""
    classes = config.get("auto_map") or {}
    for entry in classes.values() if isinstance(classes, dict) else [classes]:
        for reference in filter(None, [entry] if isinstance(entry, str) else entry):
            repository, is_elsewhere, _ = reference.partition("--")
            if is_elsewhere and repository != name.location:
                raise name.unavailable(
                    f"its code is in {repository}, which that revision does not pin",
                    remedy="Give --model a folder that holds both, or leave out the @.",
                )


def _hash_folder(folder: Path) -> str:
    """Hash the files' names, sizes and times. Hashing their contents would take a second."""
    files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]
