"""Validate and apply the CSS selectors that users and recipes write."""

from collections.abc import Iterable, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pulpie_cli.core.errors import BadInput
from pulpie_cli.html.nodes import detach


def validate(selectors: Iterable[str], origin: str) -> None:
    """Raise BadInput for the first invalid selector. `origin` names the flag or file it is from."""
    for selector in selectors:
        try:
            LexborHTMLParser("").css_first(selector)
        except SelectolaxError:
            raise BadInput(
                f"{selector!r} in {origin} is not a CSS selector.",
                remedy="Write one such as 'main .content'.",
            ) from None


def find(tree: LexborHTMLParser, selectors: Sequence[str]) -> list[LexborNode]:
    """Return the elements in the body that match any of the selectors, in document order."""
    return tree.body.css(", ".join(selectors)) if selectors and tree.body else []


def keep_only(body: LexborNode, roots: Sequence[LexborNode]) -> list[LexborNode]:
    """Remove everything except `roots` and their ancestors, and return what was removed."""
    root_ids = {root.mem_id for root in roots}
    ancestor_ids: set[int] = set()
    for root in roots:
        node = root.parent
        while node is not None and node.mem_id not in ancestor_ids:
            ancestor_ids.add(node.mem_id)
            node = node.parent
    pending = [] if body.mem_id in root_ids else [body]
    removed = []
    while pending:
        for child in list(pending.pop().iter(include_text=True)):
            if child.mem_id in root_ids:
                # Two inline roots must not run together.
                child.insert_after(" ")
            elif child.mem_id in ancestor_ids:
                pending.append(child)
            else:
                detach(child)
                removed.append(child)
    return removed
