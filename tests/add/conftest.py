import json

import pytest

from pulpie_cli.text.frontmatter import parse_frontmatter


class Workspace:
    """A project's folder, which is the working one."""

    def __init__(self, path):
        self.path = path

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.encode()
            (self.path / name).write_bytes(data)

    def text(self, name):
        return (self.path / name).read_bytes().decode()

    def pages(self, name):
        """Return the body of each page of a source, without its table of contents."""
        folder = self.path / "docs/reference" / name
        return {
            file.relative_to(folder).as_posix(): parse_frontmatter(file.read_text()).body
            for file in sorted(folder.rglob("*.md"))
            if file.name != "index.md"
        }

    def manifest(self, name):
        return json.loads(self.text(f"docs/reference/{name}/.pulpie.json"))

    def snapshot(self):
        files = (file for file in self.path.rglob("*") if file.is_file())
        return {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)
