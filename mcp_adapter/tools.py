"""The tools. Each docstring is what an agent reads to choose one."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mcp_adapter import replies
from mcp_adapter.arguments import (
    DEFAULT_CHARS,
    MAX_URLS,
    Directory,
    Globs,
    Limit,
    MaxChars,
    MaxPages,
    Ocr,
    Offset,
    Question,
    Render,
    ReplyChars,
    Seconds,
    Site,
    SourceNames,
    Strings,
    WebUrl,
    make_window,
    parse_source,
)
from mcp_adapter.wording import reword
from pulpie_cli.commands.add import add
from pulpie_cli.commands.cat import find_saved_page, select_reading
from pulpie_cli.commands.crawl import crawl
from pulpie_cli.commands.get import get, get_many
from pulpie_cli.commands.grep import DEFAULT_LIMIT, grep
from pulpie_cli.commands.ls import ls
from pulpie_cli.commands.rm import list_remaining_shares, rm
from pulpie_cli.commands.save import save
from pulpie_cli.commands.short_hits import DEFAULT_MAX_CHARS
from pulpie_cli.core.document import Location, Url
from pulpie_cli.core.errors import BadInput, Cancelled
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.window import Window
from pulpie_cli.library.confinement import ConfinedPaths, PathLimits, UnconfinedPaths
from pulpie_cli.pipeline.isolation import Isolation
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.options import FetchOptions

PageName = Annotated[
    str, Field(description="A saved page's path or URL; path:line or #anchor for a section.")
]
_SOURCE_HELP = (
    "NAME, pypi:NAME@VERSION, npm:NAME@VERSION, git+https://URL@REF#PATH, a URL or a path. "
    "Omit for all of the project's dependencies."
)
_SECTION_HELP = "A heading, API name or anchor; NAME > PARAMETER for one parameter."
_PROJECT_HELP = "The project's absolute path. Omit for the global library."


@dataclass(frozen=True, slots=True)
class Tools:
    """The tools, with the user's options. A call may add only `render` and `ocr` to those."""

    fetch: FetchOptions
    extract: ExtractOptions
    roots: Sequence[Path]
    paths: UnconfinedPaths | ConfinedPaths
    isolation: Isolation
    reword: replies.Reword = str
    """Like `progress` and `cancel`, it is set anew for each call."""
    progress: Progress | None = None
    cancel: threading.Event | None = None

    def fetch_markdown(
        self,
        url: WebUrl,
        max_chars: MaxChars = DEFAULT_CHARS,
        offset: Offset = 0,
        query: Question = "",
        render: Render = False,
        ocr: Ocr = False,
    ) -> str:
        """Read one URL now, as Markdown with its code and tables intact: a web page, PDF,
        Office file, feed, discussion thread, GitHub file or YouTube video. Saves nothing.

        For a page that you will need again, use save_markdown.
        """
        window = make_window(max_chars, offset, query)
        return self._with_options(render=render, ocr=ocr)._get(Url(url), window)

    def fetch_many(
        self,
        urls: Annotated[Strings, Field(description=f"Up to {MAX_URLS} URLs.")],
        max_chars: MaxChars = DEFAULT_CHARS,
        query: Question = "",
    ) -> str:
        """Read several URLs at once, sharing max_chars between them. Saves nothing."""
        if not urls:
            raise BadInput("urls is empty.", remedy="Give at least one.")
        sources = [Url(url) for url in urls[:MAX_URLS]]
        window = make_window(max_chars, query=query, pages=len(sources))
        results = get_many(
            sources,
            metadata=False,
            fetch=self.fetch,
            extract=self.extract,
            window=window,
            cancel=self.cancel,
            isolation=self.isolation,
        )
        for_one_url = partial(reword, arguments=("ocr", "render"), other_tool="fetch_markdown")
        return replies.format_pages(list(results), len(urls), for_one_url)

    def convert_content(
        self,
        content: str = "",
        content_type: Annotated[str, Field(description="A media type, or a suffix: csv.")] = "",
        base64: Annotated[bool, Field(description="Whether content is base64.")] = False,
        path: Annotated[str, Field(description="Or a file, if the user allowed its folder.")] = "",
        url: Annotated[str, Field(description="Where it came from, to resolve links.")] = "",
        max_chars: MaxChars = DEFAULT_CHARS,
        offset: Offset = 0,
        ocr: Ocr = False,
    ) -> str:
        """Convert what you already have to Markdown: HTML, PDF, Office, EPUB, CSV, JSON, XML
        or a notebook. Fetches and saves nothing.
        """
        source = parse_source(content, content_type, path, self.roots, is_base64=base64)
        window = make_window(max_chars, offset)
        return self._with_options(ocr=ocr)._get(source, window, url or None)

    def _with_options(self, *, render: bool = False, ocr: bool = False) -> "Tools":
        fetch = replace(self.fetch, render=render or self.fetch.render)
        extract = replace(self.extract, ocr=ocr or self.extract.ocr)
        return replace(self, fetch=fetch, extract=extract)

    def _report_or_stop(self, done: int, total: int) -> None:
        """Report progress for work that has no `cancel` of its own, and stop it if cancelled."""
        if self.cancel and self.cancel.is_set():
            raise Cancelled
        if self.progress:
            self.progress(done, total)

    def _get(self, source: Location, window: Window, url: str | None = None) -> str:
        page = get(
            source,
            url=url,
            metadata=False,
            fetch=self.fetch,
            extract=self.extract,
            window=window,
            cancel=self.cancel,
            isolation=self.isolation,
        )
        return replies.format_page(page, self.reword)

    def save_markdown(
        self,
        url: WebUrl,
        directory: Directory = "",
        filename: str = "",
        render: Render = False,
        ocr: Ocr = False,
    ) -> str:
        """Keep one URL for later searches. Writes one Markdown file, or refreshes it.

        Returns its path and outline, not its text. To read a page once, use fetch_markdown.
        """
        tools = self._with_options(render=render, ocr=ocr)
        saved = save(
            Url(url),
            directory=self.paths.to_write(directory, filename),
            filename=filename or None,
            fetch=tools.fetch,
            extract=tools.extract,
            cancel=self.cancel,
            isolation=self.isolation,
        )
        return replies.format_saved(saved, self.reword)

    def crawl_docs(
        self,
        url: WebUrl,
        directory: Directory = "",
        max_pages: MaxPages = 50,
        path_prefix: Annotated[str, Field(description="By default, the URL's folder.")] = "",
        include: Globs = (),
        exclude: Globs = (),
        seconds: Seconds = 45,
    ) -> str:
        """Save a docs site, or the part under a URL, to search with search_library.

        Writes a Markdown file a page, an index.md and a manifest; give each site its own
        directory. Obeys robots.txt. If time runs out, the same call again continues.
        """
        folder = self.paths.to_write(directory)
        options = CrawlOptions(
            max_pages=max_pages, path_prefix=path_prefix or None, include=include, exclude=exclude
        )
        run = crawl(
            url,
            directory=folder,
            options=options,
            fetch=self.fetch,
            extract=self.extract,
            progress=self.progress,
            cancel=self.cancel,
            seconds=seconds,
            isolation=self.isolation,
        )
        problems = [result for result in run if result.error]
        return replies.format_crawl(run.summary, problems, self.reword)

    def add_docs(
        self,
        source: Annotated[str, Field(description=_SOURCE_HELP)] = "",
        project: Annotated[str, Field(description=_PROJECT_HELP)] = "",
        name: str = "",
    ) -> str:
        """Save or refresh a package's manual and API reference at the version that a project
        uses, to search with search_library. Writes its pages, and an entry in pulpie.yaml.
        """
        if not (source or project):
            raise BadInput("Neither source nor project is given.", remedy="Give one or both.")
        folder = self.paths.to_project(project)
        results = add(
            [source] if source else [],
            name=name or None,
            project=folder,
            is_global=folder is None,
            fetch=self.fetch,
            progress=self.progress,
            cancel=self.cancel,
            isolation=self.isolation,
            limits=PathLimits(self.roots, self.paths.to_write),
        )
        return replies.format_added(list(results), self.reword)

    def list_library(
        self,
        query: Annotated[str, Field(description="Words of a title, URL or file name.")] = "",
        directory: Directory = "",
        site: Site = "",
        source: SourceNames = (),
        offset: Offset = 0,
    ) -> str:
        """See which sources are saved, at which versions, and their pages. Writes nothing."""
        pages = ls(query, directory=self.paths.to_read(directory), site=site, source=source)
        return replies.format_listing(pages, offset, is_overview=not (query or site or source))

    def search_library(
        self,
        query: Annotated[str, Field(description='Keywords, an API name or a "quoted phrase".')],
        directory: Directory = "",
        site: Site = "",
        source: SourceNames = (),
        limit: Limit = DEFAULT_LIMIT,
        max_chars: ReplyChars = DEFAULT_MAX_CHARS,
    ) -> str:
        """Search saved pages: the best passages come whole, the rest as a line each. An API name
        alone gives its definition, or says that no page of the saved version has it.

        Try this before fetching. Works offline and writes nothing.
        """
        found = grep(
            query,
            directory=self.paths.to_read(directory),
            site=site,
            source=source,
            limit=limit,
            progress=self._report_or_stop,
        )
        return replies.format_hits(found, max_chars)

    def read_saved(
        self,
        page: PageName,
        directory: Directory = "",
        source: SourceNames = (),
        section: Annotated[str, Field(description=_SECTION_HELP)] = "",
        outline: bool = False,
        query: Question = "",
        max_chars: MaxChars = DEFAULT_CHARS,
        offset: Offset = 0,
    ) -> str:
        """Read a saved page, one section of it, or its outline. Fetches and writes nothing."""
        name, folder = self.paths.page(page, directory), self.paths.to_read(directory)
        target = find_saved_page(name, folder, source=source, anywhere=False)
        is_answer = query.strip() and max_chars == DEFAULT_CHARS
        window = make_window(DEFAULT_MAX_CHARS if is_answer else max_chars, offset, query)
        return replies.format_page(
            select_reading(target, section, window, outline=outline), self.reword
        )

    def remove_saved(
        self,
        pages: Annotated[Strings, Field(description="Saved pages' paths or URLs.")] = (),
        directory: Directory = "",
        site: Annotated[str, Field(description="Or every page of this host.")] = "",
        dry_run: bool = False,
    ) -> str:
        """Delete saved pages that are no longer wanted, and update their index.md.

        Removes only files that pulpie wrote and nobody has edited.
        """
        names = [self.paths.page(page, directory) for page in pages]
        removed = rm(
            names, directory=self.paths.to_read(directory), site=site or None, dry_run=dry_run
        )
        return replies.format_removed(removed, list_remaining_shares(removed), dry_run)
