"""Loading a model as the pulpie library does, but at one revision and in our arithmetic."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from pulpie import chunker, model_utils
from transformers import AutoModelForTokenClassification, AutoTokenizer, PretrainedConfig
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from pulpie_cli.extract.encoder.device import best_dtype
from pulpie_cli.extract.encoder.options import Dtype, ModelName


@dataclass(frozen=True, slots=True)
class Loaded:
    model: torch.nn.Module
    tokenizer: Any
    separator: int
    dtype: Dtype
    revision: str


def load_model(name: ModelName, device: torch.device, dtype: Dtype) -> Loaded:
    """This runs the model's own code, which may raise anything."""
    config = _config_of(name)
    if name.revision is not None:
        _check_code_is_pinned(name, config)
        _check_code_is_pinned(name, get_tokenizer_config(name.location, revision=name.revision))
    if dtype == "auto":
        dtype = best_dtype(device, config.get("hidden_size", 0))
    # Code in the model's own repository comes from the same revision.
    source = {"revision": name.revision, "trust_remote_code": True}
    tokenizer = AutoTokenizer.from_pretrained(name.location, **source)
    if chunker.SEP_TOKEN not in tokenizer.get_vocab():
        tokenizer.add_special_tokens({"additional_special_tokens": [chunker.SEP_TOKEN]})
    model, report = AutoModelForTokenClassification.from_pretrained(
        name.location,
        num_labels=2,
        dtype=torch.float32 if dtype == "float32" else "auto",
        attn_implementation="eager",
        output_loading_info=True,
        **source,
    )
    # transformers would make up random weights for it.
    if "classifier.weight" in report["missing_keys"]:
        raise name.unavailable("it was not trained to label blocks")
    model.eval()
    if len(tokenizer) > model.config.vocab_size:
        model.resize_token_embeddings(len(tokenizer))
    _move(model, device, getattr(torch, dtype))
    model_utils.fix_rotary_embeddings(model, device)
    revision = _stamp(Path(name.location)) if name.is_folder else config["_commit_hash"]
    separator = tokenizer.convert_tokens_to_ids(chunker.SEP_TOKEN)
    return Loaded(model, tokenizer, separator, dtype, revision)


def _config_of(name: ModelName) -> dict[str, Any]:
    """This is the first request to the hub."""
    try:
        config, _ = PretrainedConfig.get_config_dict(name.location, revision=name.revision)
    except OSError as error:
        if failure := _hub_failure(error):
            raise name.unavailable(failure) from error
        raise
    if "model_type" not in config:
        raise name.unavailable("it has no config.json that describes a model")
    return dict(config)


def _hub_failure(error: BaseException | None) -> str:
    """transformers reports a refusal, too, as a failure to connect."""
    failure = ""
    while error is not None:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return f"the hub answered with status {status}"
        if isinstance(error, LocalEntryNotFoundError):
            failure = "it is not downloaded, and the hub cannot be reached"
        error = error.__cause__
    return failure


def _move(model: torch.nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    table = model.get_input_embeddings()
    for weights in model.parameters():
        # The table is half of the model. Left mapped from its file, only the rows in use are read.
        if weights is not table.weight or device.type != "cpu":
            weights.data = weights.data.to(dtype)
    table.register_forward_hook(lambda _table, _ids, rows: rows.to(dtype))
    model.to(device)


def _check_code_is_pinned(name: ModelName, config: dict[str, Any]) -> None:
    """`owner/repository--module.Class` is code whose latest version would run."""
    classes = config.get("auto_map") or {}
    for entry in classes.values() if isinstance(classes, dict) else [classes]:
        for reference in filter(None, [entry] if isinstance(entry, str) else entry):
            repository, is_elsewhere, _ = reference.partition("--")
            if is_elsewhere and repository != name.location:
                raise name.unavailable(
                    f"its code is in {repository}, which that revision does not pin",
                    remedy="Give --model a folder that holds both, or leave out the @.",
                )


def _stamp(folder: Path) -> str:
    """Hashing the weights themselves would add a second to every start."""
    files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    facts = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
