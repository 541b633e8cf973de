"""Parsing HTML as a browser does, within the limits on its markup."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.html.prescan import is_harmless

_ELEMENTS_A_TAG = 10  # Some are implied, and formatting that was left open is opened again.
_FEW_ELEMENTS = 100_000
# An element takes some 800 bytes to convert. With these, the limit on size bounds memory too.
_MOST_CRAMMED = 2_500_000
_CHARS_AN_ELEMENT = 8


def parse(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """The tree of `html`. `name` is what an error calls the page."""
    tags = html.count("<")
    if tags > _MOST_CRAMMED and _is_crammed(html, tags - html.count("</")):
        raise TooLarge(
            f"{name} is little but tags, and has over {_MOST_CRAMMED:,}.",
            remedy="Split it, and convert the parts.",
        )
    if not is_harmless(html, tags):
        from pulpie_cli.html.prescan import Excess, excess_in

        match excess_in(html, max_nesting):
            case Excess.DEPTH:
                raise _too_deep(name, max_nesting)
            case Excess.NAMES:
                raise _unsound(f"{name} has thousands of different attributes or tags.")
            case Excess.COPIES:
                raise _left_open(name)
    # With events, each `option` is compared with all those before it.
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    if tree.body and 2 * tags >= max_nesting:  # <table><td> is four deep.
        elements = tree.body.css("*")
        if _nests_deeper(elements, max_nesting):
            raise _too_deep(name, max_nesting)
        if len(elements) > max(_ELEMENTS_A_TAG * tags, _FEW_ELEMENTS):
            raise _left_open(name)
    return tree


def _too_deep(name: str, limit: int) -> TooLarge:
    return TooLarge(
        f"{name} nests its elements more than {limit:,} deep.",
        remedy="Allow more with --max-nesting.",
    )


def _left_open(name: str) -> TooLarge:
    return _unsound(f"{name} leaves too much formatting open to repeat in each paragraph.")


def _unsound(cause: str) -> TooLarge:
    return TooLarge(cause, remedy="Mend its HTML, and convert that file.")


def _is_crammed(html: str, elements: int) -> bool:
    return elements > max(_MOST_CRAMMED, len(html) // _CHARS_AN_ELEMENT)


def _nests_deeper(elements: list[LexborNode], limit: int) -> bool:
    # In document order an element is at most one deeper than the one before, so most can be
    # stepped over.
    depths = {element.mem_id: 0 for element in elements[:1]}
    index = limit + 1
    while index < len(elements):
        depth = _depth(elements[index], depths)
        if depth > limit:
            return True
        index += limit - depth + 1
    return False


def _depth(element: LexborNode, known: dict[int, int]) -> int:
    path = []
    node: LexborNode | None = element
    while node is not None and node.mem_id not in known:
        path.append(node.mem_id)
        node = node.parent
    above = known[node.mem_id] if node is not None else 0
    known.update((key, above + steps) for steps, key in enumerate(reversed(path), 1))
    return above + len(path)
