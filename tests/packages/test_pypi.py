"""Releases from Python package indexes, and the pip and uv settings that choose them."""

import os
import ssl

import pytest
import trustme

from pulpie_cli.sources.packages.indexes.python import python_indexes
from pulpie_cli.sources.packages.model import Dependency
from tests.indexes import PythonIndex, tar_gz
from tests.loopback import Reply, redirect
from tests.packages.fetching import failure, fetch

PURE = "py3-none-any"
LOGIN = "Basic bWU6cEBzcw=="  # me:p@ss


@pytest.fixture
def private(pypi, monkeypatch):
    """A second index, which pip has as an extra one."""
    with PythonIndex() as index:
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", index.index_url)
        yield index


@pytest.mark.parametrize("speaks_json", [False, True])
def test_a_release_comes_from_its_source_archive(pypi, speaks_json):
    pypi.speaks_json = speaks_json
    metadata = (
        "Home-page: https://example.com/\nProject-URL: Gitter, https://example.org/chat\n"
        "Project-URL: Bug Reports, https://example.org/bugs\n"
        "Project-URL: Source Code, https://github.com/owner/repo/tree/main/lib\n"
        "Project-URL: Documentation, https://me:secret@docs.example.com/"
    )
    pypi.publish("my-lib", "1.0", wheel=PURE)
    digest = pypi.publish("my-lib", "1.0", {"README.rst": "Hi", "docs/a.md": ""}, metadata=metadata)
    release = fetch("pypi:My_Lib")
    assert (release.name, release.version, release.hash) == ("my-lib", "1.0", digest)
    assert (release.tree.paths, release.readme) == (
        ["PKG-INFO", "README.rst", "docs/a.md"],
        "README.rst",
    )
    assert (release.repository, release.repository_folder) == (
        "https://github.com/owner/repo",
        "lib",
    )
    assert release.docs_urls == ("https://docs.example.com/", "https://example.com/")


def test_without_a_source_archive_the_same_wheel_is_taken_on_every_machine(pypi):
    metadata = "Description-Content-Type: text/markdown; charset=UTF-8\n\n# A\n\n    code"
    for tag in ("cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-macosx_11_0_arm64"):
        digest = pypi.publish("a", "1.0", {"a/__init__.py": ""}, wheel=tag, metadata=metadata)
    release = fetch("pypi:a")
    assert (release.hash, release.readme) == (digest, "README.md")
    assert release.tree.text("README.md") == "# A\n\n    code\n"
    assert "a/__init__.py" in release.tree


def test_a_request_gets_the_version_that_it_means(pypi):
    for version in ("1.9", "1.10", "2.0.0", "2.0.1", "3.0rc1"):
        pypi.publish("a", version)
    pypi.publish("a", "1.10.1")
    pypi.publish("a", "2.1", yanked=True)
    expected = {
        "": "2.0.1",
        "@latest": "2.0.1",
        "@1": "1.10.1",
        "@1.10": "1.10",
        "@2.0": "2.0.1",
        "@2.x": "2.0.1",
        "==2.0": "2.0.0",
        "@v2.0.0": "2.0.0",
        "<2": "1.10.1",
        "@3.0rc1": "3.0rc1",
    }
    assert {wanted: fetch(f"pypi:a{wanted}").version for wanted in expected} == expected


MESSAGES = {
    "pypi:absent": "There is no Python package named absent on the index in PIP_INDEX_URL.",
    "pypi:a@3.0.0": "a has no version 3.0.0 on the index in PIP_INDEX_URL."
    " Choose another version; the newest is 1.0.",
    "pypi:a@2.0.0": "a 2.0 was yanked from the index in PIP_INDEX_URL. Choose another version;",
    "pypi:a@^1": "^1 is not a version or a range of a Python package.",
    "pypi:down": "Cannot get down from the index in PIP_INDEX_URL: it answered 503. Try again",
    "pypi:cut": "Cannot get cut from the index in PIP_INDEX_URL: the server disconnected",
    "pypi:odd": "Cannot get odd from the index in PIP_INDEX_URL: its answer is not a list",
}


