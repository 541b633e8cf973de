"""Names of packages, the links in their metadata, and the cache of their archives."""

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.sources.packages.metadata import parse_repository
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.releases import parse_package
from tests.packages.fetching import failure, fetch

NAMES = {
    "flask": (None, "flask", ""),
    "flask@3.1.3": (None, "flask", "3.1.3"),
    "Flask==3.1.3": ("pypi", "flask", "3.1.3"),
    "django==5.2": ("pypi", "django", "==5.2"),
    "flask>=3,<4": (None, "flask", ">=3,<4"),
    "flask[async]": ("pypi", "flask", ""),
    "pypi:Zope.Interface@7.0rc1": ("pypi", "zope-interface", "7.0rc1"),
    "npm:@scope/name@5": ("npm", "@scope/name", "5"),
    "@scope/name": ("npm", "@scope/name", ""),
    "npm:JSONStream@^1 || ^2": ("npm", "JSONStream", "^1 || ^2"),
}


@pytest.mark.parametrize("text", NAMES)
def test_a_package_is_parsed(text):
    assert parse_package(text) == NAMES[text]


@pytest.mark.parametrize(
    "text", ["", "a b", "a@", "npm:..", "pypi:@a/b", "a/b", "gem:a", "npm:a?b"]
)
def test_what_cannot_be_a_package_is_refused(text):
    with pytest.raises(BadInput, match="is not the name of a package"):
        parse_package(text)


GITHUB = "https://github.com/owner/repo"
REPOSITORIES = {
    "owner/repo": (GITHUB, ""),
    "gitlab:owner/repo": ("https://gitlab.com/owner/repo", ""),
    "git+https://token@github.com/owner/repo.git#main": (GITHUB, ""),
    "git+ssh://git@github.com/owner/repo.git": (GITHUB, ""),
    "git@github.com:owner/repo.git": (GITHUB, ""),
    "git://github.com/owner/repo": (GITHUB, ""),
    "http://www.github.com/owner/repo/issues/": (GITHUB, ""),
    f"{GITHUB}/tree/main/packages/a": (GITHUB, "packages/a"),
    "https://gitlab.com/a/b/c/-/tree/main/d": ("https://gitlab.com/a/b/c", "d"),
    "http://example.com:8080/git/a.git": ("http://example.com:8080/git/a.git", ""),
    "https://github.com/sponsors/owner": ("", ""),
    "file:///etc": ("", ""),
    "ext::sh -c id": ("", ""),
}


@pytest.mark.parametrize("address", REPOSITORIES)
def test_a_repository_becomes_an_address_that_git_can_fetch(address):
    assert parse_repository(address) == REPOSITORIES[address]


@pytest.fixture(params=["pypi", "npm"])
def published(request):
    """An index with one release, and a dependency that pins it with its hash."""
    index = request.getfixturevalue({"pypi": "pypi", "npm": "npm_registry"}[request.param])
    return index, Dependency(request.param, "a", "1.0.0", hashes=(index.publish("a", "1.0.0"),))


def test_a_pinned_release_is_fetched_once(published):
    index, locked = published
    fetch(locked.package)
    index.requests.clear()
    assert fetch(locked).hash == fetch(f"{locked.package}@1.0.0").hash == locked.hashes[0]
    assert index.requests == []


def test_a_damaged_archive_in_the_cache_is_fetched_again(published, home):
    _, locked = published
    fetch(locked)
    [archive] = (home / "cache" / "packages").glob("*.archive")
    archive.write_bytes(b"damaged")
    assert fetch(locked).readme == "README.md"


def test_the_cache_holds_no_address_and_can_be_turned_off(published, home):
    _, locked = published
    assert fetch(locked, no_cache=True).tree.text("README.md").startswith("# a")
    assert list(home.rglob("*.*")) == []
    fetch(locked.package)
    assert not any(b"127.0.0.1" in path.read_bytes() for path in home.rglob("*.*"))


def test_the_oldest_archives_leave_a_full_cache(pypi, home):
    for name in "abcdef":
        pypi.publish(name, "1.0")
        fetch(f"pypi:{name}", max_cache_mb=0.001)
    assert 1 <= len(list(home.rglob("*.archive"))) < 4


def test_a_hash_that_is_not_the_locked_one_is_refused_even_if_cached(published):
    index, locked = published
    other = index.publish("b", "1.0.0")
    for name in "ab":
        fetch(f"{locked.ecosystem}:{name}")
    assert failure(Dependency(locked.ecosystem, "a", "1.0.0", hashes=(other,))) == (
        "The index's archive of a 1.0.0 does not have the hash that the project has pinned."
        " Check that your settings name the project's index, or lock the package again."
    )


def test_a_download_that_differs_from_the_listing_is_refused(published, home):
    index, locked = published
    [path] = [path for path in index.pages if path.endswith("gz")]
    index.serve_archive(path, b"other bytes")
    assert "does not have the hash that its index lists" in failure(locked.package)
    assert list(home.rglob("*.archive")) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only_host": ["docs.example.com"]}, "HOST is not among the hosts that --only-host names"),
        ({"block_network": ["127.0.0.0/8"]}, "HOST is in the blocked network"),
        ({"max_document_mb": 0.0001}, "the download is larger than 0.0001 MB"),
    ],
)
def test_the_limits_on_the_network_hold_for_an_index(published, options, message):
    _, locked = published
    assert message in failure(locked, **options)


def test_an_index_gets_none_of_the_headers_that_are_meant_for_sites(published):
    index, locked = published
    fetch(locked, header=["X-Key: secret"], cookie=["session=secret"])
    assert index.requests
    assert not any("secret" in str(request.headers) for request in index.requests)


@pytest.mark.parametrize(
    ("kind", "cause"), [("git", "a git repository"), ("url", "a URL"), ("local", "a local folder")]
)
def test_a_package_from_elsewhere_is_not_taken_from_the_index(published, kind, cause):
    index, locked = published
    assert f"takes a from {cause}" in failure(Dependency(locked.ecosystem, "a", kind=kind))
    assert index.requests == []
