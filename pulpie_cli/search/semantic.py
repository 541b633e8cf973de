"""Semantic search: embed the best keyword results with a language model, and rank them again.

It needs the semantic extra. The model is downloaded once, and then read without the network.
"""

import logging
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.core.pool import available_cores
from pulpie_cli.search.features import strip_markup
from pulpie_cli.search.index import store
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader
from pulpie_cli.search.keywords import ScoredPassage, score_passages, sort_by_score
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.text.fences import strip_fenced_blocks
from pulpie_cli.text.layout import PATH_SEPARATOR
from pulpie_cli.text.strings import strip_controls

_log = logging.getLogger(__name__)

Embedding = NDArray[np.float32]
_Record = tuple[bytes, bytes]
"""A passage's hash, and its matrix."""

_MODEL = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
_MAX_TOKENS = 192

# Embedding a passage takes about 20 ms of CPU time, so a manual would take minutes.
_RERANKED_RESULTS = 40
_MAX_PASSAGES_TO_EMBED_ALL = 400
# What a unit of cosine similarity is worth in keyword score.
_COSINE_WEIGHT = 15.0
# A query of fewer words is likely a name, which keywords find better.
_MIN_WORDS_FOR_FULL_WEIGHT = 3

_CREATE_VECTORS = "CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, rows BLOB)"
_PASSAGES_PER_COMMIT = 64
_PASSAGES_PER_READ = 900
# Fits the components of this model's unit vectors, which stay under 0.3, into signed bytes.
_QUANTIZATION_SCALE = 400

# The model was trained on texts of about this size, and blurs the meaning of longer ones.
_CHUNK_CHARS = 600
_MAX_HEADING_CHARS = 70
_HEADINGS_PER_CHUNK = 2
_MAX_LINK_DENSITY = 0.5
_SENTENCE_BREAK = re.compile(r"(?<=[.?!。])\s+|\n+")
_FORMATTING = re.compile(r"[`*|]|^[ >]*[-|: ]{3,}$|^[ >]+", re.MULTILINE)


def search_hybrid(
    indexes: Sequence[IndexReader],
    ranker: Ranker,
    keyword_results: Sequence[ScoredPassage],
    limit: int,
    progress: store.Progress,
) -> list[ScoredPassage]:
    """Rank the best keyword results again, with every passage of the indexes that are small."""
    reranked = max(limit, _RERANKED_RESULTS)
    candidates = {passage.location: passage for _, passage in keyword_results}
    wanted = [passage for _, passage in keyword_results[:reranked]]
    for index in indexes:
        if index.size <= _MAX_PASSAGES_TO_EMBED_ALL:
            wanted += index.load_passages(index.passage_ids())
    candidates |= {passage.location: passage for passage in wanted}
    model = _load_model()
    with closing(_open_vectors()) as connection:
        embeddings = EmbeddingCache(connection, model)
        cosines = embeddings.similarities(wanted, model.embed(ranker.query.text), progress)
    lowest = min(cosines.values(), default=0)
    weight = _COSINE_WEIGHT * min(1, len(ranker.query.words) / _MIN_WORDS_FOR_FULL_WEIGHT)
    return sort_by_score(
        ScoredPassage(score + weight * cosines.get(passage.hash, lowest), passage)
        for score, passage in score_passages(candidates.values(), ranker)
    )


