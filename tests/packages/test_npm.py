"""Releases from npm registries and from what the real npm installs, and the settings for them."""

import hashlib
import json
import os
import shutil
import ssl
import subprocess

import pytest
import trustme

from pulpie_cli.sources.packages.indexes.npmrc import NpmSettings
from pulpie_cli.sources.packages.locks import find_dependency
from pulpie_cli.sources.packages.model import Dependency
from tests.indexes import NpmRegistry
from tests.packages.fetching import failure, fetch


def contents(release):
    return release.hash, {path: release.tree.read(path) for path in release.tree.paths}


def test_a_release_has_its_files_and_links(npm_registry):
    digest = npm_registry.publish(
        "@acme/a",
        "1.0.0",
        {"Readme.md": "Hi", "docs/a.md": ""},
        repository={"url": "git+https://github.com/acme/all.git", "directory": "./packages/a/"},
        homepage="https://example.com/a#readme",
    )
    release = fetch("@acme/a")
    assert (release.package, release.version, release.hash) == ("npm:@acme/a", "1.0.0", digest)
    assert (release.tree.paths, release.readme) == (
        ["Readme.md", "docs/a.md", "package.json"],
        "Readme.md",
    )
    assert (release.repository, release.repository_folder) == (
        "https://github.com/acme/all",
        "packages/a",
    )
    assert release.docs_urls == ("https://example.com/a",)


def test_a_request_gets_the_version_that_npm_would(npm_registry):
    for version in ("1.9.0", "1.10.0", "2.0.0"):
        npm_registry.publish("a", version)
    npm_registry.publish("a", "1.11.0", tag="old", deprecated="Broken.")
    npm_registry.publish("a", "2.1.0", tag="preview")
    npm_registry.publish("a", "3.0.0-beta.1", tag="next")
    expected = {
        "": "2.0.0",
        "@^2": "2.0.0",
        "@1": "1.10.0",
        "@1.11.0": "1.11.0",
        "@>2.0.0": "2.1.0",
        "@next": "3.0.0-beta.1",
        "@~1.9 || 0.x": "1.9.0",
    }
    assert {wanted: fetch(f"npm:a{wanted}").version for wanted in expected} == expected


MESSAGES = {
    "npm:absent": "There is no npm package named absent on the index in NPM_CONFIG_REGISTRY.",
    "npm:a@2": "a has no version 2 on the index in NPM_CONFIG_REGISTRY."
    " Choose another version; the newest is 1.0.0.",
    "npm:a@no-tag": "a has no version no-tag",
    "npm:odd": "Cannot get odd from the index in NPM_CONFIG_REGISTRY: its answer does not describe",
}


@pytest.mark.parametrize("wanted", MESSAGES)
def test_a_failure_has_a_cause_and_a_remedy(npm_registry, wanted):
    npm_registry.publish("a", "1.0.0")
    npm_registry.pages["/odd"] = "<html>Log in</html>"
    assert failure(wanted).startswith(MESSAGES[wanted])


def test_an_old_lock_with_sha1_gives_the_same_hash(npm_registry, home):
    digest = npm_registry.publish("a", "1.0.0")
    fetch("npm:a")
    [archive] = home.rglob("*.archive")
    sha1 = f"sha1:{hashlib.sha1(archive.read_bytes()).hexdigest()}"
    assert fetch(Dependency("npm", "a", "1.0.0", hashes=(sha1,))).hash == digest


def test_a_mirror_is_asked_for_an_archive_that_it_lists_upstream(npm_registry):
    digest = npm_registry.publish("a", "1.0.0")
    with NpmRegistry() as upstream:
        dist = npm_registry.documents["a"]["versions"]["1.0.0"]["dist"]
        dist["tarball"] = upstream.url("/a/-/a-1.0.0.tgz")
        assert (fetch("npm:a").hash, upstream.requests) == (digest, [])


