"""Fit the network with torch."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

from pulpie_cli.extract.builtin.model import (
    PAGE_TYPES,
    ROUNDS,
    BlockNetwork,
    NetworkInputs,
    NetworkOutputs,
    TokenBags,
    build_inputs,
)
from training.wcxb import TrainingExample

_HIDDEN_WEIGHTS = re.compile(r"(blocks|boxes)\d*\.weights")


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of a training run. The defaults made the bundled weights."""

    width: int = 48
    embedding_width: int = 12
    epochs: int = 14
    pages_per_step: int = 8
    learning_rate: float = 4e-3
    """For AdamW. The hidden layers are fitted with Muon, which does better on unseen sites."""
    hidden_learning_rate: float = 1e-2
    hidden_weight_decay: float = 0.05
    weight_decay: float = 0.01
    embedding_weight_decay: float = 1.0
    dropout: float = 0.2
    feature_dropout: float = 0.25
    token_dropout: float = 0.5
    embedding_dropout: float = 0.4
    """The share of pages seen with no words, or with no names, as if in another language."""
    min_word_sites: int = 40
    """A word enters the vocabulary when this many sites use it."""
    min_name_sites: int = 12
    page_type_loss_weight: float = 0.1
    ema_decay: float = 0.995
    """The result is an exponential moving average of the parameters, with this decay."""
    seed: int = 0


class _TorchNetwork(BlockNetwork):
    """The network in torch, with dropout."""

    def __init__(self, parameters: dict[str, torch.Tensor], config: Hyperparameters) -> None:
        super().__init__(parameters)
        self.config = config

    def embed(self, name, bags):
        drops_all = torch.rand(()) < self.config.embedding_dropout
        rate = 1 if drops_all else self.config.token_dropout
        kept = (torch.rand(len(bags.rows)) > rate).float()
        sums = functional.embedding_bag(
            bags.rows,
            self.parameters[name],
            bags.bounds,
            mode="sum",
            per_sample_weights=kept,
            include_last_offset=True,
        )
        return sums / self.prefix_sums(kept[:, None])[bags.bounds].diff(dim=0).clip(min=1).sqrt()

    def linear_of_parts(self, name, parts):
        return self.linear(name, self.concat(parts))

    def standardize(self, name, features):
        return _dropout(super().standardize(name, features), self.config.feature_dropout)

    def softmax(self, logits):
        return logits.softmax(0)

    def prefix_sums(self, values):
        return functional.pad(values.cumsum(0), (0, 0, 1, 0))

    def take(self, values, rows):
        return values.index_select(0, rows)

    def concat(self, parts):
        return torch.cat(list(parts), dim=1)

    def activate(self, values):
        return _dropout(values.relu(), self.config.dropout)

    def arange(self, count):
        return torch.arange(count)


def _dropout(values: torch.Tensor, rate: float) -> torch.Tensor:
    # One mask for the whole page, or averaging over its blocks would undo it.
    return values * functional.dropout(torch.ones(values.shape[1]), rate)


def fit(examples: Sequence[TrainingExample], config: Hyperparameters) -> dict[str, np.ndarray]:
    """Train a model. Return its vocabularies and parameters, as the engine loads them."""
    # Pages are too small to gain from threads, and one thread makes the result repeatable.
    torch.set_num_threads(1)
    torch.manual_seed(config.seed)
    examples = [example for example in examples if example.matched.any()]
    words = _build_vocabulary(
        ((e.page.site, e.features.words.keys) for e in examples), config.min_word_sites
    )
    names = _build_vocabulary(
        ((e.page.site, e.features.names.keys) for e in examples), config.min_name_sites
    )
    pages = [_as_tensors(build_inputs(example.features, words, names)) for example in examples]
    parameters = _initial_parameters(pages[0], len(words), len(names), config)
    scales = _feature_scales(pages)
    network, tensors = _TorchNetwork(parameters | scales, config), list(parameters.values())
    average = [tensor.detach().clone() for tensor in tensors]
    order = torch.cat([torch.randperm(len(pages)) for _ in range(config.epochs)])
    steps = order.split(config.pages_per_step)
    schedules = _build_schedules(parameters, config, len(steps))
    for step in steps:
        for index in step.tolist():
            _loss(network.forward(pages[index]), examples[index], config).backward()
        torch.nn.utils.clip_grad_norm_(tensors, 1.0, foreach=True)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
        with torch.no_grad():
            for mean, tensor in zip(average, tensors, strict=True):
                mean.lerp_(tensor, 1 - config.ema_decay)
    trained = dict(zip(parameters, average, strict=True)) | scales
    return {name: tensor.numpy() for name, tensor in trained.items()} | {
        "words.keys": words,
        "names.keys": names,
    }


