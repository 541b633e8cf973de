"""The pages of an app that keeps its paths in the fragment, such as `/docs/#/guide`."""

import html
import re

from pulpie_cli.core.document import Resource
from pulpie_cli.text.links import Resolver

# A rendered page is written by us, so its attributes are always quoted in this way. A route's query
# is left off: it most often names a heading.
_ROUTE_LINK = re.compile(r'<a\s[^>]*?(?<=\s)href="([^"#]*#!?/[^"?]*)')
_ID = re.compile(r'\sid="(/[^"]*)"')
# Its routes only unfold the parts of one page.
_SWAGGER_UI = b'class="swagger-ui'


def routes_in(page: Resource) -> tuple[str, ...]:
    """Only a page whose scripts have run has any: on others, `#/a` is a place in the page."""
    if not page.is_rendered or _SWAGGER_UI in page.body:
        return ()
    text, resolve = page.body.decode(), Resolver(page.url)
    ids = set(_ID.findall(text))
    written = (link for link in _ROUTE_LINK.findall(text) if link.partition("#")[2] not in ids)
    return tuple(dict.fromkeys(resolve(html.unescape(link)) for link in written))
