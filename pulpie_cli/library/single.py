"""Saving one page by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pulpie_cli import settings
from pulpie_cli.errors import Protected
from pulpie_cli.library import names
from pulpie_cli.library.body import Body
from pulpie_cli.library.crawls import crawls_around
from pulpie_cli.library.files import digest, sweep
from pulpie_cli.library.folder import Change, File, Folder
from pulpie_cli.library.lock import locked
from pulpie_cli.library.manifest import Manifest, read_manifest
from pulpie_cli.library.urls import clean, key_of, page_key

_LOCAL = "local"

Outcome = Change | Literal["skipped"]


@dataclass(frozen=True, slots=True)
class Destination:
    directory: Path | None = None
    """None for the global library."""
    filename: str | None = None
    force: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.filename is not None:
            names.given_name(self.filename)

    @property
    def root(self) -> Path:
        return Folder(self.directory or settings.library_dir()).path

    def folder(self, path: Path) -> Folder:
        return Folder(path, boundary=self.root, force=self.force, dry_run=self.dry_run)


def save_single(
    source: str,
    title: str,
    body: Body,
    to: Destination,
    check: Callable[[File | None], None] = lambda old: None,
) -> tuple[Path, Outcome, str | None]:
    """Returns the file, what became of it, and why if it was skipped.

    `check` sees the file that is to be replaced, and may raise.
    """
    paths = [to.root / name for name in _choices(source, title, body, to)]
    alone = to.folder(paths[0].parent), "", body.text
    folder, name, text = _in_crawl(source, body, paths[0], to) or alone
    with locked(folder.path):
        if not to.dry_run:
            sweep(folder.path)
        name = name or _pick(folder, [path.name for path in paths], source, text, to)
        path, old = folder.locate(name), folder.look(name)
        check(old)
        try:
            return path, folder.put_page(name, old, title=title, source=source, body=text), None
        except Protected as error:
            return path, "skipped", str(error)


def _choices(source: str, title: str, body: Body, to: Destination) -> list[str]:
    if not clean(source):
        choices = names.names_local(source, title, source or digest(body.text))
        place = "" if to.directory else f"{_LOCAL}/"
    elif to.directory:
        choices, place = names.names_alone(source), ""
    else:
        choices, place = names.names_for(source), f"{names.site_folder(source)}/"
    if to.filename is not None:
        folders, slash, _ = choices[0].rpartition("/")
        choices = [folders + slash + names.given_name(to.filename)]
    return [place + name for name in choices]


def _in_crawl(
    source: str, body: Body, path: Path, to: Destination
) -> tuple[Folder, str, str] | None:
    """A page that a crawl has saved keeps its name, and its links to the crawl's other pages."""
    if to.filename is not None:
        return None
    key = page_key(source)
    for folder in map(to.folder, crawls_around(path, to.root)):
        manifest = read_manifest(folder) or Manifest("", "")
        for page in manifest.pages:
            if key_of(page.source) == key:
                return folder, page.path, body.relinked(manifest.linker(folder).for_page(page.path))
    return None


def _pick(folder: Folder, choices: list[str], source: str, text: str, to: Destination) -> str:
    files = {name: folder.namesake(name) for name in choices}
    for file in files.values():
        # Content with no address is the same page only if it says the same.
        if file and file.holds(source) and (source or to.filename or file.body == text):
            return file.path.name
    for name, file in files.items():
        if file is None:
            return name
    file = files[choices[0]]
    if file and file.is_ours and to.force and to.filename:
        return file.path.name
    if file and file.is_ours:
        raise Protected(
            f"{file.path} holds another page, {file.source or file.title}.",
            remedy="Choose another --filename, or replace it with --force.",
        )
    raise Protected(
        f"{folder.locate(choices[0])} was not written by pulpie.",
        remedy="Choose another --filename.",
    )
