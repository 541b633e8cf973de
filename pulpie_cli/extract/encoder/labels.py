"""What the encoder makes of a page, whether it runs in this process or in the backend."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class LabelledPage:
    html: str
    """The page, with an `_item_id` on each block that the encoder was shown."""
    labels: dict[str, str]
    """`main` or `other`, by `_item_id`."""


class Labeller(Protocol):
    @property
    def device(self) -> str:
        """cpu, cuda or mps."""

    @property
    def dtype(self) -> str: ...

    @property
    def revision(self) -> str:
        """It changes whenever the weights or their code do."""

    def label(self, html: str) -> LabelledPage:
        """Safe to call from many threads, whose pages then share the model's passes."""
