"""index.md: a crawl's table of contents."""

import re

from pulpie_cli.library import frontmatter
from pulpie_cli.library.folder import Change, Folder, unless_blank
from pulpie_cli.library.links import as_destination
from pulpie_cli.library.manifest import Manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.web.page_keys import site_of

# Not the renderer's escaping, which may change: that would make a diff of every index.md.
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def write_contents(folder: Folder, manifest: Manifest) -> Change:
    """List the pages in the manifest's order, each indented under the page of its folder."""
    title = f"Contents of {site_of(manifest.root)}/{manifest.root.split('/', 3)[3]}".rstrip("/")
    lines = [f"# {_escaped(title)}\n\n"]
    above: list[str] = []
    for page in manifest.pages:
        while above and not page.path.startswith(above[-1]):
            above.pop()
        label = _escaped(page.title or page.path)
        lines.append(f"{'  ' * len(above)}- [{label}]({as_destination(page.path)})\n")
        above.append(page.path.removesuffix(".md") + "/")
    fields = {"title": title, "source": manifest.root, "type": frontmatter.CONTENTS}
    return folder.put(INDEX, unless_blank(folder.look(INDEX)), fields, "".join(lines))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
