"""Fit the network with torch.

Several models, such as one for each fold, are fitted side by side. The first axis of a parameter
and the second axis of an activation is the model, so a GPU fits them all in the time of one.
"""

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
    build_inputs,
)
from training.batches import Batch, join_pages
from training.examples import BlockTargets, TrainingExample

_HIDDEN_WEIGHTS = re.compile(r"(blocks|boxes)\d*\.weights")

Parameters = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of a training run. The defaults made the bundled weights."""

    width: int = 48
    embedding_width: int = 12
    epochs: int = 14
    pages_per_step: int = 16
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
    min_word_sites: int = 60
    """A word enters the vocabulary when this many sites use it."""
    min_name_sites: int = 15
    page_type_loss_weight: float = 0.1
    ema_decay: float = 0.995
    """The result is an exponential moving average of the parameters, with this decay."""
    seed: int = 0


class TorchNetwork(BlockNetwork):
    """The network in torch, for one batch, with dropout."""

    def __init__(self, parameters: Parameters, config: Hyperparameters, batch: Batch) -> None:
        super().__init__(parameters)
        self.config, self.batch = config, batch
        self.models = len(parameters["output.bias"])

    def pages_of(self, name: str) -> torch.Tensor:
        """Return the page of each row that the layer or embedding `name` gives."""
        _, blocks, boxes = self.batch
        if name == "names":
            return torch.cat([blocks, blocks, boxes])
        return boxes if name.startswith("boxes") else blocks

    def page_mask(self, rate: float, width: int) -> torch.Tensor:
        """Return a random mask for each page. Averaging would undo one for each block."""
        roots = self.batch.inputs.roots
        return torch.rand(len(roots), self.models, width, device=roots.device) >= rate

    def drop_out(self, name: str, values: torch.Tensor, rate: float) -> torch.Tensor:
        return values * (self.page_mask(rate, values.shape[2]) / (1 - rate))[self.pages_of(name)]

    def embed(self, name, bags):
        kept = (
            torch.rand(len(bags.rows), device=bags.rows.device) >= self.config.token_dropout
        ).float()
        sums = functional.embedding_bag(
            bags.rows,
            self.parameters[name].transpose(0, 1).flatten(1),
            bags.bounds,
            mode="sum",
            per_sample_weights=kept,
            include_last_offset=True,
        )
        sizes = self.prefix_sums(kept[:, None, None])[bags.bounds].diff(dim=0).clip(min=1)
        mask = self.page_mask(self.config.embedding_dropout, 1)[self.pages_of(name)]
        return sums.unflatten(1, (self.models, -1)) * (mask / sizes.sqrt())

    def standardize(self, name, features):
        return self.drop_out(name, super().standardize(name, features), self.config.feature_dropout)

    def layer(self, name, parts, page_type=None):
        summed = self.linear(name, self.concat(parts))
        if page_type is not None:
            summed = summed + self.take(self.linear(f"{name}.type", page_type), self.pages_of(name))
        return self.drop_out(name, summed.relu(), self.config.dropout)

    def linear(self, name, values):
        weights, bias = self.parameters[f"{name}.weights"], self.parameters[f"{name}.bias"]
        return (values.transpose(0, 1) @ weights).transpose(0, 1) + bias

    def softmax(self, logits):
        return logits.softmax(-1)

    def prefix_sums(self, values):
        # Sums along the last axis are several times as fast.
        sums = functional.pad(values.permute(1, 2, 0), (1, 0)).cumsum(2)
        return sums.permute(2, 0, 1).contiguous()

    def take(self, values, rows):
        return values.index_select(0, rows)

    def concat(self, parts):
        return torch.cat(list(parts), dim=2)

    def arange(self, count):
        return torch.arange(count, device=self.batch.block_pages.device)


class _Muon(torch.optim.Optimizer):
    """The Muon optimizer for a stack of matrices. torch's own takes one matrix at a time."""

    _MOMENTUM = 0.95
    _NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
    _ITERATIONS = 5
    _ADAMW_RMS = 0.2  # Updates are scaled to this, which is about AdamW's.

    @torch.no_grad()
    def step(self):
        (group,), (a, b, c) = self.param_groups, self._NEWTON_SCHULZ
        for tensor in group["params"]:
            momentum = self.state[tensor].setdefault("momentum", torch.zeros_like(tensor))
            update = tensor.grad.lerp(
                momentum.lerp_(tensor.grad, 1 - self._MOMENTUM), self._MOMENTUM
            )
            update /= update.norm(dim=(1, 2), keepdim=True).clip(min=1e-7)
            for _ in range(self._ITERATIONS):
                gram = update.mT @ update
                update = update.baddbmm(update, gram.baddbmm(gram, gram, beta=b, alpha=c), beta=a)
            tensor.mul_(1 - group["lr"] * group["weight_decay"])
            tensor.sub_(update, alpha=group["lr"] * self._ADAMW_RMS * max(tensor.shape[1:]) ** 0.5)


