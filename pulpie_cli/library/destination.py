"""Where pages that are saved one by one go, and under which names."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core import settings
from pulpie_cli.core.errors import Protected
from pulpie_cli.core.files import digest
from pulpie_cli.library import names
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.neighbours import Place
from pulpie_cli.web.page_keys import normalize_url, site_of

_LOCAL = "local"


@dataclass(frozen=True, slots=True)
class Destination:
    directory: Path | None = None
    """None for the global library."""
    filename: str | None = None
    force: bool = False
    dry_run: bool = False
    links_to_others: bool = True
    """Whether links to pages that are saved there by now become relative."""
    mirrors: str | None = None
    """The address of a folder whose files are saved: they are named as a crawl would name them."""

    def __post_init__(self) -> None:
        if self.filename is not None:
            names.given_name(self.filename)

    @property
    def root(self) -> Path:
        return Folder(self.directory or settings.library_dir()).path

    def web_names(self, address: str) -> tuple[str, list[str]]:
        """The site of an address, and the names that its page may have. Empty unless it is web."""
        if not (url := normalize_url(address)):
            return "", []
        if not self.directory:
            folder = names.site_folder(url)
            return site_of(url), [f"{folder}/{name}" for name in names.names_for(url)]
        if self.mirrors:
            return site_of(url), names.names_for(url, urlsplit(self.mirrors).path)
        return site_of(url), names.names_alone(url)

    def local_names(self, source: str, place: Place, title: str = "", text: str = "") -> list[str]:
        """The names that a page from a file, or from nowhere, may have."""
        folders = place[1:] if self.directory else (_LOCAL, *place)
        if place and names.is_index(source):  # It stands for its folder, as in a crawl.
            if not folders:
                return names.names_local("", names.HOME, source)
            folders = folders[:-1]
        below = names.folders_local(folders)
        return [below + name for name in names.names_local(source, title, source or digest(text))]

    def pick(self, folder: Folder, choices: list[str], source: str, text: str) -> str:
        """The name that the page has in `folder` already, or else the first that is free."""
        files = {name: folder.namesake(name) for name in choices}
        for file in files.values():
            # Content with no address is the same page only if it says the same.
            if file and file.holds(source) and (source or self.filename or file.body == text):
                return file.path.name
        for name, file in files.items():
            if file is None:
                return name
        file = files[choices[0]]
        if not (file and file.is_ours):
            raise Protected(
                f"{folder.locate(choices[0])} was not written by pulpie.",
                remedy="Choose another --filename.",
            )
        if not (self.force and self.filename):
            raise Protected(
                f"{file.path} holds another page, {file.source or file.title}.",
                remedy="Choose another --filename, or replace it with --force.",
            )
        return file.path.name
