"""Look at a web page a second time, for evidence of what a change to it means."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.convert import convert
from pulpie_cli.pipeline.items import Conversion
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.registry import read
from pulpie_cli.sources.url import UrlItem

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Recheck:
    """Repeats the request of `item`. A request that fails gives no evidence, and no error."""

    item: UrlItem
    runtime: Runtime

    def convert_again(self) -> Conversion | None:
        """Convert the page as a new visitor gets it: past the cache, and with no site's cookies."""
        item = replace(self.item, is_fresh=True)
        return self._attempt(partial(convert, item, self.runtime))

    def read_whole_page(self) -> str:
        """Return as Markdown all that the page shows, whatever the options leave out."""

        def read_everything() -> str:
            resource = convert(replace(self.item), self.runtime).resource
            everything = ExtractOptions(detail="full", converter="native")
            return read(resource, everything, fetch=self.runtime.fetch).markdown

        return self._attempt(read_everything) or ""

    def _attempt(self, work: Callable[[], T]) -> T | None:
        try:
            return self.runtime.executor.call(work)
        except PulpieError:
            return None
