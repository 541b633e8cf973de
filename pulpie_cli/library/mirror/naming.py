"""Give each page of a crawl a file of its own."""

from pathlib import PurePosixPath

from pulpie_cli.core.errors import Protected
from pulpie_cli.library.mirror.previous import PreviousCrawl
from pulpie_cli.library.names import fold_case, mirror_names, prefix_folder, site_folder
from pulpie_cli.sources.crawl.seed import Seed
from pulpie_cli.web.page_keys import site_of, split_url


class PageNamer:
    """Assigns file names to pages. No two differ only by case, and a saved page keeps its own."""

    def __init__(self, previous: PreviousCrawl, seed: Seed) -> None:
        self._previous = previous
        self._seed = seed
        self._owners = {fold_case(page.path): key for key, page in previous.pages.items()}

    def owner_of_best_name(self, url: str) -> str:
        """Return the key of the page that has the name which `url` would prefer, if any."""
        return self._owners.get(fold_case(self._candidates(url)[0]), "")

    def assign(self, key: str, url: str) -> tuple[str, bool]:
        """Name a page, and tell whether a file of it is there already."""
        unowned = (name for name in self._candidates(url) if fold_case(name) not in self._owners)
        chosen = self._previous.writer.choose_name(
            unowned, lambda file: file.is_copy_of(url), self._previous.is_leftover
        )
        if not chosen:
            raise Protected(f"Every name for {url} is taken.", remedy="Crawl into another folder.")
        self.set_owner(chosen[0], key)
        return chosen

    def set_owner(self, name: str, key: str) -> None:
        self._owners[fold_case(name)] = key

    def _candidates(self, url: str) -> list[str]:
        root = self._seed.root
        if self._seed.start.is_feed:
            # An article is named by its whole path, under its host if that is not the feed's.
            folder = "" if site_of(url) == site_of(root) else f"{site_folder(url)}/"
            return [folder + name for name in mirror_names(url)]
        if self._previous.library and (candidates := _names_in_library(url, root)):
            return candidates
        return mirror_names(url, split_url(root)[1])


def _names_in_library(url: str, root: str) -> list[str]:
    """Return the names that `save` gives in the global library, relative to the crawl's folder."""
    folder = PurePosixPath(prefix_folder(root))
    paths = [PurePosixPath(site_folder(root), name) for name in mirror_names(url)]
    if paths[0].is_relative_to(folder):
        return [str(path.relative_to(folder)) for path in paths]
    is_top_page = paths[0].parent == folder.parent
    return [f"../{path.name}" for path in paths] if is_top_page else []
