"""A Python package index and an npm registry on loopback, and the fixtures that select them."""

import base64
import gzip
import hashlib
import io
import json
import os
import re
import tarfile
import zipfile

import pytest

from tests.loopback import Reply, Site


def tar_gz(files):
    """Return an archive of `files`, a mapping of paths to text. It is the same on every run."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(path)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), mtime=0)


def _zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return buffer.getvalue()


class _PackageServer(Site):
    authorization = None
    """If set, every request must have this Authorization header."""

    def serve(self, path, make_reply):
        def answer(request):
            if self.authorization not in (None, request.headers["Authorization"]):
                return Reply(status=401)
            return make_reply(request)

        self.pages[path] = answer

    def serve_archive(self, path, data):
        self.serve(path, lambda _: Reply(data, content_type="application/octet-stream"))


class PythonIndex(_PackageServer):
    """The simple repository API, in HTML, or in JSON once `speaks_json` is set."""

    speaks_json = False

    def __init__(self, tls=None):
        super().__init__(tls)
        self.index_url = self.url("/simple/")
        self.files = {}

    def publish(self, name, version, files=None, *, metadata="", wheel="", yanked=False):
        """Add a source archive, or a wheel with the tag `wheel`, and return its `sha256:HEX`.

        `metadata` is more lines of PKG-INFO, such as "Project-URL: Source, https://...".
        """
        files = {"README.md": f"# {name}\n\nAbout {name}.\n"} if files is None else files
        info = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}\n"
        stem = f"{name.replace('-', '_')}-{version}"
        if wheel:
            record = {
                "METADATA": info,
                "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {wheel}\n",
                "RECORD": "",
            }
            filename = f"{stem}-{wheel}.whl"
            data = _zip(files | {f"{stem}.dist-info/{key}": record[key] for key in record})
        else:
            filename = f"{stem}.tar.gz"
            data = tar_gz({f"{stem}/{k}": v for k, v in {"PKG-INFO": info, **files}.items()})
        digest = hashlib.sha256(data).hexdigest()
        project = re.sub(r"[-_.]+", "-", name).lower()
        self.files.setdefault(project, {})[filename] = {
            "filename": filename,
            "url": f"../../files/{filename}",
            "hashes": {"sha256": digest},
            "yanked": yanked,
        }
        self.serve_archive(f"/files/{filename}", data)
        self.serve(f"/simple/{project}/", lambda _: self._listing(project))
        return f"sha256:{digest}"

    def _listing(self, project):
        files = list(self.files[project].values())
        if self.speaks_json:
            page = {"meta": {"api-version": "1.0"}, "name": project, "files": files}
            return Reply(json.dumps(page), content_type="application/vnd.pypi.simple.v1+json")
        links = []
        for file in files:
            fragment = "".join(f"#{name}={value}" for name, value in file["hashes"].items())
            yanked = " data-yanked" if file["yanked"] else ""
            links.append(f'<a href="{file["url"]}{fragment}"{yanked}>{file["filename"]}</a>')
        return f"<!DOCTYPE html><html><body>{''.join(links)}</body></html>"


class NpmRegistry(_PackageServer):
    """An npm registry that the real npm can install from."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.documents = {}

    def publish(self, name, version, files=None, *, tag="latest", **manifest):
        """Add a release, with `manifest` in its package.json, and return its `sha512:HEX`."""
        files = {"README.md": f"# {name}\n\nAbout {name}.\n"} if files is None else files
        manifest = {"name": name, "version": version, **manifest}
        files = {"package.json": json.dumps(manifest), **files}
        data = tar_gz({f"package/{path}": content for path, content in files.items()})
        digest = hashlib.sha512(data).digest()
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        integrity = f"sha512-{base64.b64encode(digest).decode()}"
        document = self.documents.setdefault(name, {"name": name, "dist-tags": {}, "versions": {}})
        document["dist-tags"][tag] = version
        dist = {"tarball": self.url(path), "integrity": integrity}
        document["versions"][version] = manifest | {"dist": dist}
        self.serve_archive(path, data)
        for slash in ("%2f", "%2F"):
            self.serve(
                f"/{name.replace('/', slash)}",
                lambda _: Reply(json.dumps(document), content_type="application/json"),
            )
        return f"sha512:{digest.hex()}"


@pytest.fixture
def package_settings(tmp_path_factory, monkeypatch):
    """A folder for the user's pip.conf, uv.toml, .npmrc and .netrc, in place of the machine's."""
    folder = tmp_path_factory.mktemp("settings")
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "NPM_CONFIG_", "VIRTUAL_ENV", "NODE_EXTRA_CA")):
            monkeypatch.delenv(name)
    (folder / "uv.toml").touch()
    variables = {
        "PIP_CONFIG_FILE": os.devnull,
        "UV_CONFIG_FILE": folder / "uv.toml",
        "NETRC": folder / ".netrc",
        "NPM_CONFIG_USERCONFIG": folder / ".npmrc",
        "NPM_CONFIG_GLOBALCONFIG": folder / "npmrc",
        "NPM_CONFIG_CACHE": folder / "npm-cache",
        "NPM_CONFIG_AUDIT": "false",
        "NPM_CONFIG_UPDATE_NOTIFIER": "false",
        "PULPIE_ONLY_HOST": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    return folder


@pytest.fixture
def pypi(package_settings, monkeypatch):
    """The user's only Python package index."""
    with PythonIndex() as index:
        monkeypatch.setenv("PIP_INDEX_URL", index.index_url)
        yield index


@pytest.fixture
def npm_registry(package_settings, monkeypatch):
    """The user's only npm registry."""
    with NpmRegistry() as registry:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry.url())
        yield registry