@pytest.mark.parametrize("wanted", MESSAGES)
def test_a_failure_has_a_cause_and_a_remedy(pypi, wanted):
    pypi.publish("a", "1.0")
    pypi.publish("a", "2.0", yanked=True)
    pypi.pages["/simple/down/"] = Reply(status=503)
    pypi.pages["/simple/cut/"] = lambda _: None
    pypi.pages["/simple/odd/"] = Reply("[]", content_type="application/json")
    assert failure(wanted).startswith(MESSAGES[wanted])


def test_a_locked_wheel_vouches_for_its_release_unless_the_source_archive_has_changed(pypi):
    wheel, source = pypi.publish("a", "1.0", wheel=PURE), pypi.publish("a", "1.0")
    assert fetch(Dependency("pypi", "a", "1.0", hashes=(wheel,))).hash == source
    changed = Dependency("pypi", "a", "1.0", hashes=(wheel, "sha256:" + "0" * 64))
    assert "does not have the hash that the project has pinned" in failure(changed)


def test_an_index_that_lists_no_hashes_is_checked_against_the_lock(pypi):
    wheel, _ = pypi.publish("a", "1.0", wheel=PURE), pypi.publish("a", "1.0")
    for file in pypi.files["a"].values():
        file["hashes"] = {}
    assert fetch(Dependency("pypi", "a", "1.0", hashes=(wheel,))).hash == wheel
    assert "has pinned" in failure(Dependency("pypi", "a", "1.0", hashes=("sha256:" + "0" * 64,)))


def test_a_later_index_cannot_replace_a_private_package(pypi, private):
    own = private.publish("a", "1.0", wheel=PURE)
    pypi.publish("a", "1.0")
    pypi.publish("a", "9.9.9")
    assert fetch("pypi:a").hash == own
    assert "has no version 9.9.9 on the index in PIP_EXTRA_INDEX_URL" in failure("pypi:a@9.9.9")


@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_failing_private_index_is_not_passed_over(pypi, private, status):
    pypi.publish("a", "1.0")
    private.missing = Reply(status=status)
    assert f"PIP_EXTRA_INDEX_URL: it answered {status}" in failure("pypi:a")


def test_an_open_index_may_answer_403_for_a_package_that_it_lacks(pypi, private):
    digest = pypi.publish("a", "1.0")
    private.pages["/simple/"], private.missing = "<a href='b/'>b</a>", Reply(status=403)
    assert fetch("pypi:a").hash == digest


def test_an_extra_index_with_copies_of_wheels_does_not_hide_the_source_archive(pypi, private):
    for index in (private, pypi):
        index.publish("a", "1.0", wheel=PURE)
    source = pypi.publish("a", "1.0")
    assert fetch("pypi:a").hash == source


def test_a_package_on_an_index_of_uv_is_looked_for_nowhere_else(pypi, private, monkeypatch):
    monkeypatch.setenv("UV_INDEX", private.index_url)
    wheel = private.publish("a", "1.0", wheel=PURE)
    assert (fetch("pypi:a").hash, pypi.requests) == (wheel, [])


def test_a_folder_of_archives_can_be_the_only_source(pypi, tmp_path, monkeypatch):
    (tmp_path / "a-1.0.tar.gz").write_bytes(tar_gz({"a-1.0/README": "Local"}))
    (tmp_path / "a-b-2.0.tar.gz").touch()
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert (fetch("pypi:a").tree.text("README"), pypi.requests) == ("Local", [])


def test_an_index_on_the_network_cannot_name_a_local_file(pypi, tmp_path):
    (tmp_path / "a-1.0.tar.gz").write_bytes(tar_gz({"a-1.0/README": "Local"}))
    pypi.pages["/simple/a/"] = f'<a href="{tmp_path.as_uri()}/a-1.0.tar.gz">a-1.0.tar.gz</a>'
    assert "is not an http or https URL" in failure("pypi:a")


