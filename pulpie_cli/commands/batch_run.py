"""A run over many inputs: the steps that get and save share."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from pulpie_cli.core.document import Content, Document, Include, LocalFile, Metadata, Resource
from pulpie_cli.extract.engines import conversion_key, engine_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.checkpoint import Ledger
from pulpie_cli.pipeline.convert import Converter, Make, default_jobs
from pulpie_cli.pipeline.executor import each
from pulpie_cli.pipeline.filters import objection
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.outcomes import Miss, Skipped
from pulpie_cli.sources.inputs import Input, as_source, checked_base
from pulpie_cli.sources.items import (
    Inputs,
    Item,
    OneOrMany,
    as_inputs,
    count,
    holds_many,
    items_of,
    may_be_many,
)
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.options import FetchOptions

Result = TypeVar("Result")

# If workers are known to be worth starting, this process need never load the engine.
_ENOUGH_TO_COUNT = 100


@dataclass(frozen=True, slots=True)
class Batch:
    inputs: Inputs
    url: str | None
    bulk: BulkOptions
    fetch: FetchOptions
    extract: ExtractOptions
    also: Include

    @classmethod
    def of(
        cls,
        inputs: OneOrMany,
        url: str | None,
        bulk: BulkOptions | None,
        fetch: FetchOptions | None,
        extract: ExtractOptions | None,
        also: Include = Include.NOTHING,
    ) -> Self:
        """With the defaults for the options that a caller left out."""
        options = bulk or BulkOptions(), fetch or FetchOptions(), extract or ExtractOptions()
        return cls(as_inputs(inputs), url, *options, also)

    def results(
        self, make: Make[Result], ledger: Ledger, avoid: Iterable[Path] = ()
    ) -> Iterator[Result | Miss]:
        """What `make` gives for each page that `ledger` lacks and no filter stops, in order."""
        if self.url:
            checked_base(self.url)
        # An engine that cannot load is one error, not one for each input.
        engine_for(self.extract)
        items = items_of(self.inputs, self.url, self.fetch, avoid)
        jobs = (self.bulk.jobs or default_jobs(self.extract)) if self.is_many else 1
        yield from self.converted(items, make, ledger, jobs=jobs)

    def converted(
        self, items: Iterable[Item | Miss], make: Make[Result], ledger: Ledger, *, jobs: int
    ) -> Iterator[Result | Miss]:
        also = self.also | Include.METADATA if any(self.bulk.filters) else self.also
        with Converter(self.fetch, self.extract, also, jobs=jobs, delay=self.bulk.delay) as by:
            if jobs > 1:
                by.expect(count(self.inputs, enough=_ENOUGH_TO_COUNT) or 0)
            work = partial(by.convert, make=partial(_with_metadata, make))
            left = (item for item in items if not ledger.was_done(item.input))
            for outcome in each(left, work, jobs=jobs):
                if isinstance(outcome, Miss):
                    yield outcome
                    continue
                name, metadata, result = outcome
                reason = objection(name, metadata, self.bulk, ledger)
                yield Skipped(name, reason) if reason else result

    @property
    def is_many(self) -> bool:
        return may_be_many(self.inputs)

    @property
    def has_one_address(self) -> bool:
        """Whether `url` can stand for the inputs: one page, or one folder."""
        return isinstance(self.inputs, Sequence) and len(self.inputs) == 1

    def call(self, *settings: object) -> str | None:
        """What a later run must repeat to go on from this one; None if it cannot.

        A few inputs that are named one by one are not worth the record.
        """
        if not isinstance(self.inputs, Sequence) or not any(map(holds_many, self.inputs)):
            return None
        identities = [_identity(given) for given in self.inputs]
        if None in identities:
            return None
        causes = identities, Path.cwd(), self.url, self.bulk.filters, self.also, settings
        return hashlib.sha256(ascii((causes, conversion_key(self.extract))).encode()).hexdigest()


def _with_metadata(
    make: Make[Result], item: Item, resource: Resource, document: Document
) -> tuple[str, Metadata, Result]:
    return item.input, document.metadata, make(item, resource, document)


def _identity(given: Input | InputList) -> object:
    """None for what cannot be read twice. An edited file is another input; a folder is not."""
    if isinstance(given, InputList):
        return (given, _version(Path(given.path))) if given.can_be_read_twice else None
    source = as_source(given)
    if isinstance(source, LocalFile):
        return source, _version(source.path)
    return None if isinstance(source, Content) else source


def _version(path: Path) -> tuple[int, ...]:
    with suppress(OSError, ValueError):
        if not path.is_dir():
            status = path.stat()
            return status.st_size, status.st_mtime_ns
    return ()
