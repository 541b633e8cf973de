"""Turn the sources of pulpie.yaml into jobs, within what a stranger's file may ask for."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

from pulpie_cli.commands.crawl import CrawlJob
from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.core.options import (
    Options,
    option,
    override_options,
    parse_option,
    spec_of,
    value_type,
)
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.names import validate_filename
from pulpie_cli.library.project import (
    PROJECT_FILE_NAME,
    UPGRADE_HINT,
    LocatedValue,
    Project,
    ProjectEntry,
    SourceKind,
)
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.credentials import options_for_url, parse_headers
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import parse_url


@dataclass(frozen=True, slots=True, kw_only=True)
class SinglePageOptions(Options):
    """The options that only a source in pulpie.yaml has."""

    single_page: bool = option(False, "Save just this page, with no index.md.")
    filename: str | None = option(None, "The single page's file name.")


# Listed by name, so that a new option is closed to a stranger's file until it is added here.
ALLOWED_OPTIONS: dict[type[Options], tuple[str, ...]] = {
    CrawlOptions: (
        *("max_pages", "path_prefix", "max_depth", "include", "exclude", "all_languages"),
        *("all_versions", "allow_endless", "images", "ad_host", "allow_ads", "delay", "jobs"),
        *("ignore_robots", "prune", "strict", "documents"),
    ),
    ExtractOptions: (
        *("engine", "converter", "select", "drop", "precision", "recall", "no_recipes", "detail"),
        *("no_links", "no_images", "no_comments", "dedupe", "max_entries", "ocr"),
    ),
    FetchOptions: (
        *("header", "cookie", "user_agent", "prefer_html", "prefer_markdown"),
        *("timeout", "retries", "render", "scroll", "wait"),
    ),
    SinglePageOptions: ("single_page", "filename"),
}
_OPTIONS_OF_TREES = ("include", "exclude", "timeout", "retries")
_PLURALS = {"headers": "header", "cookies": "cookie"}
_PAIR_SEPARATORS = {"header": ": ", "cookie": "="}
_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class ProjectSource:
    """One source of a project, ready to run."""

    project: Project
    entry: ProjectEntry
    job: CrawlJob
    """Its `url` is empty unless the source is a site."""
    page: SinglePageOptions
    code: Path | None = None
    """For a source of the global library, the project whose lock file it is being added from."""


def load_sources(
    project: Project, names: Iterable[str], fetch: FetchOptions, variables: Iterable[str]
) -> list[ProjectSource]:
    """Return the named sources, or all. They may read only the environment `variables`."""
    entries, wanted = project.read(), list(names)
    for name in wanted:
        project.find_entry(entries, name)
    sources, crawled = [], set()
    for entry in entries:
        is_wanted = not wanted or entry.name in wanted
        source = make_source(project, entry, fetch, set(variables) if is_wanted else None)
        if not source.page.single_page:
            if entry.directory in crawled:
                raise BadInput(
                    f"{entry.location}: a second source goes into {entry.directory}.",
                    remedy="Give each source a directory of its own.",
                )
            crawled.add(entry.directory)
        if is_wanted:
            sources.append(source)
    return sources


def make_source(
    project: Project, entry: ProjectEntry, fetch: FetchOptions, variables: set[str] | None
) -> ProjectSource:
    """Check an entry's options. With None for `variables`, its headers are not filled in."""
    # Whatever the machine's own settings, so that a laptop and a runner agree.
    groups: dict[type[Options], Any] = {
        CrawlOptions: CrawlOptions(prune=True),
        ExtractOptions: ExtractOptions(engine="builtin", converter="native", no_recipes=False),
        SinglePageOptions: SinglePageOptions(),
    }
    url = entry.target if entry.kind == "url" else ""
    with _errors_at(entry.location):
        groups[FetchOptions] = options_for_url(fetch, parse_url(url).url) if url else fetch
    for written_key, written in entry.options.items():
        key = _PLURALS.get(written_key, written_key)
        with _errors_at(written.location):
            group = _group_of(key)
            _check_applies(key, group, entry.kind)
            value = _parse_value(group, key, written, variables)
            if key in _PAIR_SEPARATORS:
                value = (*value, *getattr(groups[group], key))
            elif group is FetchOptions and _is_overridden(fetch, key):
                continue  # The command line said otherwise.
            groups[group] = override_options(groups[group], {key: value})
    page = groups[SinglePageOptions]
    if page.filename is not None:
        with _errors_at(entry.options["filename"].location):
            validate_filename(page.filename)
            if not page.single_page:
                raise BadInput("`filename` is for one page.", remedy="Add `single_page: true`.")
    options, extract = groups[CrawlOptions], groups[ExtractOptions]
    job = CrawlJob(url, entry.directory, options, groups[FetchOptions], extract, entry.name)
    return ProjectSource(project, entry, job, page)