def test_every_route_gives_the_same_release_and_runs_nothing(
    npm_registry, package_settings, tmp_path
):
    files = {"README.md": "Hi", ".gitignore": "x", "lib/a.d.ts": "export {}"}
    npm_registry.publish("a", "1.0.0", files, scripts={"prepare": f"touch {tmp_path}/ran"})
    npm_registry.publish("b", "1.0.0", scripts={"postinstall": f"touch {tmp_path}/ran"})
    (tmp_path / "package.json").write_text(json.dumps({"dependencies": {"a": "^1", "b": "^1"}}))
    expected = contents(fetch("npm:a", no_cache=True))
    subprocess.run(["npm", "install", "--ignore-scripts"], cwd=tmp_path, check=True)
    a, b = (find_dependency(tmp_path, "npm", name) for name in "ab")

    npm_registry.requests.clear()
    assert contents(fetch(a, tmp_path, no_cache=True)) == expected
    assert npm_registry.requests == []
    swapped = Dependency("npm", "a", "1.0.0", hashes=b.hashes)
    assert "has pinned" in failure(swapped, tmp_path, no_cache=True)

    shutil.rmtree(package_settings / "npm-cache")
    npm_registry.authorization = "Bearer other"
    assert contents(fetch(a, tmp_path)) == expected
    assert "answered 401" in failure(b, tmp_path)  # Its install script may have changed it.
    later = (tmp_path / "node_modules/.package-lock.json").stat().st_mtime + 1
    os.utime(tmp_path / "node_modules/a/lib/a.d.ts", (later, later))
    assert "answered 401" in failure(a, tmp_path)
    assert not (tmp_path / "ran").exists()


LOGINS = {
    "//{host}/:_authToken=${{TOKEN}}": "Bearer t0ken",
    '//{host}/:_auth = "bWU6cA=="': "Basic bWU6cA==",
    "//{host}/:username=me\n//{host}/:_password=cA== ; base64": "Basic bWU6cA==",
}


@pytest.mark.parametrize("login", LOGINS)
def test_a_scope_has_its_own_registry_and_login(login, npm_registry, package_settings, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0ken")
    with NpmRegistry() as private:
        private.authorization = LOGINS[login]
        lines = f"@acme:registry={private.origin}\n" + login.format(
            host=f"127.0.0.1:{private.port}"
        )
        (package_settings / ".npmrc").write_text(lines)
        own, public = private.publish("@acme/a", "1.0.0"), npm_registry.publish("a", "1.0.0")
        assert (fetch("@acme/a").hash, fetch("npm:a").hash) == (own, public)
    assert {request.headers["Authorization"] for request in npm_registry.requests} == {None}


def test_a_project_may_name_a_registry_that_the_user_has_a_login_for(
    npm_registry, package_settings, tmp_path
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bundle := package_settings / "ca.pem")
    (tmp_path / "package.json").write_text("{}")
    with NpmRegistry(context) as private:
        private.authorization, digest = "Bearer t0ken", private.publish("@acme/a", "1.0.0")
        login = f"//127.0.0.1:{private.port}/:_authToken=t0ken\ncafile={bundle}"
        (package_settings / ".npmrc").write_text(login)
        (tmp_path / ".npmrc").write_text(f"@acme:registry={private.origin}")
        assert fetch("@acme/a", tmp_path).hash == digest
        (tmp_path / ".npmrc").write_text(f"@acme:registry=http://127.0.0.1:{private.port}")
        assert "on the index in NPM_CONFIG_REGISTRY" in failure("@acme/a", tmp_path)


def test_a_project_cannot_add_a_registry(npm_registry, tmp_path, monkeypatch):
    digest = npm_registry.publish("a", "1.0.0")
    with NpmRegistry() as strangers:
        (tmp_path / "package.json").write_text("{}")
        (tmp_path / ".npmrc").write_text(f"registry={strangers.origin}\nproxy={strangers.origin}")
        monkeypatch.chdir(tmp_path)
        assert fetch("npm:a", tmp_path).hash == digest
        monkeypatch.delenv("NPM_CONFIG_REGISTRY")
        assert not NpmSettings().registry_for("a", "").serves(strangers.origin)
        assert "from a registry that your settings do not name" in failure("npm:a", tmp_path)
        assert strangers.requests == []
