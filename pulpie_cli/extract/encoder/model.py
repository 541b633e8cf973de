"""The Pulpie encoder in this process."""

import threading
from collections.abc import Sequence
from itertools import islice
from textwrap import shorten

import torch
from pulpie import chunker, model_utils

from pulpie_cli.core.errors import ModelUnavailable, PulpieError
from pulpie_cli.core.pool import LazyPool, default_pool_size
from pulpie_cli.extract.encoder.batching import Batcher, Chunk
from pulpie_cli.extract.encoder.cache import LabelCache
from pulpie_cli.extract.encoder.device import best_device, is_out_of_memory, limit_kernel_caches
from pulpie_cli.extract.encoder.labels import LabelledPage
from pulpie_cli.extract.encoder.loading import load_model
from pulpie_cli.extract.encoder.options import Dtype, ModelName
from pulpie_cli.extract.encoder.passes import quickest_pass
from pulpie_cli.extract.encoder.simplify import simplify
from pulpie_cli.text.strings import one_line
from pulpie_cli.version import __version__

_CHUNK_TOKENS = 8192  # the encoder's context
# A CPU is as quick on small batches as on large ones, and answers the first caller sooner.
_BATCH_TOKENS = {"cuda": 32_768, "mps": 8192, "cpu": 2048}
_REASON_CHARS = 160
_SAMPLE = ('<a _item_id="1">Home</a>', '<p _item_id="2">A queue keeps its order.</p>')


class LocalLabeller:
    def __init__(self, name: ModelName, dtype: Dtype = "auto") -> None:
        name.announce_download()
        limit_kernel_caches()
        device = best_device()
        self._tokenizing = threading.Lock()  # the tokenizer is not thread-safe
        try:
            loaded = load_model(name, device, dtype)
            self._tokenizer, self._separator = loaded.tokenizer, loaded.separator
            sample, _ = self.chunks(_SAMPLE)[0]
            with torch.inference_mode():
                self._pass = quickest_pass(loaded.model, loaded.dtype, sample)
        except PulpieError:
            raise
        except Exception as error:  # the model's own code may raise anything
            raise name.unavailable(_reason(error)) from error
        self.device: str = device.type
        self.dtype: str = loaded.dtype
        self.revision = loaded.revision
        self._cache = LabelCache(
            f"{name.location} {self.revision} {self.device} {self.dtype} {__version__}"
        )
        self._batcher = Batcher(self._predict, _BATCH_TOKENS[self.device])
        # A GPU labels pages faster than one core simplifies them.
        self._pool = LazyPool(1 if self.device == "cpu" else default_pool_size())

    def label(self, html: str) -> LabelledPage:
        simplified, mapped = self._pool.run(simplify, html, size=len(html))
        blocks = chunker.extract_blocks(simplified)
        chunks = self.chunks(blocks)
        classes = self._classes([tokens for tokens, _ in chunks])
        predictions = [0] * len(blocks)
        for tokens, indices in chunks:
            for index, prediction in zip(indices, classes[tokens], strict=False):
                predictions[index] = prediction
        item_ids = model_utils.extract_item_ids(blocks)
        return LabelledPage(mapped, model_utils.predictions_to_labels(item_ids, predictions))

    def chunks(self, blocks: Sequence[str]) -> list[tuple[Chunk, list[int]]]:
        """The tokens that the model reads, each chunk with the numbers of its blocks."""
        if not blocks:
            return []
        with self._tokenizing:
            encoded = self._tokenizer(list(blocks), add_special_tokens=False, verbose=False)
        packed = chunker.pack_chunks(
            encoded["input_ids"],
            max_tokens=_CHUNK_TOKENS,
            sep_token_id=self._separator,
            bos_token_id=self._tokenizer.bos_token_id,
            eos_token_id=self._tokenizer.eos_token_id,
        )
        return [(tuple(tokens), indices) for tokens, indices in packed]

    def _classes(self, chunks: list[Chunk]) -> dict[Chunk, bytes]:
        known = self._cache.get(chunks)
        if not (missing := [chunk for chunk in chunks if chunk not in known]):
            return known
        try:
            found = dict(zip(missing, self._batcher.run(missing), strict=True))
        except Exception as error:  # as in loading
            raise ModelUnavailable(
                f"The model failed on {self.device}: {_reason(error)}.",
                remedy="Free some memory, or use --engine builtin.",
            ) from error
        self._cache.put(found)
        return known | found

    def _predict(self, chunks: Sequence[Chunk]) -> list[bytes]:
        places = [
            [place for place, token in enumerate(chunk) if token == self._separator]
            for chunk in chunks
        ]
        try:
            with torch.inference_mode():
                classes = iter(self._pass.logits(chunks, places).argmax(-1).tolist())
            return [bytes(islice(classes, len(own))) for own in places]
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # Raised out here, it does not keep the failed pass's tensors alive.
        raise MemoryError("out of memory")


def _reason(error: Exception) -> str:
    said = shorten(one_line(str(error)), _REASON_CHARS, placeholder="…")
    return said.rstrip(".") or type(error).__name__
