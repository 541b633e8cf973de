"""Fitting the network with torch."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

from pulpie_cli.extract.builtin.inputs import Bags, Inputs, build_inputs
from pulpie_cli.extract.builtin.network import PAGE_TYPES, ROUNDS, BlockNetwork, Outputs
from training.wcxb import Example

_HIDDEN = re.compile(r"(blocks|boxes)\d*\.weights")


@dataclass(frozen=True)
class Plan:
    width: int = 48
    embedding: int = 12
    epochs: int = 14
    pages_per_step: int = 8
    rate: float = 4e-3
    """AdamW's. The hidden layers are fitted with Muon, which does better on unseen sites."""
    hidden_rate: float = 1e-2
    hidden_decay: float = 0.05
    decay: float = 0.01
    embedding_decay: float = 1.0
    dropout: float = 0.2
    feature_dropout: float = 0.25
    token_dropout: float = 0.5
    blind_share: float = 0.4
    """Of pages, seen with no words or no names, as on a site in another language."""
    word_sites: int = 40
    """A word enters the vocabulary when this many sites use it."""
    name_sites: int = 12
    type_weight: float = 0.1
    averaging: float = 0.995
    seed: int = 0


class _Trainable(BlockNetwork):
    def __init__(self, parameters: dict[str, torch.Tensor], plan: Plan) -> None:
        super().__init__(parameters)
        self.plan = plan

    def embed(self, name, bags):
        blind = torch.rand(()) < self.plan.blind_share
        kept = (torch.rand(len(bags.rows)) > (1 if blind else self.plan.token_dropout)).float()
        sums = functional.embedding_bag(
            bags.rows,
            self.parameters[name],
            bags.bounds,
            mode="sum",
            per_sample_weights=kept,
            include_last_offset=True,
        )
        return sums / self.totals(kept[:, None])[bags.bounds].diff(dim=0).clip(min=1).sqrt()

    def linear_of_parts(self, name, parts):
        return self.linear(name, self.join(parts))

    def standard(self, name, features):
        return _dropout(super().standard(name, features), self.plan.feature_dropout)

    def softmax(self, logits):
        return logits.softmax(0)

    def totals(self, values):
        return functional.pad(values.cumsum(0), (0, 0, 1, 0))

    def take(self, values, rows):
        return values.index_select(0, rows)

    def join(self, parts):
        return torch.cat(list(parts), dim=1)

    def activate(self, values):
        return _dropout(values.relu(), self.plan.dropout)

    def places(self, count):
        return torch.arange(count)


def _dropout(values: torch.Tensor, rate: float) -> torch.Tensor:
    # One mask for the whole page, or averaging over its blocks would undo it.
    return values * functional.dropout(torch.ones(values.shape[1]), rate)


def fit(examples: Sequence[Example], plan: Plan) -> dict[str, np.ndarray]:
    """The vocabularies and the trained parameters, as the engine loads them."""
    # Pages are too small for threads to pay, and one thread makes the result repeatable.
    torch.set_num_threads(1)
    torch.manual_seed(plan.seed)
    examples = [example for example in examples if example.matched.any()]
    words = _vocabulary(((e.page.site, e.features.words.keys) for e in examples), plan.word_sites)
    names = _vocabulary(((e.page.site, e.features.names.keys) for e in examples), plan.name_sites)
    pages = [_as_tensors(build_inputs(example.features, words, names)) for example in examples]
    parameters = _initial(pages[0], len(words), len(names), plan)
    scales = _scales(pages)
    network, tensors = _Trainable(parameters | scales, plan), list(parameters.values())
    average = [tensor.detach().clone() for tensor in tensors]
    order = torch.cat([torch.randperm(len(pages)) for _ in range(plan.epochs)])
    steps = order.split(plan.pages_per_step)
    schedules = _schedules(parameters, plan, len(steps))
    for step in steps:
        for index in step.tolist():
            _loss(network.run(pages[index]), examples[index], plan).backward()
        torch.nn.utils.clip_grad_norm_(tensors, 1.0, foreach=True)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
        with torch.no_grad():
            for mean, tensor in zip(average, tensors, strict=True):
                mean.lerp_(tensor, 1 - plan.averaging)
    trained = dict(zip(parameters, average, strict=True)) | scales
    return {name: tensor.numpy() for name, tensor in trained.items()} | {
        "words.keys": words,
        "names.keys": names,
    }


def _schedules(parameters: dict[str, torch.Tensor], plan: Plan, steps: int) -> list[OneCycleLR]:
    """An optimiser for the hidden layers and one for the rest, each with its rate over time."""
    rest = dict(parameters)
    embeddings = [rest.pop("words"), rest.pop("names")]
    hidden = [rest.pop(name) for name in parameters if _HIDDEN.fullmatch(name)]
    groups = [
        {"params": embeddings, "weight_decay": plan.embedding_decay},
        {"params": list(rest.values()), "weight_decay": plan.decay},
    ]
    adam = torch.optim.AdamW(groups, fused=True)
    muon = torch.optim.Muon(hidden, weight_decay=plan.hidden_decay, adjust_lr_fn="match_rms_adamw")
    cycle = partial(OneCycleLR, total_steps=steps, pct_start=0.1, anneal_strategy="linear")
    return [cycle(adam, plan.rate), cycle(muon, plan.hidden_rate, cycle_momentum=False)]


def _loss(outputs: Outputs, example: Example, plan: Plan) -> torch.Tensor:
    """Cross-entropy keeps the scores calibrated; a smooth F1 aims them at the measure."""
    sizes, matched = torch.from_numpy(example.sizes), torch.from_numpy(example.matched)
    logits, sizes = outputs.blocks, sizes * torch.from_numpy(example.trusted)
    weights = sizes**0.7
    entropy = functional.binary_cross_entropy_with_logits(
        logits, matched / sizes.clip(min=1), weights / weights.sum(), reduction="sum"
    )
    chances = logits.sigmoid()
    f1 = 2 * (chances @ matched) / (chances @ sizes + example.wanted)
    page_type = PAGE_TYPES.index(example.page.kind)
    typed = sum(each.log_softmax(0)[page_type] for each in outputs.page_types)
    return entropy - f1 - plan.type_weight * typed


def _scales(pages: Sequence[Inputs]) -> dict[str, torch.Tensor]:
    """What brings every feature to about the same range."""
    scales = {}
    for name in ("blocks", "boxes"):
        features = torch.cat([getattr(page, name) for page in pages])
        scales |= {f"{name}.mean": features.mean(0), f"{name}.scale": 0.5 / (features.std(0) + 0.1)}
    return scales


def _vocabulary(pages: Iterable[tuple[str, np.ndarray]], least_sites: int) -> np.ndarray:
    by_site = defaultdict(list)
    for site, keys in pages:
        by_site[site].append(keys)
    once_a_site = [np.unique(np.concatenate(keys)) for keys in by_site.values()]
    keys, sites = np.unique(np.concatenate(once_a_site), return_counts=True)
    return keys[sites >= least_sites]


def _as_tensors(page: Inputs) -> Inputs:
    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array))

    return Inputs(*(Bags(*map(tensor, p)) if isinstance(p, Bags) else tensor(p) for p in page))


def _initial(page: Inputs, words: int, names: int, plan: Plan) -> dict[str, torch.Tensor]:
    width, embedding = plan.width, plan.embedding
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
