"""Fit the weights of `confidence`, and show how well it predicts word F1 on unseen sites.

    python -m training DATA --keep MODELS
    python -m training.confidence DATA MODELS

Each page of WCXB is read by the model that did not see its site, and its confidence comes from
weights that were fitted on the other folds. This needs no torch.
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
from training.datasets import LabelledPage, load_wcxb
from training.evaluate import load_fold_engines, visible_text, word_f1
from training.examples import run_engine

_BIN_EDGES = (0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01)
_NEWTON_STEPS = 25


class PageResult(NamedTuple):
    """How a model did on a page from a site that it had not seen."""

    fold: int
    f1: float
    confidence: float
    features: dict[str, float]
    """Empty if no engine was used, in which case the confidence is a constant."""
    has_right_type: bool


def evaluate_page(page: LabelledPage, fold: int, engine: BuiltinEngine) -> PageResult | None:
    """Convert the page and score the result. Return None if the conversion fails."""
    options = ExtractOptions()
    try:
        document = html.read(page.resource(), options, Include.METADATA, engine)
    except PulpieError:
        return None
    selection = document.engine and run_engine(page, engine, options)[0]
    return PageResult(
        fold,
        word_f1(visible_text(document.markdown), page.main_text),
        document.metadata["confidence"],
        confidence_features(selection, selection.prediction) if selection else {},
        document.metadata["page_type"] == page.page_type,
    )


def fit_weights(results: list[PageResult]) -> np.ndarray:
    """Return the weights of a logistic regression on F1, by Newton's method."""
    rows = np.array([list(each.features.values()) for each in results if each.features])
    targets = np.array([each.f1 for each in results if each.features])
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        predicted = _sigmoid(rows @ weights)
        hessian = (rows.T * predicted * (1 - predicted)) @ rows
        weights += np.linalg.solve(hessian, rows.T @ (targets - predicted))
    return weights


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


def print_report(results: list[PageResult], folds: int) -> None:
    """Print the cross-validated correlation and calibration, then the weights for all pages."""
    weights = [
        fit_weights([each for each in results if each.fold != fold]) for fold in range(folds)
    ]
    f1 = np.array([each.f1 for each in results])
    confidence = np.array(
        [
            _sigmoid(weights[each.fold] @ list(each.features.values()))
            if each.features
            else each.confidence
            for each in results
        ]
    )
    ranks = [values.argsort().argsort() for values in (confidence, f1)]
    print(f"Pearson {np.corrcoef(confidence, f1)[0, 1]:.3f}")
    print(f"Spearman {np.corrcoef(*ranks)[0, 1]:.3f}")
    print(f"Right page type {np.mean([each.has_right_type for each in results]):.3f}")
    print("\n| Confidence | Pages | Mean confidence | Mean word F1 |\n| --- | --- | --- | --- |")
    for low, high in pairwise(_BIN_EDGES):
        if (inside := (low <= confidence) & (confidence < high)).any():
            means = f"{confidence[inside].mean():.3f} | {f1[inside].mean():.3f}"
            print(f"| {low} to {min(high, 1)} | {inside.sum()} | {means} |")
    names = next(each.features for each in results if each.features)
    print(
        "\nCONFIDENCE_WEIGHTS =",
        dict(zip(names, fit_weights(results).round(3).tolist(), strict=True)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    arguments = parser.parse_args()
    engines = load_fold_engines(arguments.models)
    folds = len(engines)
    pages = ((page, page.fold(folds)) for page in load_wcxb(arguments.data / "wcxb"))
    results = (evaluate_page(page, fold, engines[fold]) for page, fold in pages)
    print_report(list(filter(None, results)), folds)


if __name__ == "__main__":
    main()
