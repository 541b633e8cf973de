"""Label pages with the Pulpie encoder, in this process."""

from collections.abc import Sequence
from textwrap import shorten

from pulpie import chunker, model_utils

from pulpie_cli.core.errors import ModelUnavailable, PulpieError
from pulpie_cli.core.pool import LazyPool, default_pool_size
from pulpie_cli.extract.encoder.batching import Batcher, Chunk
from pulpie_cli.extract.encoder.cache import LabelCache
from pulpie_cli.extract.encoder.device import best_device, is_out_of_memory, limit_kernel_caches
from pulpie_cli.extract.encoder.labels import LabelledPage, simplify
from pulpie_cli.extract.encoder.model import load_model
from pulpie_cli.extract.encoder.options import Dtype, ModelName
from pulpie_cli.text.strings import one_line
from pulpie_cli.version import __version__

# A CPU is as fast on small batches as on large ones, and answers the first caller sooner.
_MAX_BATCH_TOKENS = {"cuda": 32_768, "mps": 8192, "cpu": 2048}
_MAX_REASON_CHARS = 160


class LocalLabeller:
    """A `Labeller` that loads the model on the best device of this machine."""

    def __init__(self, name: ModelName, dtype: Dtype = "auto") -> None:
        name.announce_download()
        limit_kernel_caches()
        device = best_device()
        try:
            self._model = load_model(name, device, dtype)
        except PulpieError:
            raise
        except Exception as error:  # The model's own code may raise anything.
            raise name.unavailable(_describe_error(error)) from error
        self.device: str = device.type
        self.dtype: str = self._model.dtype
        self.revision = self._model.revision
        self._cache = LabelCache(
            f"{name.location} {self.revision} {self.device} {self.dtype} {__version__}"
        )
        self._batcher = Batcher(self._predict, _MAX_BATCH_TOKENS[self.device])
        # A GPU labels pages faster than one core simplifies them.
        self._pool = LazyPool(1 if self.device == "cpu" else default_pool_size())

    def label(self, html: str) -> LabelledPage:
        """Label the blocks of a page, by the same steps as `pulpie.Extractor`."""
        simplified, numbered = self._pool.run(simplify, html, size=len(html))
        blocks = chunker.extract_blocks(simplified)
        chunks = self._model.tokenize(blocks)
        classes = self._classify([chunk for chunk, _ in chunks])
        predictions = [0] * len(blocks)
        for chunk, indexes in chunks:
            for index, prediction in zip(indexes, classes[chunk], strict=False):
                predictions[index] = prediction
        item_ids = model_utils.extract_item_ids(blocks)
        return LabelledPage(numbered, model_utils.predictions_to_labels(item_ids, predictions))

    def _classify(self, chunks: list[Chunk]) -> dict[Chunk, bytes]:
        """Return the classes of each chunk, from the cache or else from the model."""
        cached = self._cache.get(chunks)
        if not (missing := [chunk for chunk in chunks if chunk not in cached]):
            return cached
        try:
            computed = dict(zip(missing, self._batcher.run(missing), strict=True))
        except Exception as error:  # The model's own code may raise anything.
            raise ModelUnavailable(
                f"The model failed on {self.device}: {_describe_error(error)}.",
                remedy="Free some memory, or use --engine builtin.",
            ) from error
        self._cache.put(computed)
        return cached | computed

    def _predict(self, chunks: Sequence[Chunk]) -> list[bytes]:
        try:
            return [bytes(logits.argmax(-1).tolist()) for logits in self._model.logits(chunks)]
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # Raised outside the handler, so that no traceback keeps the batch's tensors alive.
        raise MemoryError("out of memory")


def _describe_error(error: Exception) -> str:
    message = shorten(one_line(str(error)), _MAX_REASON_CHARS, placeholder="…")
    return message.rstrip(".") or type(error).__name__
