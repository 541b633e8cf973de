"""The sample documents, and copies of them with one part changed."""

import io
import zipfile
from pathlib import Path

from pulpie_cli import ExtractOptions, get
from pulpie_cli.core.document import Content

FOLDER = Path(__file__).parents[1] / "fixtures" / "documents"


def sample(name):
    return (FOLDER / name).read_bytes()


def page_of(body, name, content_type="", **options):
    body = body.encode() if isinstance(body, str) else body
    return get(Content(body, content_type, name=name), extract=ExtractOptions(**options))


def body_of(body, name, **options):
    """The Markdown below the title."""
    return page_of(body, name, **options).markdown.partition("\n\n")[2].rstrip("\n")


def parts_of(name):
    with zipfile.ZipFile(FOLDER / name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def zipped(parts, packing=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", packing) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_inside(name, part, tag, xml, more=None):
    """A sample whose `tag` element in `part` holds `xml` in place of its own content."""
    parts = parts_of(name)
    before, _, rest = parts[part].decode().partition(f"<{tag}>")
    assert rest
    parts[part] = f"{before}<{tag}>{xml}</{tag}>{rest.rpartition(f'</{tag}>')[2]}"
    return zipped(parts | (more or {}))