def fit(
    examples: Sequence[TrainingExample],
    included: np.ndarray,
    config: Hyperparameters,
    device: str = "cpu",
) -> list[dict[str, np.ndarray]]:
    """Train a model for each column of `included`, which says whether it learns from each example.

    Return each one's arrays, as the engine loads them. The vocabularies and the scales of the
    features use no labels, and are shared.
    """
    torch.manual_seed(config.seed)
    words = _build_vocabulary(
        ((e.page.site, e.features.words.keys) for e in examples), config.min_word_sites
    )
    names = _build_vocabulary(
        ((e.page.site, e.features.names.keys) for e in examples), config.min_name_sites
    )
    pages = [build_inputs(example.features, words, names) for example in examples]
    models, page_weights = included.shape[1], torch.tensor(included, device=device).float()
    parameters = _initial_parameters(pages[0], len(words), len(names), models, config, device)
    scales = _feature_scales(pages, models, device)
    tensors = list(parameters.values())
    average = [tensor.detach().clone() for tensor in tensors]
    order = torch.cat([torch.randperm(len(pages)) for _ in range(config.epochs)])
    steps = [step.tolist() for step in order.split(config.pages_per_step)]
    schedules = _build_schedules(parameters, config, len(steps))
    for step in steps:
        batch = join_pages([pages[index] for index in step], device)
        outputs = TorchNetwork(parameters | scales, config, batch).forward(batch.inputs)
        losses = _page_losses(outputs, batch, [examples[index] for index in step], config)
        (losses * page_weights[step]).sum().backward()
        _normalize_gradients(tensors)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
        with torch.no_grad():
            for mean, tensor in zip(average, tensors, strict=True):
                mean.lerp_(tensor, 1 - config.ema_decay)
    trained = dict(zip(parameters, average, strict=True)) | scales
    arrays = {name: tensor.cpu().numpy() for name, tensor in trained.items()}
    vocabularies = {"words.keys": words, "names.keys": names}
    return [
        {name: array[model] for name, array in arrays.items()} | vocabularies
        for model in range(models)
    ]


def _normalize_gradients(tensors: Sequence[torch.Tensor]) -> None:
    """Clip each model's gradient to a norm of 1."""
    norms = torch.cat([tensor.grad.flatten(1) for tensor in tensors], 1).norm(dim=1).clip(min=1)
    for tensor in tensors:
        tensor.grad /= norms.view(-1, *[1] * (tensor.dim() - 1))


def _build_schedules(
    parameters: Parameters, config: Hyperparameters, steps: int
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
    muon = _Muon(hidden, {"lr": 0, "weight_decay": config.hidden_weight_decay})
    cycle = partial(OneCycleLR, total_steps=steps, pct_start=0.1, anneal_strategy="linear")
    return [
        cycle(adam, config.learning_rate),
        cycle(muon, config.hidden_learning_rate, cycle_momentum=False),
    ]


def _page_losses(
    outputs: NetworkOutputs,
    batch: Batch,
    examples: Sequence[TrainingExample],
    config: Hyperparameters,
) -> torch.Tensor:
    """Return the loss of each page and model.

    It has cross-entropy to calibrate the scores, and a soft F1 to match the metric.
    """
    logits = outputs.blocks
    joined = np.concatenate([example.targets for example in examples], axis=1)
    targets = BlockTargets(*torch.from_numpy(joined).to(logits.device)[..., None])

    def page_sums(values: torch.Tensor) -> torch.Tensor:
        return logits.new_zeros(len(examples), logits.shape[1]).index_add(
            0, batch.block_pages, values
        )

    cross_entropy = page_sums(
        targets.weights * (functional.softplus(logits) - targets.content * logits)
    )
    kept = logits.sigmoid() * targets.words
    f1 = 2 * page_sums(kept * targets.content) / (page_sums(kept) + 1)
    types = logits.new_tensor([[e.page.page_type == name for name in PAGE_TYPES] for e in examples])
    type_log_likelihood = sum(
        (each.log_softmax(2) * types[:, None]).sum(2) for each in outputs.page_types
    )
    return cross_entropy - f1 - config.page_type_loss_weight * type_log_likelihood


def _feature_scales(pages: Sequence[NetworkInputs], models: int, device: str) -> Parameters:
    """Return the mean and scale that bring each feature to about the same range."""
    scales = {}
    for name in ("blocks", "boxes"):
        features = torch.from_numpy(np.concatenate([getattr(page, name) for page in pages]))
        scales |= {f"{name}.mean": features.mean(0), f"{name}.scale": 0.5 / (features.std(0) + 0.1)}
    return {name: tensor.repeat(models, 1).to(device) for name, tensor in scales.items()}


def _build_vocabulary(pages: Iterable[tuple[str, np.ndarray]], min_sites: int) -> np.ndarray:
    """Return the sorted token keys that at least `min_sites` sites use."""
    by_site = defaultdict(list)
    for site, keys in pages:
        by_site[site].append(keys)
    unique_by_site = [np.unique(np.concatenate(keys)) for keys in by_site.values()]
    keys, sites = np.unique(np.concatenate(unique_by_site), return_counts=True)
    return keys[sites >= min_sites]


def _initial_parameters(
    page: NetworkInputs, words: int, names: int, models: int, config: Hyperparameters, device: str
) -> Parameters:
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
        "words": torch.randn(models, words, embedding) * 0.02,
        "names": torch.randn(models, names, embedding) * 0.02,
    }
    for name, (rows, columns) in shapes.items():
        parameters[f"{name}.weights"] = torch.randn(models, rows, columns) * 0.6 / rows**0.5
        parameters[f"{name}.bias"] = torch.zeros(models, columns)
    return {name: tensor.to(device).requires_grad_() for name, tensor in parameters.items()}
