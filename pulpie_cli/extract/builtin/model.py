"""The trained model: two vocabularies and a network, in one .npz file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from pulpie_cli.extract.builtin.features import compute_features
from pulpie_cli.extract.builtin.inputs import Array, build_inputs
from pulpie_cli.extract.builtin.network import PAGE_TYPES, BlockNetwork
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction
from pulpie_cli.html.blocks import HtmlLayout


class Model:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._words, self._names = arrays["words.keys"], arrays["names.keys"]
        self._network = BlockNetwork(arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            return cls(dict(arrays))

    def predict(self, layout: HtmlLayout, head: PageHead) -> Prediction:
        outputs = self._network.run(
            build_inputs(compute_features(layout, head), self._words, self._names)
        )
        page_types = self._network.softmax(outputs.page_types[-1])
        return Prediction(
            (1 + np.tanh(outputs.blocks / 2)) / 2,  # the logistic, with no overflow
            dict(zip(PAGE_TYPES, page_types.tolist(), strict=True)),
        )
