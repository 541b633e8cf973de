"""Texts as unit vectors that lie close when the texts mean much the same."""

import os

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.search.semantic import hub
from pulpie_cli.text.strings import strip_controls

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_MOST_TOKENS = 192


class Encoder:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Callers spread texts over threads, which scales better than splitting up each text.
        options.intra_op_num_threads = 1
        self._tokenizer = hub.load(MODEL, "tokenizer.json", Tokenizer.from_file)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._session = hub.load(
            MODEL,
            "onnx/model_quantized.onnx",
            lambda path: onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]),
        )

    def __call__(self, text: str) -> NDArray[np.float32]:
        """One text at a time: in a quantized batch, a vector would depend on its neighbours."""
        ids = np.array([self._tokenizer.encode(strip_controls(text)).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
