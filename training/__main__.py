"""Train the builtin engine on WCXB, and score it in cross-validation by site.

    python -m training WCXB_FOLDER                     report on five folds
    python -m training WCXB_FOLDER --write             and then replace the bundled weights
    python -m training WCXB_FOLDER --write --folds 0   only that

It needs torch. The same seed gives the same weights on the same machine.
"""

import argparse
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from pulpie_cli.extract.builtin.engine import BUNDLED_WEIGHTS, BuiltinEngine
from training.evaluate import format_scores, score_page
from training.fit import Hyperparameters, fit
from training.wcxb import TrainingExample, WcxbPage, build_example, load_pages


def train(
    examples: list[TrainingExample], config: Hyperparameters, file: Path, held_out: list[WcxbPage]
) -> dict[WcxbPage, float]:
    """Write a model that has seen no site of `held_out`, and score it on those pages."""
    sites = {page.site for page in held_out}
    np.savez(file, **fit([e for e in examples if e.page.site not in sites], config))
    engine = BuiltinEngine(file)
    return {page: score_page(page, engine) for page in held_out}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds html/ and ground-truth/")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="train on all pages, for the wheel")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep each fold's model here")
    arguments = parser.parse_args()
    pages, config, folds = (
        load_pages(arguments.data),
        Hyperparameters(seed=arguments.seed),
        arguments.folds,
    )
    if not pages:
        parser.error(f"{arguments.data / 'html'} holds no pages")
    with ProcessPoolExecutor(os.cpu_count()) as pool, tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        examples = list(filter(None, pool.map(build_example, pages, chunksize=16)))
        jobs = [(BUNDLED_WEIGHTS, [])] if arguments.write else []
        jobs += [
            (folder / f"{fold}.npz", [page for page in pages if page.fold(folds) == fold])
            for fold in range(folds)
        ]
        runs = [pool.submit(train, examples, config, *job) for job in jobs]
        scores = {page: value for run in runs for page, value in run.result().items()}
    if scores:
        print(format_scores(scores))


if __name__ == "__main__":
    main()
