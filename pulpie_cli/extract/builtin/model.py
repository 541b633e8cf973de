"""The trained model: two vocabularies and a network, in one .npz file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from pulpie_cli.extract.builtin.features import describe
from pulpie_cli.extract.builtin.inputs import Array, inputs_of
from pulpie_cli.extract.builtin.network import PAGE_TYPES, Network
from pulpie_cli.extract.head import Head
from pulpie_cli.extract.prediction import Opinion
from pulpie_cli.html.blocks import HtmlLayout


class Model:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._words, self._names = arrays["words.keys"], arrays["names.keys"]
        self._network = Network(arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            return cls(dict(arrays))

    def judge(self, layout: HtmlLayout, head: Head) -> Opinion:
        outputs = self._network.run(inputs_of(describe(layout, head), self._words, self._names))
        page_types = self._network.softmax(outputs.page_types[-1])
        return Opinion(
            (1 + np.tanh(outputs.blocks / 2)) / 2,  # the logistic, with no overflow
            dict(zip(PAGE_TYPES, page_types.tolist(), strict=True)),
        )
