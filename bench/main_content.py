"""Score the main content that pulpie and trafilatura find in three public data sets.

    python bench/main_content.py DATA --models MODELS   pulpie, on sites that its model did not see
    python bench/main_content.py DATA --trafilatura

MODELS is the folder from `python -m training DATA --keep MODELS`. The bundled model cannot be
scored here, since it was trained on these pages. DATA holds any of these folders:

    wcxb/          html/ and ground-truth/, from the development split of the Web Content
                   Extraction Benchmark. Scored by word F1, averaged over pages.
    trafilatura/   git clone https://github.com/adbar/trafilatura, at e90b0ef. Scored by the F1 of
                   the snippets that must and must not appear, counted over all pages.
    fundus/        git clone https://github.com/flairNLP/fundus, at 18da6e5. Scored by word F1
                   against each article's title, summary, headlines and paragraphs.
"""

import json
import subprocess
import sys
from pathlib import Path

import peers
from reporting import parser_for

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from training.datasets import LabelledPage, load_pages
from training.evaluate import Score, cross_validate, format_scores, score_text

TRAFILATURA_SCRIPT = """
import gzip, json, pathlib, sys, trafilatura
for file in map(pathlib.Path, json.load(sys.stdin)):
    body = file.read_bytes()
    body = gzip.decompress(body).decode() if file.suffix == ".gz" else body
    print(json.dumps(trafilatura.extract(body, include_comments=False) or ""))
"""


def score_trafilatura(pages: list[LabelledPage]) -> dict[LabelledPage, Score]:
    """Score trafilatura's plain text, without comments."""
    output = subprocess.check_output(
        [peers.trafilatura("python"), "-c", TRAFILATURA_SCRIPT],
        input=json.dumps([str(page.file) for page in pages]).encode(),
    )
    texts = map(json.loads, output.splitlines())
    return {page: score_text(page, text) for page, text in zip(pages, texts, strict=True)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    tools = parser.add_mutually_exclusive_group(required=True)
    tools.add_argument("--models", type=Path)
    tools.add_argument("--trafilatura", action="store_true")
    arguments = parser.parse_args()
    pages, models = load_pages(arguments.data), arguments.models
    if not pages:
        parser.error(f"{arguments.data} holds none of the data sets")
    print(format_scores(cross_validate(pages, models) if models else score_trafilatura(pages)))


if __name__ == "__main__":
    main()
