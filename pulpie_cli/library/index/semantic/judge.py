"""A cross-encoder, which reads a query and a text together and says how well they fit.

It is a six-layer BERT, run in numpy straight from its published weights.
"""

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.library.index.semantic import hub

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_LAYERS, _HEADS = 6, 12
_MOST_TOKENS = 224

Floats = NDArray[np.float32]


class Judge:
    def __init__(self) -> None:
        from safetensors.numpy import load_file

        self._tokenizer = hub.tokenizer(MODEL, _MOST_TOKENS)
        self._weights: dict[str, Floats] = hub.load(MODEL, "model.safetensors", load_file)

    def __call__(self, query: str, text: str) -> float:
        """A logit: about -11 for an unrelated text, and 10 for a plain answer."""
        tokens = self._tokenizer.encode(query, text)
        ids = {
            "word": tokens.ids,
            "token_type": tokens.type_ids,
            "position": range(len(tokens.ids)),
        }
        states = np.sum(
            [
                self._weights[f"bert.embeddings.{kind}_embeddings.weight"][list(ids[kind])]
                for kind in ids
            ],
            axis=0,
        )
        states = self._normalised("bert.embeddings", states)
        for layer in range(_LAYERS):
            # The verdict is read from the first token, so the last layer computes no other.
            asking = states[:1] if layer == _LAYERS - 1 else states
            states = self._layer(f"bert.encoder.layer.{layer}", asking, states)
        return float(
            self._dense("classifier", np.tanh(self._dense("bert.pooler.dense", states)))[0, 0]
        )

    def _layer(self, name: str, asking: Floats, states: Floats) -> Floats:
        def heads(kind: str, of: Floats) -> Floats:
            projected = self._dense(f"{name}.attention.self.{kind}", of)
            return projected.reshape(len(of), _HEADS, -1).swapaxes(0, 1)

        query, key, value = heads("query", asking), heads("key", states), heads("value", states)
        scores = query * query.shape[-1] ** -0.5 @ key.swapaxes(1, 2)
        scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = (scores @ value / scores.sum(axis=-1, keepdims=True)).swapaxes(0, 1)
        attended = self._output(f"{name}.attention.output", mixed.reshape(asking.shape), asking)
        widened = _gelu(self._dense(f"{name}.intermediate.dense", attended))
        return self._output(f"{name}.output", widened, attended)

    def _output(self, name: str, states: Floats, residual: Floats) -> Floats:
        return self._normalised(name, self._dense(f"{name}.dense", states) + residual)

    def _dense(self, name: str, states: Floats) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Floats = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-12)
        return (
            scaled * self._weights[f"{name}.LayerNorm.weight"]
            + self._weights[f"{name}.LayerNorm.bias"]
        )


def _gelu(x: Floats) -> Floats:
    """The usual approximation by tanh."""
    smooth: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return smooth
