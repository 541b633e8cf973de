"""Time the pulpie engine beside `pulpie.Extractor`, on the same pages and the same weights.

    python bench/engine_speed.py PAGES [--pages N] [--model NAME] [--keep FOLDER]

PAGES is a folder of HTML files. With no --model the weights are random, in the shape of
EuroBERT-210m. It needs the model extra, and takes the GPU if there is one. Each contender has a
process of its own, and goes from HTML to Markdown. Memory is measured on Linux and macOS only.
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
from pulpie_cli.extract.encoder.simplify import simplify
from pulpie_cli.extract.engines import load_labeller
from pulpie_cli.extract.options import ExtractOptions

EUROBERT_210M = {
    "vocab_size": 128_256,
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "rms_norm_eps": 1e-5,
    "initializer_range": 0.02,
}
SAMPLE = 60  # pages that the tokenizer learns from, and the timed ones are chosen from
CPU_PAGES, GPU_PAGES = 2, 300
# As drawn, attention is so even that all of a chunk's blocks get one label, in any arithmetic.
FOCUS = 3.0
COLUMNS = ("Seconds", "CPU seconds", "Times as fast", "Peak GB", "Share of memory")
WARM_UP = "<p>A first page pays for what is set up only once.</p>"


def evenly(items: list, count: int) -> list:
    """The middle one of each of `count` equal shares."""
    count = min(count, len(items))
    return [items[(2 * share + 1) * len(items) // (2 * count)] for share in range(count)]


def read(file: Path) -> str:
    return file.read_text("utf-8", "replace")


def build_model(folder: Path, texts: list[str]) -> None:
    """Random weights, with a byte-pair tokenizer that has learnt from pages like these."""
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
    checkpoint.build(folder, tokenizer=tokenizer, focus=FOCUS, **EUROBERT_210M)


def prepare(job: dict) -> dict:
    import torch

    count = job["pages"] or (GPU_PAGES if torch.cuda.is_available() else CPU_PAGES)
    files = evenly(sorted(Path(job["folder"]).glob("*.html")), max(count, SAMPLE))
    texts = {str(file): simplify(read(file))[0] for file in files}
    model = job["model"] or job["keep"]
    if not (job["model"] or Path(model, "config.json").exists()):
        build_model(Path(model), list(texts.values()))
    return {"model": model, "files": evenly(sorted(texts, key=lambda f: len(texts[f])), count)}


def run_library(job: dict) -> dict:
    from pulpie import Extractor, chunker

    pages = [read(Path(file)) for file in job["files"]]
    extractor = Extractor(job["model"])
    extractor.extract(WARM_UP)
    results, costs = timed(lambda: [extractor.extract(page) for page in pages])
    blocks = (chunker.extract_blocks(simplify(page)[0]) for page in pages)
    return costs | {
        "labels": [result.labels for result in results],
        "chunks": [len(tokens) for each in blocks for tokens, _ in extractor._chunk(each)],
        "device": str(extractor.device),
    }


def run_engine(job: dict) -> dict:
    os.environ["PULPIE_DTYPE"] = job["dtype"]
    pages = [read(Path(file)) for file in job["files"]]
    # A recipe would settle some pages without the model.
    options = ExtractOptions(engine="pulpie", model=job["model"], shared=False, no_recipes=True)
    get(Content(WARM_UP.encode()), extract=options)
    sources = [Content(page.encode(), content_type="text/html; charset=utf-8") for page in pages]
    results, costs = timed(lambda: list(get_many(sources, extract=options)))
    if failures := [result.error for result in results if isinstance(result, Failed)]:
        print(f"{len(failures)} pages gave no Markdown. {failures[0]}", file=sys.stderr)
    labeller = load_labeller(options)
    return costs | {"labels": [labeller.label(page).labels for page in pages]}


def timed(work) -> tuple[object, dict]:
    """Memory is the peak of the whole process so far, loading included."""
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


def in_process(step, **job) -> dict:
    """With an empty label cache."""
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [sys.executable, __file__, "--step", step.__name__],
            input=json.dumps(job).encode(),
            stdout=subprocess.PIPE,
            env=os.environ | {"PULPIE_HOME": home},
            check=True,
        )
    return json.loads(done.stdout.splitlines()[-1])


def print_row(name: str, run: dict, library: dict) -> None:
    pairs = [
        (label, own.get(item))
        for theirs, own in zip(library["labels"], run["labels"], strict=True)
        for item, label in theirs.items()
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
    with tempfile.TemporaryDirectory() as scratch:
        job = in_process(prepare, **arguments | {"keep": arguments["keep"] or scratch})
        library = in_process(run_library, **job)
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
                f"pulpie engine, {dtype}", in_process(run_engine, **job, dtype=dtype), library
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--step"]:
        print(json.dumps(globals()[sys.argv[2]](json.load(sys.stdin))))
    else:
        main()
