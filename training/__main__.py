"""Train the builtin engine, and score it in cross-validation by site.

    python -m training DATA                     report on five folds
    python -m training DATA --write             and then replace the bundled weights
    python -m training DATA --write --folds 0   only that

DATA holds wcxb/, trafilatura/ and fundus/: see `bench/main_content.py --help`. It needs torch, and
uses the GPU if there is one. On a CPU, the same seed gives the same weights on the same machine.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch

from pulpie_cli.extract.builtin.engine import BUNDLED_WEIGHTS
from training.datasets import LOADERS, load_pages
from training.evaluate import cross_validate, format_scores
from training.examples import build_example
from training.fit import Hyperparameters, fit


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="train on all pages, for the wheel")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep each fold's model here")
    arguments = parser.parse_args()
    pages, folds = load_pages(arguments.data), arguments.folds
    if missing := LOADERS.keys() - {page.dataset for page in pages}:
        parser.error(f"{arguments.data} holds no pages of {', '.join(sorted(missing))}")
    if folds < 2 and not (folds == 0 and arguments.write):
        parser.error("give two folds or more, or --folds 0 with --write")
    with ProcessPoolExecutor() as pool:
        examples = list(filter(None, pool.map(build_example, pages, chunksize=16)))
    # The model after the last fold's leaves nothing out.
    models = np.arange(folds + arguments.write)
    included = np.not_equal.outer([e.page.fold(folds) if folds else -1 for e in examples], models)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    trained = fit(examples, included, Hyperparameters(seed=arguments.seed), device)
    if arguments.write:
        np.savez(BUNDLED_WEIGHTS, **trained.pop())
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for fold, arrays in enumerate(trained):
            np.savez(folder / f"{fold}.npz", **arrays)
        if folds:
            print(format_scores(cross_validate(pages, folder)))


if __name__ == "__main__":
    main()