def _check_applies(key: str, group: type[Options], kind: SourceKind) -> None:
    """Refuse an option that would do nothing, or send a secret wherever a package says."""
    is_for_any_kind = group is ExtractOptions or key in _OPTIONS_OF_TREES
    is_for_one_site = group is SinglePageOptions or key in _PAIR_SEPARATORS
    if not (kind == "url" or is_for_any_kind or (kind == "package" and not is_for_one_site)):
        raise BadInput(f"`{key}` is only for a source that has a `url`.", remedy="Remove it.")


def _is_overridden(fetch: FetchOptions, key: str) -> bool:
    """Tell whether the caller changed this option, or its opposite, from the machine's setting."""
    opposite = next(spec_of(field).opposite for field in fields(fetch) if field.name == key)
    default = FetchOptions()
    return any(getattr(fetch, name) != getattr(default, name) for name in (key, opposite or key))


def _group_of(key: str) -> type[Options]:
    for group, keys in ALLOWED_OPTIONS.items():
        if key in keys:
            return group
    if any(key == field.name for group in ALLOWED_OPTIONS for field in fields(group)):
        raise BadInput(
            f"`{key}` cannot be set in {PROJECT_FILE_NAME}, which anyone may have written.",
            remedy="Give it on the command line, or in your own settings.",
        )
    keys = tuple(name for names in ALLOWED_OPTIONS.values() for name in names)
    close = difflib.get_close_matches(key, keys, 1)
    remedy = f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(keys)}."
    raise BadInput(f"`{key}` is not an option.", remedy=f"{remedy} {UPGRADE_HINT}")


def _parse_value(
    group: type[Options], key: str, written: LocatedValue, variables: set[str] | None
) -> Any:
    declared, value = next(field for field in fields(group) if field.name == key), written.value
    if isinstance(value, dict) and key in _PAIR_SEPARATORS:
        value = [_PAIR_SEPARATORS[key].join(pair) for pair in value.items()]
    elif isinstance(value, str) and get_origin(value_type(declared)) is tuple:
        value = [value] if value else []
    parsed = parse_option(declared, value, f"`{key}`")
    if key in _PAIR_SEPARATORS and variables is not None:
        parsed = tuple(
            _VARIABLE.sub(lambda name: _read_variable(name[1], variables), x) for x in parsed
        )
    if key == "header":
        parse_headers(parsed)
    return parsed


def _read_variable(name: str, variables: set[str]) -> str:
    if name not in variables:
        raise BadInput(
            f"it would send ${name} from your environment to the site.",
            remedy=f"If you trust it with that, add --env {name}.",
        )
    if not os.environ.get(name):
        raise BadInput(f"${name} is not set.", remedy="Set it in the environment.")
    return os.environ[name].strip()


@contextmanager
def _errors_at(location: str) -> Iterator[None]:
    """Put a location in the file before any error in the block."""
    try:
        yield
    except PulpieError as error:
        raise BadInput(f"{location}: {error.cause}", remedy=error.remedy) from None
