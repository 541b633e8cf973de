"""Fetching one commit from a real git server."""

import random
import threading
import zlib

import pytest

from pulpie_cli.core.errors import (
    BadInput,
    Cancelled,
    FetchFailed,
    FetchTimeout,
    Refused,
    TooLarge,
)
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.sources.git import NotInRepository, fetch_commit, list_tags, objects
from pulpie_cli.sources.git.pack import PACK_ERRORS, apply_delta, read_pack
from pulpie_cli.web.options import FetchOptions
from tests.git_server import Entry
from tests.loopback import Reply, Site, redirect

DISCOVERY = "/info/refs?service=git-upload-pack"
LONG = random.Random(1).randbytes(80_000).hex()


def fetch(url, ref="", commit="", control=None, **options):
    with Runtime(FetchOptions(retries=0, **options), ExtractOptions(), control=control) as runtime:
        return runtime.executor.call(lambda: fetch_commit(url, ref, runtime, commit))


def texts(checkout):
    return {path: checkout.tree.text(path) for path in checkout.tree.paths}


@pytest.mark.parametrize("server", ["filtering", "plain", "version 0", "sha256"])
def test_each_kind_of_ref_gives_its_files(git_server, server):
    git_server.can_filter = server != "plain"
    git_server.speaks_version_2 = server != "version 0"
    if server == "sha256":
        git_server.create("r", "--object-format=sha256")
    # Files that are nearly the same are sent as deltas.
    old = {"d/a.md": LONG, "d/b.md": f"é{LONG}", "d/e/c.md": f"{LONG}!", "empty": ""}
    first = git_server.commit("r", old, tag="v1")
    second = git_server.commit("r", {"d/a.md": "2"})
    third = git_server.commit("r", {"d/a.md": "3"})
    side = git_server.commit("r", {"s": "S"}, branch="side/one")
    git_server.commit("r", {"s": "a branch that is named like the tag"}, branch="v1")
    for ref, expected in {
        "v1": (first, old, True),
        second: (second, {"d/a.md": "2"}, False),
        "": (third, {"d/a.md": "3"}, False),
        "side/one": (side, {"s": "S"}, False),
    }.items():
        checkout = fetch(git_server.url("r"), ref)
        assert (checkout.commit, texts(checkout), checkout.is_tag) == expected
    with Runtime(FetchOptions(), ExtractOptions()) as runtime:
        assert list_tags(git_server.url("r"), runtime) == {"v1": first}
    with pytest.raises(NotInRepository):
        fetch(git_server.url("r"), "1" * len(first))


def test_neither_history_nor_media_is_downloaded(git_server):
    git_server.commit("r", {"old.md": LONG})
    git_server.commit("r", {"a.md": "A", "video.mp4": LONG[::-1]})
    assert texts(fetch(git_server.url("r"), max_document_mb=0.01)) == {"a.md": "A"}


def test_files_that_exceed_one_response_come_in_several(git_server, monkeypatch):
    files = {f"{n}.md": LONG[n * 40_000 :][:40_000] for n in range(4)}
    git_server.commit("r", files)
    with pytest.raises(TooLarge, match="-mb"):
        fetch(git_server.url("r"), max_document_mb=0.05)
    monkeypatch.setattr(objects, "_MIN_FILES_TO_SPLIT", 1)
    assert texts(fetch(git_server.url("r"), max_document_mb=0.05)) == files


def test_a_server_that_sends_no_file_by_itself_sends_the_whole_commit(git_server):
    git_server.commit("r", {"a.md": "A"})
    refusal = Reply("001bERR want 1234 not valid")
    replies = iter([None, None, refusal, None])  # The refs, the folders, the files, the commit.

    def answer(request):
        reply = git_server.answer(request)
        return next(replies) or reply

    git_server.site.pages["/r/git-upload-pack"] = answer
    assert texts(fetch(git_server.url("r"))) == {"a.md": "A"}


def test_nothing_runs_and_nothing_leads_outside(git_server, tmp_path):
    ran = tmp_path / "ran"
    git_server.configure_user("filter.x.smudge", f"touch {ran}")
    submodule = f'[submodule "s"]\npath = s\nurl = {git_server.url("other")}\n'
    plain = {".gitattributes": "* filter=x", ".gitmodules": submodule, "NEWS": "N"}
    special = {
        "s": Entry("160000", "1" * 40),
        "docs/news.md": Entry("120000", "../NEWS"),
        "docs/out.md": Entry("120000", str(git_server.user_config)),
        "large.md": "version https://git-lfs.github.com/spec/v1\n",
    }
    git_server.commit("r", plain | special)
    assert texts(fetch(git_server.url("r"))) == plain | {"docs/news.md": "N"}
    assert not ran.exists()
    assert all(path.startswith("/r/") for path in git_server.site.paths)


def test_a_tree_that_repeats_itself_is_refused(git_server, monkeypatch):
    monkeypatch.setattr("pulpie_cli.sources.trees.MAX_ENTRIES", 1000)
    git_server.commit("r", {"a": "A"})
    tree = git_server.git("r", "rev-parse", "main^{tree}")
    for _ in range(5):
        listing = "".join(f"040000 tree {tree}\t{n}\n" for n in range(100))
        tree = git_server.git("r", "mktree", stdin=listing)
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    commit = git_server.git("r", *identity, "commit-tree", tree)
    with pytest.raises(TooLarge, match="over 1,000 entries"):
        fetch(git_server.url("r"), commit)


