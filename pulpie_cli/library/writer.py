"""Change a folder of saved pages. Every command writes and removes its files through here."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pulpie_cli.core.errors import Edited, Protected
from pulpie_cli.core.files import (
    digest,
    lock_path,
    remove_temporary_files,
    retry_if_locked,
    translate_os_errors,
    write_atomically,
)
from pulpie_cli.library import frontmatter
from pulpie_cli.library.folder import Folder, NameCache, StoredFile
from pulpie_cli.library.links import Rewrite
from pulpie_cli.library.manifest import (
    MANIFEST_NAME,
    ImageEntry,
    Manifest,
    format_index,
    format_manifest,
    read_manifest,
)
from pulpie_cli.library.names import INDEX, fold_case
from pulpie_cli.library.noise import differs_only_in_noise
from pulpie_cli.library.safeguards import PageChange
from pulpie_cli.pipeline.body import Body
from pulpie_cli.sources.interstitials import PageSummary
from pulpie_cli.sources.recheck import Recheck
from pulpie_cli.text.strings import timestamp

Change = Literal["added", "updated", "unchanged"]


@dataclass(frozen=True, slots=True)
class NewPage:
    """A converted page that is ready to be saved."""

    source: str
    title: str
    body: Body
    summary: PageSummary | None = None
    """What to compare with the saved copy; None if that is done, or the page is no web page."""
    recheck: Recheck | None = None
    secrets: tuple[str, ...] = ()
    """The credentials in the URL that the user gave, which are never written."""

    def to_markdown(self, rewrite_link: Rewrite | None) -> str:
        body = self.body.without_secrets(self.secrets)
        return body.relink(rewrite_link) if rewrite_link else body.text


class LibraryWriter(Folder):
    """Checks, names, relinks, writes and removes the files of one folder.

    It never changes a file that pulpie did not write. Only with `force` does it replace one that
    was edited, or replace a good page by what looks like an interstitial. With `dry_run` it
    reports each change, and makes none.
    """

    def __init__(
        self,
        path: Path,
        *,
        boundary: Path | None = None,
        force: bool = False,
        dry_run: bool = False,
        name_cache: NameCache | None = None,
    ) -> None:
        super().__init__(path, boundary=boundary, name_cache=name_cache)
        self.force, self.dry_run = force, dry_run
        self._is_cleaned = dry_run

    @contextmanager
    def lock(self, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Keep other runs out of the folder, and remove the temporary files of a killed one."""
        with lock_path(self.path, while_waiting=while_waiting):
            if not self._is_cleaned:
                remove_temporary_files(self.path)
                self._is_cleaned = True
            yield

    def choose_name(
        self,
        candidates: Iterable[str],
        is_same_page: Callable[[StoredFile], bool],
        is_disposable: Callable[[StoredFile], bool] = lambda _: False,
    ) -> tuple[str, bool] | None:
        """Return the name that a page has already and True, or the first free one and False.

        Return None if every candidate is taken.
        """
        free = None
        for name in candidates:
            file = self.read_ignoring_case(name)
            if file and is_same_page(file):
                return self.name_of(file.path), True
            if not free and (file is None or is_disposable(file)):
                free = name, False
        return free

    def compare(
        self,
        old: StoredFile | None,
        summary: PageSummary,
        markdown: str,
        recheck: Recheck,
        *,
        is_new_version: bool = False,
    ) -> PageChange | None:
        """Return how a fetched page differs from `old`, or None if no safeguard applies."""
        if self.force or not (old and old.is_ours):
            return None
        return PageChange(
            old, summary, markdown, recheck.read_whole_page, is_new_version=is_new_version
        )

    def check_changeable(self, file: StoredFile) -> None:
        """Raise Protected if a file is not pulpie's, or may have been edited."""
        if not file.is_ours:
            raise Protected(
                f"{file.path} was not written by pulpie.", remedy="Move it, or save elsewhere."
            )
        if file.is_edited and not self.force:
            reason = (
                "was edited" if "hash" in file.fields else "has no hash to show if it was edited"
            )
            raise Edited(
                f"{file.path} {reason}, and is left as it is.",
                remedy="Use --force to discard any edits.",
            )

    def check_removable(self, file: StoredFile) -> None:
        """Raise as `check_changeable` does, and also if the user has added frontmatter."""
        self.check_changeable(file)
        if frontmatter.has_user_keys(file.text) and not self.force:
            raise Edited(
                f"{file.path} has frontmatter that was added to it, and is left as it is.",
                remedy="Use --force to discard the edits.",
            )

    def save_page(
        self,
        name: str,
        page: NewPage,
        old: StoredFile | None,
        rewrite_link: Rewrite | None = None,
        *,
        fsync: bool = True,
    ) -> Change:
        """Save a page in place of `old`, which is what `read` gave for `name`.

        Leave out the `fsync` only where a later run would restore a blank file.
        """
        markdown = page.to_markdown(rewrite_link)
        if old and page.recheck and old.body != markdown:
            change = page.summary and self.compare(old, page.summary, markdown, page.recheck)
            if change:
                change.check(page.source)
            is_untouched = old.source == page.source and not old.is_edited
            if is_untouched and _is_noise(
                old, page, markdown, rewrite_link, trusts_wording=not self.force
            ):
                return "unchanged"
        fields = {"title": page.title, "source": page.source, "fetched": timestamp()}
        return self._save_markdown(name, old, fields, markdown, fsync=fsync)

    def relink_page(self, file: StoredFile, body: Body, rewrite_link: Rewrite) -> None:
        """Rewrite the links of a saved page, whose parsed `body` is given. `fetched` stays."""
        fields = {key: file.fields.get(key, "") for key in ("title", "source", "fetched")}
        self._save_markdown(self.name_of(file.path), file, fields, body.relink(rewrite_link))

    def save_listing(self, manifest: Manifest, note: Callable[[str], None]) -> bool:
        """Write index.md and the manifest, and return whether either changed.

        A protected index.md is left as it is, and `note` is told why.
        """
        has_changed = False
        try:
            has_changed = self.save_index(manifest) != "unchanged"
        except Protected as error:
            note(str(error))
        return self.save_manifest(manifest) or has_changed

    def save_index(self, manifest: Manifest) -> Change:
        """Write index.md, the table of contents of a source."""
        title, markdown = format_index(manifest)
        fields = {"title": title, "source": manifest.source, "type": frontmatter.CONTENTS}
        return self._save_markdown(INDEX, self.read_unless_blank(INDEX), fields, markdown)

    def save_manifest(self, manifest: Manifest) -> bool:
        """Write the manifest, and return whether the file changed.

        A file that says the same is left alone, whatever its layout or a later version's keys.
        """
        text, old = format_manifest(manifest), self.read(MANIFEST_NAME)
        if old and (old.text == text or read_manifest(self, is_quiet=True) == manifest):
            return False
        self._write_file(MANIFEST_NAME, text.encode())
        return True

    def save_image(self, image: ImageEntry, data: bytes, earlier: ImageEntry | None) -> bool:
        """Write an image in place of its `earlier` copy, and return whether the file changed."""
        hash_on_disk = self.image_hash(image.path)
        if hash_on_disk == image.hash:
            return False
        if hash_on_disk and not (earlier and (hash_on_disk == earlier.hash or self.force)):
            raise Protected(
                f"{self.locate(image.path)} was changed, and is left as it is.",
                remedy="Delete it to download it again.",
            )
        self._write_file(image.path, data)
        return True

    def remove_page(self, file: StoredFile) -> None:
        self.check_removable(file)
        self.delete(file.path)

    def remove_image(self, name: str, saved_hash: str) -> None:
        """Remove an image if it is still what pulpie wrote."""
        with suppress(Protected):
            if self.image_hash(name) == saved_hash:
                self.delete(self.locate(name))

    def delete(self, path: Path) -> None:
        """Delete a file, and the folders that this empties. The caller has checked that it may."""
        if self.dry_run:
            return
        self._check_inside(path.parent)
        with translate_os_errors("remove", path):
            retry_if_locked(lambda: path.unlink(missing_ok=True))
        self.delete_if_empty(path.parent)

    def delete_if_empty(self, folder: Path) -> None:
        """Delete an empty folder, and those above it that this empties."""
        with suppress(OSError):
            for parent in (folder, *folder.parents):
                if not os.path.realpath(parent).startswith(self._boundary):
                    break
                parent.rmdir()

    def _save_markdown(
        self,
        name: str,
        old: StoredFile | None,
        fields: Mapping[str, str],
        body: str,
        *,
        fsync: bool = True,
    ) -> Change:
        if old:
            is_same = all(old.fields.get(key) == fields[key] for key in fields if key != "fetched")
            if is_same and old.is_ours and old.body == body:
                return "unchanged"
            self.check_changeable(old)
        fields = {**fields, "hash": digest(body), "generator": frontmatter.GENERATOR}
        text = frontmatter.format_frontmatter(fields, body, replacing=old.text if old else "")
        self._write_file(name, text.encode(), fsync=fsync)
        return "updated" if old else "added"

    def _write_file(self, name: str, data: bytes, *, fsync: bool = True) -> None:
        path = self.locate(name)
        if self.dry_run:
            return
        self._check_inside(path.parent)  # Again, since a long run gives a link time to appear.
        write_atomically(path, data, temporary_dir=self.path, fsync=fsync)
        if path.parent in self._name_cache:
            self._name_cache[path.parent][fold_case(path.name)] = path.name


def _is_noise(
    old: StoredFile,
    page: NewPage,
    markdown: str,
    rewrite_link: Rewrite | None,
    *,
    trusts_wording: bool,
) -> bool:
    """Tell whether a page, as `markdown`, differs from its file only in noise."""

    def fetch_again() -> str | None:
        if not (again := page.recheck and page.recheck.convert_again()):
            return None
        return f"{again.document.title}\n{replace(page, body=again.body).to_markdown(rewrite_link)}"

    return differs_only_in_noise(
        f"{old.title}\n{old.body}",
        f"{page.title}\n{markdown}",
        fetch_again,
        trusts_wording=trusts_wording,
    )
