"""Time the pulpie engine beside `pulpie.Extractor`, on the same pages and the same weights.

    python bench/engine_speed.py PAGES [--pages N] [--model NAME] [--keep FOLDER]

PAGES is a folder of HTML files. With no --model the weights are random, in the shape of
EuroBERT-210m. It needs the model extra, and uses the GPU if there is one. Each implementation
converts HTML to Markdown in its own process. Memory is measured on Linux and macOS only.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reporting import header, parser_for, row

from pulpie_cli import Failed, get, get_many
from pulpie_cli.core.document import Content
from pulpie_cli.extract.encoder.labels import simplify
from pulpie_cli.extract.engines import load_labeller
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.text.decoding import decode

EUROBERT_210M = {
    "vocab_size": 128_256,
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "rms_norm_eps": 1e-5,
    "initializer_range": 0.02,
}
MIN_SAMPLE_PAGES = 60  # The tokenizer learns from these, and the timed pages are among them.
CPU_PAGES, GPU_PAGES = 2, 300
# With unscaled random weights, attention is so even that all of a chunk's blocks get one label.
ATTENTION_SCALE = 3.0
COLUMNS = ("Seconds", "CPU seconds", "Times as fast", "Peak GB", "Share of memory")
WARM_UP = "<p>A first page pays for what is set up only once.</p>"


def sample_evenly(items: list, count: int) -> list:
    """Return the middle item of each of `count` equal parts of `items`."""
    count = min(count, len(items))
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def read_page(file: Path) -> str:
    return decode(file.read_bytes())


def build_model(folder: Path, texts: list[str]) -> None:
    """Write a model with random weights, and a byte-pair tokenizer trained on `texts`."""
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    from tests import checkpoint

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        special_tokens=checkpoint.SPECIAL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    checkpoint.build(folder, tokenizer=tokenizer, focus=ATTENTION_SCALE, **EUROBERT_210M)


def prepare_job(job: dict) -> dict:
    import torch

    count = job["pages"] or (GPU_PAGES if torch.cuda.is_available() else CPU_PAGES)
    files = sample_evenly(sorted(Path(job["folder"]).glob("*.html")), max(count, MIN_SAMPLE_PAGES))
    texts = {str(file): simplify(read_page(file))[0] for file in files}
    model = job["model"] or job["keep"]
    if not (job["model"] or Path(model, "config.json").exists()):
        build_model(Path(model), list(texts.values()))
    return {
        "model": model,
        "files": sample_evenly(sorted(texts, key=lambda f: len(texts[f])), count),
    }


def run_library(job: dict) -> dict:
    from pulpie import Extractor, chunker

    pages = [read_page(Path(file)) for file in job["files"]]
    extractor = Extractor(job["model"])
    extractor.extract(WARM_UP)
    results, costs = measure(lambda: [extractor.extract(page) for page in pages])
    blocks = (chunker.extract_blocks(simplify(page)[0]) for page in pages)
    return costs | {
        "labels": [result.labels for result in results],
        "chunks": [len(tokens) for each in blocks for tokens, _ in extractor._chunk(each)],
        "device": str(extractor.device),
    }


def run_engine(job: dict) -> dict:
    os.environ["PULPIE_DTYPE"] = job["dtype"]
    pages = [read_page(Path(file)) for file in job["files"]]
    # A recipe would extract some pages without the model.
    options = ExtractOptions(engine="pulpie", model=job["model"], shared=False, no_recipes=True)
    get(Content(WARM_UP.encode()), extract=options)
    sources = [Content(page.encode(), content_type="text/html; charset=utf-8") for page in pages]
    results, costs = measure(lambda: list(get_many(sources, extract=options)))
    if failures := [result.error for result in results if isinstance(result, Failed)]:
        print(f"{len(failures)} pages gave no Markdown. {failures[0]}", file=sys.stderr)
    labeller = load_labeller(options)
    return costs | {"labels": [labeller.label(page).labels for page in pages]}


def measure(work) -> tuple[object, dict]:
    """Return the result of `work`, its time, and the peak memory of the process so far."""
    import torch

    started, cpu_started = time.perf_counter(), time.process_time()
    result = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - cpu_started,
        "bytes": peak * (1 if sys.platform == "darwin" else 1024),
        "gpu_bytes": torch.cuda.max_memory_allocated() if torch.cuda.is_available() else 0,
    }


def run_in_subprocess(step, **job) -> dict:
    """Run one step of this script in a new process, with an empty label cache."""
    with tempfile.TemporaryDirectory() as home:
        process = subprocess.run(
            [sys.executable, __file__, "--step", step.__name__],
            input=json.dumps(job).encode(),
            stdout=subprocess.PIPE,
            env=os.environ | {"PULPIE_HOME": home},
            check=True,
        )
    return json.loads(process.stdout.splitlines()[-1])


def print_row(name: str, run: dict, library: dict) -> None:
    pairs = [
        (label, found.get(item))
        for expected, found in zip(library["labels"], run["labels"], strict=True)
        for item, label in expected.items()
    ]
    agreed = sum(one == other for one, other in pairs)
    row(
        name,
        f"{run['seconds']:.1f}",
        f"{run['cpu_seconds']:.1f}",
        f"{library['seconds'] / run['seconds']:.2f}",
        f"{run['bytes'] / 1e9:.2f}",
        f"{run['bytes'] / library['bytes']:.2f}",
        f"{run['gpu_bytes'] / 1e9:.2f}",
        f"{agreed} of {len(pairs)} ({agreed / len(pairs):.1%})",
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", metavar="PAGES")
    parser.add_argument("--pages", type=int, help=f"default: {CPU_PAGES}, or {GPU_PAGES} on CUDA")
    parser.add_argument("--model", help="real weights")
    parser.add_argument("--keep", help="keep the random weights here for the next run")
    arguments = vars(parser.parse_args())
    if not any(Path(arguments["folder"]).glob("*.html")):
        parser.error(f"{arguments['folder']} holds no HTML files")
    with tempfile.TemporaryDirectory() as scratch:
        job = run_in_subprocess(prepare_job, **arguments | {"keep": arguments["keep"] or scratch})
        library = run_in_subprocess(run_library, **job)
        labels = [label for page in library["labels"] for label in page.values()]
        print(
            f"{arguments['model'] or 'Random weights'} on {library['device']}: "
            f"{len(job['files'])} pages, {sum(library['chunks']):,} tokens in "
            f"{len(library['chunks'])} chunks, the longest of {max(library['chunks']):,}; "
            f"{labels.count('main')} of {len(labels)} blocks are main."
        )
        header("", *COLUMNS, "GPU GB", "Same labels")
        print_row("pulpie.Extractor", library, library)
        for dtype in ("bfloat16", "float32"):
            print_row(
                f"pulpie engine, {dtype}",
                run_in_subprocess(run_engine, **job, dtype=dtype),
                library,
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--step"]:
        print(json.dumps(globals()[sys.argv[2]](json.load(sys.stdin))))
    else:
        main()