def test_a_pinned_commit_needs_no_network_once_cached(git_server, home):
    url, commit = git_server.url("r"), git_server.commit("r", {"a": "1"})
    git_server.commit("r", {"a": "2"})
    assert texts(fetch(url, "main", commit, no_cache=True)) == {"a": "1"}
    assert not (home / "cache/git").exists()
    fetch(url, "main", commit)
    (cached,) = (home / "cache/git").iterdir()
    cached.write_bytes(cached.read_bytes()[:20])
    fetch(url, "main", commit)
    git_server.site.requests.clear()
    assert texts(fetch(url, "main", commit)) == {"a": "1"}
    assert git_server.site.paths == []
    fetch(url, max_cache_mb=0)
    assert not cached.exists()


def test_the_users_rewrites_apply_and_are_guarded(git_server, tmp_path, monkeypatch):
    git_server.commit("r", {"a": "A"})
    with Site() as original:
        git_server.serve_as(original.url("/"))
        with pytest.raises(Refused, match="only-host"):
            fetch(original.url("/r"), only_host=[original.origin])
        with pytest.raises(Refused, match="loopback"):
            fetch(original.url("/r"), allow_private=False, allow_host=[original.origin])
        assert texts(fetch(original.url("/r"))) == {"a": "A"}
        assert original.paths == []


def test_rewrites_to_other_protocols_and_by_the_project_are_ignored(git_server, monkeypatch):
    git_server.commit("r", {"a": "A"})
    git_server.configure_user("url.ext::false .insteadOf", git_server.url(""))
    git_server.git("r", "config", f"url.{git_server.url('x')}.insteadOf", git_server.url("r"))
    monkeypatch.chdir(git_server.folder / "r")
    assert texts(fetch(git_server.url("r"))) == {"a": "A"}


def test_a_redirect_is_guarded_and_carries_no_password(git_server):
    git_server.commit("r", {"a": "A"})
    with Site() as old:
        old.pages[f"/r{DISCOVERY}"] = redirect(git_server.url(f"r{DISCOVERY}"), 301)
        url = old.url("/r").replace("//", "//me:secret@")
        with pytest.raises(Refused, match="redirects to"):
            fetch(url, only_host=[old.origin])
        assert git_server.site.paths == []
        assert texts(fetch(url)) == {"a": "A"}
    assert not any("Authorization" in request.headers for request in git_server.site.requests)


def test_a_private_repository_needs_a_credential_helper(git_server, tmp_path, monkeypatch):
    git_server.commit("r", {"a": "A"})
    git_server.login = "me:p%41:@ss"
    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    askpass.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(askpass))
    with pytest.raises(NotInRepository, match=r"is private or does not exist.*credential helper"):
        fetch(git_server.url("r"))
    assert not (tmp_path / "asked").exists()
    helper = "!f() { echo username=me; echo password=p%41:@ss; }; f"
    git_server.configure_user("credential.helper", helper)
    assert texts(fetch(git_server.url("r"))) == {"a": "A"}


ADVERTISEMENT = "application/x-git-upload-pack-advertisement"
FAILURES = {
    "missing": (Reply(status=404), NotInRepository),
    "a web page": (Reply("<p>Hello</p>"), NotInRepository),
    "empty": (Reply("0000", content_type=ADVERTISEMENT), NotInRepository),
    "down": (Reply(status=503), FetchFailed),
    "rate limited": (Reply(status=429, headers={"Retry-After": "0"}), FetchFailed),
    "cut short": (Reply("0020version", content_type=ADVERTISEMENT), FetchFailed),
    "its own error": (Reply("0010ERR \x1b[2Jbusy0000", content_type=ADVERTISEMENT), FetchFailed),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_lasting_answer_is_told_from_a_passing_failure(git_server, case):
    git_server.site.missing, kind = FAILURES[case]
    with pytest.raises(FetchFailed) as caught:
        fetch(git_server.url("r"))
    assert isinstance(caught.value, NotInRepository) == (kind is NotInRepository)
    assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    ("url", "ref", "commit"),
    [
        ("file:///r", "", ""),
        ("ext::false", "", ""),
        ("--upload-pack=false", "", ""),
        ("URL?a=b", "", ""),
        ("URL", "a\nb", ""),
        ("URL", "", "../../x"),
    ],
)
def test_bad_arguments_make_no_request(git_server, url, ref, commit):
    with pytest.raises((BadInput, Refused)):
        fetch(url.replace("URL", git_server.url("r")), ref, commit)
    assert git_server.site.paths == []


def test_a_silent_server_is_left_on_timeout_and_on_cancel(git_server):
    cancel, finished = threading.Event(), threading.Event()

    def stall(_):
        cancel.set()
        finished.wait()

    git_server.site.missing = stall
    try:
        with pytest.raises(Cancelled):
            fetch(git_server.url("r"), control=RunLimits(cancel), timeout=5)
        with pytest.raises(FetchTimeout):
            fetch(git_server.url("r"), timeout=0.05)
    finally:
        finished.set()


def test_a_pack_or_delta_never_gives_more_than_it_declares():
    with pytest.raises(PACK_ERRORS):
        list(read_pack(b"PACK\0\0\0\2\0\0\0\1\x31" + zlib.compress(bytes(10**6)), 20, "r"))
    with pytest.raises(TooLarge):
        apply_delta(b"a", b"\1\xff\xff\xff\xff\x7f", "r")
    rng, applied = random.Random(1), 0
    for _ in range(3000):
        size = rng.randrange(8)
        delta = bytes([4, size, *rng.choices([0x90, 0x91, 0x80, 0, 1, 2, 3], k=rng.randrange(6))])
        try:
            assert len(apply_delta(b"base", delta, "r")) == size
            applied += 1
        except PACK_ERRORS:
            continue
    assert applied
