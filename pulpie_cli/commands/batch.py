"""Convert many inputs: the steps that `get`, `save` and the cluster share."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pulpie_cli.core.document import Content, Include, LocalFile, Metadata, Url
from pulpie_cli.extract.engines import conversion_key, load_engine, threads_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.convert import convert_all
from pulpie_cli.pipeline.filters import skip_reason
from pulpie_cli.pipeline.items import Conversion, Failed, Item, Skipped, Unconverted
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.runtime import LayoutFinder, RunLimits, Runtime, no_layouts
from pulpie_cli.sources.inputs import (
    Input,
    Inputs,
    InputSource,
    as_location,
    count_items,
    expand_lists,
    is_collection,
    may_be_many,
)
from pulpie_cli.sources.lists import InputList
from pulpie_cli.sources.local import file_version, validate_base_url
from pulpie_cli.web.credentials import check_destination, needs_destination
from pulpie_cli.web.limits import max_read_bytes
from pulpie_cli.web.options import FetchOptions

T = TypeVar("T")
Finish = Callable[[Item, Conversion], T]

# Most of a job's time goes in waiting for the network.
_MIN_DEFAULT_JOBS = 8
_JOBS_PER_CORE = 2
_OPTIONS_THAT_CHANGE_PAGES = (
    *("header", "cookie", "cookie_file", "user_agent", "prefer_html"),
    *("render", "no_render", "scroll", "wait"),
)
# Count at most this many inputs when deciding whether to start worker processes.
_MAX_COUNTED_ITEMS = 100


@dataclass(frozen=True, slots=True)
class Batch:
    """Inputs, and the options to convert them with."""

    inputs: Inputs
    base_url: str | None
    bulk: BulkOptions
    fetch: FetchOptions
    extract: ExtractOptions
    include: Include
    force: bool = False
    """Whether to accept what looks like a login, challenge or error page."""
    find_layouts: LayoutFinder = no_layouts
    control: RunLimits = field(default_factory=RunLimits)

    @property
    def is_many(self) -> bool:
        return may_be_many(self.inputs)

    def run(
        self, finish: Finish[T], checkpoint: Checkpoint, excluded: Sequence[Path] = ()
    ) -> Iterator[T | Unconverted]:
        """Convert the inputs, apart from any `excluded` paths in a folder."""
        if self.base_url:
            validate_base_url(self.base_url)
        load_engine(
            self.extract
        )  # An engine that cannot load is one error, not one for each input.
        source = InputSource(
            self._checked_inputs(),
            max_read_bytes(self.fetch),
            self.base_url,
            excluded,
            self.bulk.delay,
            self.force,
        )
        jobs = (self.bulk.jobs or _default_jobs(self.extract)) if self.is_many else 1
        yield from self.convert(source.items(), finish, checkpoint, jobs=jobs)

    def convert(
        self,
        items: Iterable[Item | Unconverted],
        finish: Finish[T],
        checkpoint: Checkpoint,
        *,
        jobs: int,
    ) -> Iterator[T | Unconverted]:
        """Yield, in order, what `finish` makes of each item that is not done or filtered out."""

        def is_pending(item: Item | Unconverted) -> bool:
            if isinstance(item, Item):
                return not checkpoint.consume_done(item.id, item.version)
            return not checkpoint.consume_done(item.input)

        def finish_with_metadata(item: Item, conversion: Conversion) -> tuple[str, Metadata, T]:
            return item.id, conversion.document.metadata, finish(item, conversion)

        with self._open_runtime(jobs) as runtime:
            runtime.find_layouts = self.find_layouts
            for outcome in convert_all(filter(is_pending, items), runtime, finish_with_metadata):
                if isinstance(outcome, Unconverted):
                    yield outcome
                    continue
                name, metadata, result = outcome
                reason = skip_reason(name, metadata, self.bulk, checkpoint)
                yield Skipped(name, reason) if reason else result

    def run_key(self, *settings: object) -> str | None:
        """Return a hash of what a later run must repeat to resume this one; None if none can.

        A few inputs that are named one by one are not worth a checkpoint.
        """
        if not isinstance(self.inputs, Sequence) or not any(map(is_collection, self.inputs)):
            return None
        identities = [_identify(given) for given in self.inputs]
        if None in identities:
            return None
        fetch = [getattr(self.fetch, name) for name in _OPTIONS_THAT_CHANGE_PAGES]
        options = (
            self.base_url,
            self.bulk.filters,
            self.include,
            fetch,
            conversion_key(self.extract),
        )
        return hashlib.sha256(
            ascii((identities, Path.cwd(), options, settings)).encode()
        ).hexdigest()

    def _checked_inputs(self) -> Iterable[Input | InputList | Failed]:
        """Return the inputs, unless they would spread the user's credentials over several sites."""
        if not needs_destination(self.fetch):
            return self.inputs
        # A pipe is read to its end first, as its first site need not be the one that was meant.
        entries = list(expand_lists(self.inputs))
        locations = (as_location(entry) for entry in entries if not isinstance(entry, Failed))
        check_destination(self.fetch, (url.address for url in locations if isinstance(url, Url)))
        return entries

    def _open_runtime(self, jobs: int) -> Runtime:
        include = self.include | Include.METADATA if any(self.bulk.filters) else self.include
        if jobs == 1:
            return Runtime(self.fetch, self.extract, include, control=self.control)

        from pulpie_cli.core.pool import available_cores

        expected = count_items(self.inputs, limit=_MAX_COUNTED_ITEMS) or 0
        processes = min(jobs, available_cores())
        runtime = Runtime(
            self.fetch,
            self.extract,
            include,
            control=self.control,
            threads=jobs,
            processes=processes,
        )
        runtime.expect(expected)
        return runtime


def _default_jobs(extract: ExtractOptions) -> int:
    from pulpie_cli.core.pool import available_cores

    return max(_MIN_DEFAULT_JOBS, _JOBS_PER_CORE * available_cores(), threads_for(extract))


def _identify(given: Input | InputList) -> object:
    """Identify an input, or return None if it cannot be read twice. An edited file is new."""
    if isinstance(given, InputList):
        return (given, file_version(Path(given.path))) if given.can_be_read_twice else None
    location = as_location(given)
    if isinstance(location, LocalFile):
        return location, file_version(location.path)
    return None if isinstance(location, Content) else location
