"""Saving pages that belong to no crawl."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from pulpie_cli.core.errors import LibraryError, Protected
from pulpie_cli.core.files import lock_path, remove_temporary_files
from pulpie_cli.library import names
from pulpie_cli.library.body import Body, divided, is_named_plain_text, parsed
from pulpie_cli.library.crawls import CrawlLinker, crawls_around
from pulpie_cli.library.destination import Destination
from pulpie_cli.library.folder import Change, File, Folder, Listings
from pulpie_cli.library.links import Linker
from pulpie_cli.library.loose import loose_files
from pulpie_cli.library.manifest import Manifest, read_manifest
from pulpie_cli.library.neighbours import Place, neighbour, relinker
from pulpie_cli.text import scan
from pulpie_cli.web.page_keys import normalize_url, site_of, source_key, url_key

_MOST_REMEMBERED = 10_000

Outcome = Change | Literal["skipped"]
Check = Callable[[File | None], None]


def save_single(
    source: str, title: str, body: Body, to: Destination, check: Check = lambda old: None
) -> tuple[Path, Outcome, str | None]:
    """All that a Saver does, for a caller with one page."""
    saver = Saver(to)
    outcome = saver.save(source, title, body, check=check)
    saver.link_back()
    return outcome


class Saver:
    """Saves pages one by one. It remembers what it learns, since they link to the same places."""

    def __init__(self, to: Destination) -> None:
        self._to = to
        self._folder = lru_cache(_MOST_REMEMBERED)(
            partial(
                Folder, boundary=to.root, force=to.force, dry_run=to.dry_run, listings=Listings()
            )
        )
        self._root = self._folder(to.root)
        self._usual_names = lru_cache(_MOST_REMEMBERED)(to.web_names)
        self._sweep_once = lru_cache(_MOST_REMEMBERED)(remove_temporary_files)
        self._manifest = lru_cache(read_manifest)
        self._held: dict[str, dict[str, str]] = {}
        self._grown_folders: set[str] = set()

    def save(
        self,
        source: str,
        title: str,
        body: Body,
        *,
        place: Place = (),
        check: Check = lambda old: None,
    ) -> tuple[Path, Outcome, str | None]:
        """Returns the file, what became of it, and why if it was skipped.

        `check` sees the file that is to be replaced, and may raise.
        """
        paths = [self._root.path / name for name in self._choices(source, title, body, place)]
        in_crawl = self._in_crawl(source, body, paths[0])
        folder, name, text = in_crawl or (self._folder(paths[0].parent), "", "")
        with lock_path(folder.path):
            if not self._to.dry_run:
                self._sweep_once(folder.path)
            if not in_crawl:
                name = self._to.pick(folder, [path.name for path in paths], source, body.text)
                text = self._linked(source, body, place, folder.locate(name))
            path, old = folder.locate(name), folder.look(name)
            check(old)
            if not old and normalize_url(source):
                self._grown_folders.add("" if self._to.directory else names.site_folder(source))
            self._held.pop(names.folded(self._root.name_of(path)), None)
            try:
                return path, folder.put_page(name, old, title=title, source=source, body=text), None
            except Protected as error:
                return path, "skipped", str(error)

    def link_back(self) -> None:
        """Make the links from earlier pages to those that this has added relative too."""
        if not self._to.links_to_others:
            return
        self._held.clear()  # Another run may have added pages meanwhile.
        for name in self._grown_folders:
            for path in loose_files(self._root.path / name, is_nested=not self._to.directory):
                with suppress(LibraryError):
                    self._relink(self._folder(path.parent), path.name)

    def _relink(self, folder: Folder, name: str) -> None:
        file = folder.look(name)
        if not (file and _has_our_links(file)):
            return
        # The quick scan spares most pages the parser.
        if self._on_site(file.source, divided(file.body, scan.rendered_links(file.body))):
            with lock_path(folder.path):
                if folder.look(name) == file:
                    folder.rewrite(
                        file, self._linked(file.source, parsed(file.body), (), file.path)
                    )

    def count_links(self, source: str, body: Body, place: Place) -> int:
        """How many of the places that a page links to are saved by now."""
        return len(
            self._on_site(source, body)
            if normalize_url(source)
            else self._near(source, body, place)
        )

    def _on_site(self, source: str, body: Body) -> dict[str, str]:
        """The saved files, by their pages' keys, for a web page's links within its site."""
        site, found = site_of(source), dict[str, str]()
        for url in body.urls:
            its_site, usual = self._usual_names(url)
            for name in usual if its_site == site else ():
                for key, file in self._held_by(name).items():
                    found.setdefault(key, file)
        return found

    def _near(self, source: str, body: Body, place: Place, own: str = "") -> dict[str, str]:
        """The saved files, by the links' own words, for a file's links within its folder.

        `own` is the name that the file itself is about to have.
        """
        found = {}
        for url in body.urls:
            near = neighbour(source, place, url)
            if near and own and near[0] == source:
                found[url] = own
            elif near:
                for name in self._to.local_names(*near):
                    if file := self._held_by(name).get(near[0]):
                        found[url] = file
        return found

    def _held_by(self, name: str) -> dict[str, str]:
        """The key of our page that has this name in any case, and its own spelling; or nothing."""
        folded = names.folded(name)
        if folded not in self._held:
            if len(self._held) >= _MOST_REMEMBERED:
                self._held.clear()
            self._held[folded] = {}
            with suppress(LibraryError):
                if (file := self._root.namesake(name)) and file.is_ours:
                    self._held[folded] = {source_key(file.source): self._root.name_of(file.path)}
        return self._held[folded]

    def _choices(self, source: str, title: str, body: Body, place: Place) -> list[str]:
        _, choices = self._usual_names(source)
        choices = choices or self._to.local_names(source, place, title, body.text)
        if self._to.filename is not None:
            folders, slash, _ = choices[0].rpartition("/")
            choices = [folders + slash + names.given_name(self._to.filename)]
        return choices

    def _linked(self, source: str, body: Body, place: Place, path: Path) -> str:
        """The text for `path`, with relative links to itself and to its site's saved pages."""
        if not self._to.links_to_others:
            return body.text
        name = self._root.name_of(path)
        if not normalize_url(source):
            return body.relinked(relinker(self._near(source, body, place, name), name))
        saved = self._on_site(source, body) | {url_key(source): name}
        return body.relinked(Linker(saved, self._root.path.name).for_page(name))

    def _in_crawl(self, source: str, body: Body, path: Path) -> tuple[Folder, str, str] | None:
        """A page that a crawl has saved keeps its name, and its links to the crawl's others."""
        if self._to.filename is not None:
            return None
        key = source_key(source)
        for folder in map(self._folder, crawls_around(path, self._root.path)):
            manifest = self._manifest(folder) or Manifest("", "")
            for page in manifest.pages:
                if url_key(page.source) == key:
                    library = None if self._to.directory else self._root.path
                    relink = CrawlLinker(folder, manifest, library).for_page(page.path)
                    return folder, page.path, body.relinked(relink)
        return None


def _has_our_links(file: File) -> bool:
    """Whether it is a web page as we wrote it. With no hash, an edit would not show."""
    if (
        not (file.is_ours and "hash" in file.fields and normalize_url(file.source))
        or file.is_edited
    ):
        return False
    return not is_named_plain_text(file.source)
