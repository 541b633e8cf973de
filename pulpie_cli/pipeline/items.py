"""The pipeline's input and result types."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pulpie_cli.core.document import Document, Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.pipeline.body import Body
from pulpie_cli.pipeline.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Failed:
    """An input that gave an error."""

    input: str
    error: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A page that a filter left out, or a part of a folder or an archive that is no page."""

    input: str
    reason: str
    status: Literal["skipped"] = "skipped"


Unconverted = Failed | Skipped


@dataclass(frozen=True, slots=True)
class Conversion:
    """A converted item."""

    resource: Resource
    document: Document
    body: Body
    """With Include.BODY, the Markdown is here and not in `document`. Without, this is empty."""
    runtime: Runtime
    """What converted it, and can do so again while it is open."""

    @property
    def markdown(self) -> str:
        return self.document.markdown or self.body.text

    @property
    def links(self) -> tuple[str, ...]:
        """The URLs that the whole page links to. It needs Include.LINKS and Include.BODY."""
        if self.document.links or not self.document.is_passthrough:
            return self.document.links
        return tuple(url for url in self.body.urls if url and url not in self.body.images)


@dataclass(frozen=True, slots=True)
class NeedsJavaScript:
    """The result of reading a page that has no content until its scripts run."""

    cause: str
    links: tuple[str, ...] = ()

    def as_error(self, remedy: str) -> EmptyPage:
        return EmptyPage(self.cause, remedy=remedy, links=self.links)


@dataclass(kw_only=True)
class Item(ABC):
    """One thing to convert. A subclass says how to load it."""

    id: str
    """Its name in results and checkpoints."""
    path_hint: tuple[str, ...] = ()
    """The folders that it was found in, outermost first. They decide where it is saved."""
    is_discovered: bool = False
    """Whether it was found in a folder or an archive, where not every file is a page."""
    is_cacheable: bool = True

    @property
    def version(self) -> str:
        """A stamp that changes when the bytes do; empty if only loading them can tell."""
        return ""

    @property
    def bytes_in_memory(self) -> int:
        """How much the item holds before it is loaded."""
        return 0

    @abstractmethod
    def load(self, runtime: Runtime) -> Resource:
        """Return the bytes, with all that reading them needs from elsewhere."""

    def render(self, page: Resource, problem: NeedsJavaScript, runtime: Runtime) -> Resource:
        """Return `page` as a browser shows it, or raise `problem` if no browser may be used."""
        raise problem.as_error("Give its URL instead, or run its scripts with --render.")

    def check(self, conversion: Conversion) -> None:  # noqa: B027 - optional
        """Raise if what was loaded is not the thing that was asked for."""


class Source(ABC):
    """A collection of items, such as a folder or an archive."""

    is_complete = True
    """False once a part of the listing has failed, so that a missing item may still exist."""

    @abstractmethod
    def items(self) -> Iterator[Item | Unconverted]:
        """Yield the items in a stable order, and a record of each entry that gives none."""
