"""Fit the weights of `confidence`, and show how well it foretells word F1 on unseen sites.

    python -m training WCXB_FOLDER --keep MODELS
    python -m training.confidence WCXB_FOLDER MODELS

Each page is read by the model that did not see its site, and its confidence comes from weights
that were fitted on the other folds. This needs no torch.
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pulpie_cli.core.document import Include
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.metadata.page_type import confidence_features
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers import html
from training.evaluate import visible_text
from training.wcxb import Page, choice_on, pages_in, word_f1

_EDGES = (0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01)
_STEPS = 25


class Result(NamedTuple):
    fold: int
    f1: float
    confidence: float
    signs: dict[str, float]
    """Empty where no engine chose, and the confidence is a constant."""
    has_right_type: bool


def result_of(page: Page, fold: int, engine: BuiltinEngine) -> Result | None:
    """None for a page that is refused."""
    options = ExtractOptions()
    try:
        document = html.read(page.resource(), options, Include.METADATA, engine)
    except PulpieError:
        return None
    choice = document.engine and choice_on(page, engine, options)[0]
    return Result(
        fold,
        word_f1(visible_text(document.markdown), page.main_text),
        document.metadata["confidence"],
        confidence_features(choice, choice.prediction) if choice else {},
        document.metadata["page_type"] == page.kind,
    )


def fit(results: list[Result]) -> np.ndarray:
    """Logistic regression by Newton's method."""
    rows = np.array([list(each.signs.values()) for each in results if each.signs])
    wanted = np.array([each.f1 for each in results if each.signs])
    weights = np.zeros(rows.shape[1])
    for _ in range(_STEPS):
        found = _logistic(rows @ weights)
        curvature = (rows.T * found * (1 - found)) @ rows
        weights += np.linalg.solve(curvature, rows.T @ (wanted - found))
    return weights


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


def report(results: list[Result], folds: int) -> None:
    weights = [fit([each for each in results if each.fold != fold]) for fold in range(folds)]
    f1 = np.array([each.f1 for each in results])
    confidence = np.array(
        [
            _logistic(weights[each.fold] @ list(each.signs.values()))
            if each.signs
            else each.confidence
            for each in results
        ]
    )
    ranks = [values.argsort().argsort() for values in (confidence, f1)]
    print(f"Pearson {np.corrcoef(confidence, f1)[0, 1]:.3f}")
    print(f"Spearman {np.corrcoef(*ranks)[0, 1]:.3f}")
    print(f"Right page type {np.mean([each.has_right_type for each in results]):.3f}")
    print("\n| Confidence | Pages | Its mean | Mean word F1 |\n| --- | --- | --- | --- |")
    for low, high in pairwise(_EDGES):
        if (inside := (low <= confidence) & (confidence < high)).any():
            means = f"{confidence[inside].mean():.3f} | {f1[inside].mean():.3f}"
            print(f"| {low} to {min(high, 1)} | {inside.sum()} | {means} |")
    names = next(each.signs for each in results if each.signs)
    print("\nWEIGHTS =", dict(zip(names, fit(results).round(3).tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    arguments = parser.parse_args()
    folds = len(list(arguments.models.glob("*.npz")))
    if folds < 2:
        parser.error(f"{arguments.models} does not hold a model for each fold")
    engines = [BuiltinEngine(arguments.models / f"{fold}.npz") for fold in range(folds)]
    placed = ((page, page.fold(folds)) for page in pages_in(arguments.data))
    results = (result_of(page, fold, engines[fold]) for page, fold in placed)
    report(list(filter(None, results)), folds)


if __name__ == "__main__":
    main()
