"""Web pages as faithful Markdown, kept as a searchable local library.

    from pulpie_cli import get

    print(get("https://docs.python.org/3/library/queue.html").markdown)

Each name is imported on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

from pulpie_cli.version import __version__ as __version__

# What type checkers see. A test keeps it equal to the table below.
if TYPE_CHECKING:
    from pulpie_cli.commands.add import Added as Added
    from pulpie_cli.commands.add import NotAdded as NotAdded
    from pulpie_cli.commands.add import add as add
    from pulpie_cli.commands.cat import Reading as Reading
    from pulpie_cli.commands.cat import cat as cat
    from pulpie_cli.commands.cat import cat_all as cat_all
    from pulpie_cli.commands.cluster.client import get_shards as get_shards
    from pulpie_cli.commands.cluster.task import Shard as Shard
    from pulpie_cli.commands.crawl import crawl as crawl
    from pulpie_cli.commands.get import Page as Page
    from pulpie_cli.commands.get import get as get
    from pulpie_cli.commands.get import get_into as get_into
    from pulpie_cli.commands.get import get_many as get_many
    from pulpie_cli.commands.grep import Found as Found
    from pulpie_cli.commands.grep import Hit as Hit
    from pulpie_cli.commands.grep import Place as Place
    from pulpie_cli.commands.grep import grep as grep
    from pulpie_cli.commands.installation import Feature as Feature
    from pulpie_cli.commands.ls import Listed as Listed
    from pulpie_cli.commands.ls import ls as ls
    from pulpie_cli.commands.name_check import MissingName as MissingName
    from pulpie_cli.commands.rm import Removed as Removed
    from pulpie_cli.commands.rm import rm as rm
    from pulpie_cli.commands.save import Saved as Saved
    from pulpie_cli.commands.save import save as save
    from pulpie_cli.commands.save import save_many as save_many
    from pulpie_cli.commands.status import BackendStatus as BackendStatus
    from pulpie_cli.commands.status import Status as Status
    from pulpie_cli.commands.status import status as status
    from pulpie_cli.commands.stop import Stopped as Stopped
    from pulpie_cli.commands.stop import stop as stop
    from pulpie_cli.commands.sync import SyncOptions as SyncOptions
    from pulpie_cli.commands.sync import sync as sync
    from pulpie_cli.core.document import Content as Content
    from pulpie_cli.core.document import LocalFile as LocalFile
    from pulpie_cli.core.document import Url as Url
    from pulpie_cli.core.errors import BadInput as BadInput
    from pulpie_cli.core.errors import Cancelled as Cancelled
    from pulpie_cli.core.errors import ConnectionFailed as ConnectionFailed
    from pulpie_cli.core.errors import Edited as Edited
    from pulpie_cli.core.errors import EmptyPage as EmptyPage
    from pulpie_cli.core.errors import FetchFailed as FetchFailed
    from pulpie_cli.core.errors import FetchTimeout as FetchTimeout
    from pulpie_cli.core.errors import HttpError as HttpError
    from pulpie_cli.core.errors import Interstitial as Interstitial
    from pulpie_cli.core.errors import LibraryError as LibraryError
    from pulpie_cli.core.errors import MissingExtra as MissingExtra
    from pulpie_cli.core.errors import ModelUnavailable as ModelUnavailable
    from pulpie_cli.core.errors import Protected as Protected
    from pulpie_cli.core.errors import PulpieError as PulpieError
    from pulpie_cli.core.errors import Refused as Refused
    from pulpie_cli.core.errors import SoftNotFound as SoftNotFound
    from pulpie_cli.core.errors import TooLarge as TooLarge
    from pulpie_cli.core.errors import TooManyRedirects as TooManyRedirects
    from pulpie_cli.core.errors import Unreadable as Unreadable
    from pulpie_cli.core.errors import UnsupportedType as UnsupportedType
    from pulpie_cli.core.provenance import Provenance as Provenance
    from pulpie_cli.extract.backend.options import BackendOptions as BackendOptions
    from pulpie_cli.extract.options import ExtractOptions as ExtractOptions
    from pulpie_cli.formats.options import FormatOptions as FormatOptions
    from pulpie_cli.formats.window import Window as Window
    from pulpie_cli.library.mirror.results import CrawlResult as CrawlResult
    from pulpie_cli.library.mirror.results import CrawlRun as CrawlRun
    from pulpie_cli.library.mirror.results import CrawlSummary as CrawlSummary
    from pulpie_cli.pipeline.isolation import Isolation as Isolation
    from pulpie_cli.pipeline.items import Failed as Failed
    from pulpie_cli.pipeline.items import Skipped as Skipped
    from pulpie_cli.pipeline.options import BulkOptions as BulkOptions
    from pulpie_cli.sources.crawl.options import CrawlOptions as CrawlOptions
    from pulpie_cli.sources.lists import InputList as InputList
    from pulpie_cli.web.options import FetchOptions as FetchOptions

_NAMES_BY_MODULE = {
    "pipeline.items": "Failed Skipped",
    "pipeline.isolation": "Isolation",
    "sources.lists": "InputList",
    "pipeline.options": "BulkOptions",
    "commands.add": "Added NotAdded add",
    "core.provenance": "Provenance",
    "commands.cat": "Reading cat cat_all",
    "commands.cluster.client": "get_shards",
    "commands.cluster.task": "Shard",
    "commands.crawl": "crawl",
    "commands.get": "Page get get_into get_many",
    "commands.grep": "Found Hit Place grep",
    "commands.installation": "Feature",
    "commands.ls": "Listed ls",
    "commands.name_check": "MissingName",
    "commands.rm": "Removed rm",
    "commands.save": "Saved save save_many",
    "commands.status": "BackendStatus Status status",
    "commands.stop": "Stopped stop",
    "commands.sync": "SyncOptions sync",
    "sources.crawl.options": "CrawlOptions",
    "library.mirror.results": "CrawlResult CrawlRun CrawlSummary",
    "core.document": "Content LocalFile Url",
    "core.errors": (
        "BadInput Cancelled ConnectionFailed Edited EmptyPage FetchFailed FetchTimeout HttpError"
        " Interstitial LibraryError MissingExtra ModelUnavailable Protected PulpieError Refused"
        " SoftNotFound TooLarge TooManyRedirects Unreadable UnsupportedType"
    ),
    "extract.backend.options": "BackendOptions",
    "extract.options": "ExtractOptions",
    "formats.options": "FormatOptions",
    "formats.window": "Window",
    "web.options": "FetchOptions",
}

if not TYPE_CHECKING:
    _MODULE_OF = {name: module for module, row in _NAMES_BY_MODULE.items() for name in row.split()}
    __all__ = ["__version__", *_MODULE_OF]

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