def _build_schedules(
    parameters: dict[str, torch.Tensor], config: Hyperparameters, steps: int
) -> list[OneCycleLR]:
    """Return an optimizer, in its schedule, for the hidden layers and another for the rest."""
    rest = dict(parameters)
    embeddings = [rest.pop("words"), rest.pop("names")]
    hidden = [rest.pop(name) for name in parameters if _HIDDEN_WEIGHTS.fullmatch(name)]
    groups = [
        {"params": embeddings, "weight_decay": config.embedding_weight_decay},
        {"params": list(rest.values()), "weight_decay": config.weight_decay},
    ]
    adam = torch.optim.AdamW(groups, fused=True)
    muon = torch.optim.Muon(
        hidden, weight_decay=config.hidden_weight_decay, adjust_lr_fn="match_rms_adamw"
    )
    cycle = partial(OneCycleLR, total_steps=steps, pct_start=0.1, anneal_strategy="linear")
    return [
        cycle(adam, config.learning_rate),
        cycle(muon, config.hidden_learning_rate, cycle_momentum=False),
    ]


def _loss(
    outputs: NetworkOutputs, example: TrainingExample, config: Hyperparameters
) -> torch.Tensor:
    """Return the loss: cross-entropy to calibrate the scores, and a soft F1 to match the metric."""
    sizes, matched = torch.from_numpy(example.sizes), torch.from_numpy(example.matched)
    logits, sizes = outputs.blocks, sizes * torch.from_numpy(example.is_reliable)
    weights = sizes**0.7
    cross_entropy = functional.binary_cross_entropy_with_logits(
        logits, matched / sizes.clip(min=1), weights / weights.sum(), reduction="sum"
    )
    probabilities = logits.sigmoid()
    f1 = 2 * (probabilities @ matched) / (probabilities @ sizes + example.main_words)
    page_type = PAGE_TYPES.index(example.page.page_type)
    type_log_likelihood = sum(each.log_softmax(0)[page_type] for each in outputs.page_types)
    return cross_entropy - f1 - config.page_type_loss_weight * type_log_likelihood


def _feature_scales(pages: Sequence[NetworkInputs]) -> dict[str, torch.Tensor]:
    """Return the mean and scale that bring each feature to about the same range."""
    scales = {}
    for name in ("blocks", "boxes"):
        features = torch.cat([getattr(page, name) for page in pages])
        scales |= {f"{name}.mean": features.mean(0), f"{name}.scale": 0.5 / (features.std(0) + 0.1)}
    return scales


def _build_vocabulary(pages: Iterable[tuple[str, np.ndarray]], min_sites: int) -> np.ndarray:
    """Return the sorted token keys that at least `min_sites` sites use."""
    by_site = defaultdict(list)
    for site, keys in pages:
        by_site[site].append(keys)
    unique_by_site = [np.unique(np.concatenate(keys)) for keys in by_site.values()]
    keys, sites = np.unique(np.concatenate(unique_by_site), return_counts=True)
    return keys[sites >= min_sites]


def _as_tensors(page: NetworkInputs) -> NetworkInputs:
    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array))

    return NetworkInputs(
        *(TokenBags(*map(tensor, p)) if isinstance(p, TokenBags) else tensor(p) for p in page)
    )


def _initial_parameters(
    page: NetworkInputs, words: int, names: int, config: Hyperparameters
) -> dict[str, torch.Tensor]:
    width, embedding = config.width, config.embedding_width
    shapes = {
        "blocks": (page.blocks.shape[1] + 3 * embedding, width),
        "boxes": (page.boxes.shape[1] + embedding, width),
        "output": (width, 1),
    }
    for number in range(ROUNDS):
        shapes[f"type{number}"] = (2 * width, len(PAGE_TYPES))
        for name, parts in ((f"boxes{number}", 4), (f"blocks{number}", 9)):
            shapes |= {name: (parts * width, width), f"{name}.type": (len(PAGE_TYPES), width)}
    parameters = {
        "words": torch.randn(words, embedding) * 0.02,
        "names": torch.randn(names, embedding) * 0.02,
    }
    for name, (rows, columns) in shapes.items():
        parameters[f"{name}.weights"] = torch.randn(rows, columns) * 0.6 / rows**0.5
        parameters[f"{name}.bias"] = torch.zeros(columns)
    return {name: tensor.requires_grad_() for name, tensor in parameters.items()}
