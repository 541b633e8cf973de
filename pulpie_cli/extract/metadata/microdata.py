"""A page's microdata: the properties of its items, read before tidying hides them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import ancestors, attribute, short_text
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.strings import one_line

_WANTED = name_set("author datePublished dateCreated dateModified brand sku price priceCurrency")
_NODES_IN_VALUE = 20
_WRAPPERS_TRIED = 12
_MENTIONS = ("Review", "Comment", "Answer", "ListItem")  # items that are not the page's subject
_MOST_TRIED = 40


def read_microdata(tree: LexborHTMLParser) -> dict[str, str]:
    """The first value of each property that matters here. A product's `name` is `product`."""
    found: dict[str, str] = {}
    tried = 0
    for node in tree.css("[itemprop]"):
        written = (node.attrs["itemprop"] or "").split()
        key = next((key for key in written if key in _WANTED or key == "name"), None)
        if key is None or ("product" if key == "name" else key) in found:
            continue
        if (tried := tried + 1) > _MOST_TRIED:
            break
        owner = _owner(node)
        if key == "name":
            key = "product" if owner.endswith("/Product") else None
        if key and not owner.endswith(_MENTIONS) and (value := _value(node)):
            found[key] = value
    return found


def _owner(node: LexborNode) -> str:
    types = (attribute(outer, "itemtype") for outer in ancestors(node, _WRAPPERS_TRIED))
    return next(filter(None, types), "")


def _value(node: LexborNode) -> str:
    if "itemscope" in node.attributes:
        node = node.css_first("[itemprop=name]") or node
    said = attribute(node, "content") or attribute(node, "datetime")
    return one_line(said or short_text(node, _NODES_IN_VALUE) or "")