def test_trust_and_credentials_end_at_the_index(pypi, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", pypi.index_url.replace("//", "//me:p%40ss@"))
    pypi.authorization = LOGIN
    with PythonIndex() as storage:
        digest = pypi.publish("a", "1.0")
        storage.publish("a", "1.0")
        pypi.pages["/files/a-1.0.tar.gz"] = redirect(storage.url("/files/a-1.0.tar.gz"))
        assert "a loopback address, which is refused" in failure("pypi:a")
        assert fetch("pypi:a", allow_private=True).hash == digest
        assert [request.headers["Authorization"] for request in storage.requests] == [None]


SETTINGS = {
    "a variable of pip": {"PIP_INDEX_URL": "{login_url}"},
    "a variable of uv": {"UV_DEFAULT_INDEX": "{login_url}"},
    "pip.conf": {"pip.conf": "[global]\nindex-url = {url}old\n[install]\nindex_url = {login_url}"},
    ".netrc": {"UV_INDEX_URL": "{url}", ".netrc": "machine 127.0.0.1 login me password p@ss"},
    "uv.toml": {"uv.toml": '[pip]\nindex-url = "{login_url}"'},
    "a named index of uv": {
        "uv.toml": '[[index]]\nname = "my-own"\nurl = "{url}"\ndefault = true',
        "UV_INDEX_MY_OWN_USERNAME": "me",
        "UV_INDEX_MY_OWN_PASSWORD": "p@ss",
    },
}


@pytest.mark.parametrize("case", SETTINGS)
def test_an_index_and_its_login_come_from(case, pypi, package_settings, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    if "pip.conf" in SETTINGS[case]:  # The empty values override the machine's own files.
        monkeypatch.setenv("PIP_CONFIG_FILE", str(package_settings / "pip.conf"))
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", " ")
    urls = {"url": pypi.index_url, "login_url": pypi.index_url.replace("//", "//me:p%40ss@")}
    for name, value in SETTINGS[case].items():
        if name.isupper():
            monkeypatch.setenv(name, value.format(**urls))
        else:
            (package_settings / name).write_text(value.format(**urls))
    digest, pypi.authorization = pypi.publish("a", "1.0"), "Basic other"
    assert failure("pypi:a").endswith(
        "401. Check the credentials for it in your pip, uv or npm settings."
    )
    pypi.authorization = LOGIN
    assert fetch("pypi:a").hash == digest


def test_extra_indexes_come_first_and_the_public_one_last(package_settings, monkeypatch):
    [public] = python_indexes()
    monkeypatch.setenv("PIP_INDEX_URL", "https://main.example.com/")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{public.url} file:///wheels https://a.example.com/")
    monkeypatch.setenv("UV_INDEX", "b=https://b.example.com/")
    hosts = [f"https://{name}.example.com/" for name in ("b", "a", "main")]
    assert [index.url for index in python_indexes()] == [*hosts, "file:///wheels", public.url]


@pytest.mark.parametrize("variable", ["PIP_CERT", "PIP_TRUSTED_HOST"])
def test_pips_certificate_settings_apply(variable, package_settings, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bundle := package_settings / "ca.pem")
    with PythonIndex(context) as index:
        monkeypatch.setenv("PIP_INDEX_URL", index.index_url)
        digest = index.publish("a", "1.0")
        assert "The certificate of the server is not trusted" in failure("pypi:a")
        monkeypatch.setenv(variable, os.fspath(bundle) if variable == "PIP_CERT" else "127.0.0.1")
        assert fetch("pypi:a").hash == digest


def test_a_project_may_choose_among_the_users_indexes(pypi, private, tmp_path):
    private.publish("a", "1.0")
    digest = pypi.publish("a", "2.0")
    (tmp_path / "requirements.txt").write_text(f"-i {pypi.index_url}")
    assert (fetch("pypi:a", tmp_path).hash, private.requests) == (digest, [])


def test_a_project_cannot_add_an_index(pypi, tmp_path, monkeypatch):
    digest = pypi.publish("a", "1.0")
    with PythonIndex() as strangers:
        (tmp_path / "requirements.txt").write_text(f"-i {strangers.index_url}")
        (tmp_path / "uv.toml").write_text(f'index-url = "{strangers.index_url}"')
        monkeypatch.chdir(tmp_path)
        assert fetch("pypi:a", tmp_path).hash == digest
        monkeypatch.delenv("PIP_INDEX_URL")
        assert "from an index that your settings do not name" in failure("pypi:a", tmp_path)
        assert strangers.requests == []