class EmbeddingModel:
    """Embeds texts as unit vectors, which lie close when the texts mean much the same."""

    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Callers spread texts over threads, which scales better than splitting up each text.
        options.intra_op_num_threads = 1
        self._tokenizer = load_model_file("tokenizer.json", Tokenizer.from_file)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = load_model_file(
            "onnx/model_quantized.onnx",
            lambda path: onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]),
        )

    def embed(self, text: str) -> Embedding:
        """Embed one text. In a quantized batch, its vector would depend on the other texts."""
        ids = np.array([self._tokenizer.encode(strip_controls(text)).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean: Embedding = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


@cache
def _load_model() -> EmbeddingModel:
    return EmbeddingModel()


def load_model_file(name: str, load: Callable[[str], Any]) -> Any:
    """Call `load` with the path of one of the model's files, and return its result."""
    path = _download_once(name)
    try:
        return load(path)
    except Exception as error:  # the compiled loaders raise plain Exception
        raise ModelUnavailable(
            f"Cannot load {path} ({type(error).__name__}).",
            remedy=f"Delete {Path(path).resolve()} to have it downloaded again.",
        ) from error


def _download_once(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(_MODEL, name)
    if isinstance(cached, str):
        return cached
    _log.info("Downloading %s of %s from Hugging Face; this happens once.", name, _MODEL)
    try:
        return str(hf_hub_download(_MODEL, name))
    except Exception as error:  # the hub's errors share no base with those of its HTTP client
        raise ModelUnavailable(
            f"Cannot download {_MODEL} from Hugging Face ({type(error).__name__}).",
            remedy="Check the connection and HF_ENDPOINT, or search without --semantic.",
        ) from error


def _open_vectors() -> sqlite3.Connection:
    """Open the file of embeddings, or an empty database in memory if it cannot be used."""
    file = store.vectors_file()
    try:
        with closing(store.connect(file)) as connection:
            connection.execute(_CREATE_VECTORS)
        return store.connect(file)
    except (*store.DATABASE_ERRORS, OSError) as error:
        if store.is_corruption_error(error):
            with suppress(OSError):  # The next search starts a new file.
                store.delete_database(file)
    connection = store.connect_in_memory()
    connection.execute(_CREATE_VECTORS)
    return connection


class EmbeddingCache:
    """The embeddings of passages, keyed by the passage's hash so that they outlive any index.

    A passage is stored as a matrix of signed bytes, with one row for each of its chunks.
    """

    def __init__(self, connection: sqlite3.Connection, model: EmbeddingModel) -> None:
        self._connection = connection
        self._model = model

    def similarities(
        self, passages: Iterable[IndexedPassage], query: Embedding, progress: store.Progress
    ) -> dict[bytes, float]:
        """Return the cosine of each passage's nearest chunk, and embed those not yet cached."""
        cosines: dict[bytes, float] = {}
        by_hash = {passage.hash: passage for passage in passages}
        for records in self._read(list(by_hash)):
            cosines.update(_compare(records, query))
        missing = [passage for digest, passage in by_hash.items() if digest not in cosines]
        for records in self._add(missing, progress):
            cosines.update(_compare(records, query))
        return cosines

    def _read(self, hashes: Sequence[bytes]) -> Iterator[list[_Record]]:
        for done in range(0, len(hashes), _PASSAGES_PER_READ):
            batch = hashes[done : done + _PASSAGES_PER_READ]
            sql = f"SELECT hash, rows FROM vectors WHERE hash IN ({','.join('?' * len(batch))})"
            yield self._connection.execute(sql, batch).fetchall()

    def _add(
        self, passages: Sequence[IndexedPassage], progress: store.Progress
    ) -> Iterator[list[_Record]]:
        """Embed passages in batches, and store them unless the cache is read-only or full."""
        with ThreadPoolExecutor(available_cores()) as threads:
            for done in range(0, len(passages), _PASSAGES_PER_COMMIT):
                progress(done, len(passages))
                batch = passages[done : done + _PASSAGES_PER_COMMIT]
                records = list(threads.map(self._embed_passage, batch))
                with suppress(sqlite3.OperationalError), self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    self._connection.executemany("REPLACE INTO vectors VALUES (?, ?)", records)
                yield records

    def _embed_passage(self, passage: IndexedPassage) -> _Record:
        matrix = np.array([self._model.embed(chunk) for chunk in _split_chunks(passage)])
        quantized = (matrix * _QUANTIZATION_SCALE).round().clip(-127, 127).astype(np.int8)
        return passage.hash, quantized.tobytes()


def _compare(records: Sequence[_Record], query: Embedding) -> Iterator[tuple[bytes, float]]:
    """Yield each passage's hash, with the cosine of its nearest chunk."""
    matrix = np.frombuffer(b"".join(rows for _, rows in records), np.int8)
    cosines = (matrix.reshape(-1, _DIMENSIONS) @ query / _QUANTIZATION_SCALE).tolist()
    start = 0
    for digest, rows in records:
        stop = start + len(rows) // _DIMENSIONS
        yield digest, max(cosines[start:stop])
        start = stop


def _split_chunks(passage: IndexedPassage) -> list[str]:
    """Split a passage into runs of sentences, each prefixed with the title and nearest headings.

    Code blocks are left out, unless the passage has nothing else.
    """
    headings = [text for text in passage.heading.split(PATH_SEPARATOR) if text != passage.title]
    path = [passage.title, *headings[-_HEADINGS_PER_CHUNK:]]
    prefix = " > ".join(heading[:_MAX_HEADING_CHARS] for heading in path)
    text = strip_markup(strip_fenced_blocks(passage.text)).strip() or strip_markup(passage.text)
    chunks = [""]
    for sentence in _SENTENCE_BREAK.split(_FORMATTING.sub("", text)):
        if chunks[-1] and len(chunks[-1]) + len(sentence) > _CHUNK_CHARS:
            chunks.append("")
        chunks[-1] = f"{chunks[-1]} {sentence}".strip()
    if passage.features.is_release_notes or passage.features.link_density > _MAX_LINK_DENSITY:
        # These seldom hold the answer, and would take a third of the time to embed.
        chunks = [chunks[0][: _CHUNK_CHARS // 3]]
    return [f"{prefix}: {chunk}" for chunk in chunks]
