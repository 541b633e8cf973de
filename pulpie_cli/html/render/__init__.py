"""The rules that write each kind of element. `render.RULES` maps tags to them."""

from selectolax.lexbor import LexborNode

from pulpie_cli.html.render import (
    code,
    definitions,
    footnotes,
    headings,
    links,
    lists,
    media,
    quotes,
    tables,
    text,
)
from pulpie_cli.html.render.outline import Rendered, assemble
from pulpie_cli.html.render.writer import CUSTOM, Kind, Rule, Writer
from pulpie_cli.text.filters import NO_FILTER, OutputFilter, Repeats
from pulpie_cli.text.html_tags import HEADING_LEVELS, TEX_TAG

__all__ = ["Rendered", "render"]

RULES: dict[str, Rule] = {
    **dict.fromkeys(HEADING_LEVELS, headings.heading),
    **dict.fromkeys(("strong", "b"), text.strong),
    **dict.fromkeys(("em", "i", "cite", "dfn", "var"), text.emphasis),
    **dict.fromkeys(("del", "s", "strike"), text.strike),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), code.inline_code),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), code.code_block),
    **dict.fromkeys(("ul", "ol", "menu", "dir"), lists.item_list),
    **dict.fromkeys(("div", "aside", "section"), quotes.box),
    **dict.fromkeys(("img", "amp-img"), media.image),
    **dict.fromkeys(("video", "audio", "iframe"), media.embedded),
    **dict.fromkeys(("span", "label", "time"), text.inline_box),
    **dict.fromkeys(("head", "rp"), text.nothing),
    "a": links.link,
    "blockquote": quotes.quote,
    "br": text.line_break,
    "dl": definitions.definition_list,
    "hr": text.thematic_break,
    "input": lists.checkbox,
    "li": lists.item,
    "rt": text.ruby_text,
    "sub": text.subscript,
    "summary": text.label,
    "sup": text.superscript,
    "table": tables.table,
    "tr": tables.loose_row,
    CUSTOM: text.custom_element,
    TEX_TAG: code.formula,
}


def render_markdown(
    root: LexborNode, *, base_url: str, title: str, shape: OutputFilter = NO_FILTER
) -> Rendered:
    """Write `root` under one `#` heading: its own leading heading if it has one, else `title`.

    Addresses are made absolute against `base_url`, or left as written when that is empty.
    """
    writer = Writer(RULES, base_url, shape)
    writer.overrides.update(footnotes.rules_for(root))
    writer.element(root)
    blocks = writer.cut(0)
    if shape.dedupe:
        is_repeat = Repeats().is_repeat
        blocks = [b for b in blocks if b.kind is not Kind.PARAGRAPH or not is_repeat(b.text)]
    return assemble(blocks, writer.headings, title)
