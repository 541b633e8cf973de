"""Giving each page of a crawl a file of its own."""

from collections.abc import Callable
from pathlib import PurePosixPath

from pulpie_cli.core.errors import Protected
from pulpie_cli.library.names import folded, names_for, prefix_folder, site_folder
from pulpie_cli.sources.crawl.saved import Saved
from pulpie_cli.web.page_keys import site_of, split_url

Choices = Callable[[str], list[str]]


def below(root: str) -> Choices:
    """The names in a folder that mirrors `root`."""
    return lambda url: names_for(url, split_url(root)[1])


def of_feed(root: str) -> Choices:
    """An article is named by its whole path, under its host if that is not the feed's."""

    def choices(url: str) -> list[str]:
        folder = "" if site_of(url) == site_of(root) else f"{site_folder(url)}/"
        return [folder + name for name in names_for(url)]

    return choices


def in_library(root: str) -> Choices:
    """The names that `save` gives in the global library, relative to the folder of `root`."""
    folder = PurePosixPath(prefix_folder(root))

    def choices(url: str) -> list[str]:
        paths = [PurePosixPath(site_folder(root), name) for name in names_for(url)]
        if paths[0].is_relative_to(folder):
            return [str(path.relative_to(folder)) for path in paths]
        is_top_page = paths[0].parent == folder.parent
        return [f"../{path.name}" for path in paths] if is_top_page else below(root)(url)

    return choices


class Namer:
    """`names` gives the file for each page's key. No two differ only by case."""

    def __init__(self, saved: Saved, choices: Choices) -> None:
        self.names = {key: page.path for key, page in saved.pages.items()}
        self._folder = saved.folder
        self._is_remnant = saved.is_remnant
        self._choices = choices
        self._holders = {folded(name): key for key, name in self.names.items()}

    def holder(self, url: str) -> str:
        """The key of the page that has the best name for `url`, if any."""
        return self._holders.get(folded(self._choices(url)[0]), "")

    def assign(self, key: str, url: str) -> bool:
        """Name a page. Returns whether a file of it is there already."""
        free = []
        for name in self._choices(url):
            if folded(name) not in self._holders:
                file = self._folder.namesake(name)
                if file and file.holds(url):
                    self._give(key, self._folder.name_of(file.path))
                    return True
                if file is None or self._is_remnant(file):
                    free.append(name)
        if not free:
            raise Protected(f"Every name for {url} is taken.", remedy="Crawl into another folder.")
        self._give(key, free[0])
        return False

    def hand_over(self, holder: str, key: str) -> None:
        self._give(key, self.names.pop(holder))

    def _give(self, key: str, name: str) -> None:
        self.names[key] = name
        self._holders[folded(name)] = key
