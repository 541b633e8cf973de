"""Load the sample documents, and build copies of them with one part changed."""

import io
import zipfile
from pathlib import Path

from pulpie_cli import ExtractOptions, get
from pulpie_cli.core.document import Content

FOLDER = Path(__file__).parents[1] / "fixtures" / "documents"


def sample(name):
    return (FOLDER / name).read_bytes()


def convert(body, name, content_type="", **options):
    body = body.encode() if isinstance(body, str) else body
    return get(Content(body, content_type, name=name), extract=ExtractOptions(**options))


def convert_body(body, name, **options):
    """Return the Markdown below the title."""
    return convert(body, name, **options).markdown.partition("\n\n")[2].rstrip("\n")


def read_parts(name):
    with zipfile.ZipFile(FOLDER / name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def zip_parts(parts, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def replace_element(name, part, tag, xml, extra_parts=None):
    """Return a sample whose `tag` element in `part` holds `xml` in place of its own content."""
    parts = read_parts(name)
    before, _, rest = parts[part].decode().partition(f"<{tag}>")
    assert rest
    parts[part] = f"{before}<{tag}>{xml}</{tag}>{rest.rpartition(f'</{tag}>')[2]}"
    return zip_parts(parts | (extra_parts or {}))
