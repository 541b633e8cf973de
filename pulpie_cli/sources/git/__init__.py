"""Fetch one commit of a git repository, over pulpie's own guarded HTTP client.

The git program never connects and nothing is checked out, so no hook, filter or submodule can run.
"""

import re
from dataclasses import dataclass

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.git.cache import CommitCache
from pulpie_cli.sources.git.objects import ObjectStore
from pulpie_cli.sources.git.remote import NotInRepository, Remote

__all__ = ["Checkout", "NotInRepository", "fetch_commit", "list_tags"]

_TAGS, _BRANCHES = "refs/tags/", "refs/heads/"
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHORT_COMMIT = re.compile(r"[0-9a-f]{7,39}")
_REF = re.compile(r"[^\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]{0,255}")


@dataclass(frozen=True, slots=True)
class Checkout:
    """The files of one commit, but for media and other binary files."""

    commit: str
    tree: FileTree
    is_tag: bool = False
    """Whether the ref was looked up, and is a tag."""


def fetch_commit(url: str, ref: str, runtime: Runtime, commit: str = "") -> Checkout:
    """Fetch a tag, branch or commit, or the default branch if `ref` is empty.

    A `commit` is taken in place of `ref`, and needs no network once it is cached. Raises
    NotInRepository if the repository is private or missing, or lacks the ref.
    """
    if not _REF.fullmatch(ref) or (commit and not _COMMIT.fullmatch(commit)):
        raise BadInput(
            f"{commit or ref!r} is not a tag, branch or commit.", remedy="Check its spelling."
        )
    remote, is_tag = Remote(url, runtime), False
    if not commit and _COMMIT.fullmatch(ref.lower()):
        commit = ref.lower()
    elif not commit:
        commit, is_tag = _resolve_ref(remote, ref)
    cache = CommitCache(remote.url, runtime.fetch)
    tree = cache.get(commit)
    if tree is None:
        tree = cache.put(commit, ObjectStore(remote, runtime).fetch_files(commit))
    return Checkout(commit, tree, is_tag)


def list_tags(url: str, runtime: Runtime) -> dict[str, str]:
    """Return the commit of each tag, by the tag's name."""
    refs = Remote(url, runtime).list_refs([_TAGS])
    return {name.removeprefix(_TAGS): commit for name, commit in refs.items()}


def _resolve_ref(remote: Remote, ref: str) -> tuple[str, bool]:
    """Return the commit that `ref` names, and whether it is a tag, which wins as it does in git."""
    names = [ref, _TAGS + ref, _BRANCHES + ref] if ref else ["HEAD"]
    refs = remote.list_refs(names)
    for name in names:
        if name in refs:
            return refs[name], name.startswith(_TAGS)
    if not ref:
        raise NotInRepository(
            f"{remote.url} has no default branch.", remedy="Name a tag or branch with @REF."
        )
    is_short = _SHORT_COMMIT.fullmatch(ref)
    raise NotInRepository(
        f"{remote.url} has no tag or branch {ref}.",
        remedy="Give a commit's whole hash." if is_short else "List them with git ls-remote.",
    )
