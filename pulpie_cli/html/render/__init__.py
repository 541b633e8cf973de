"""Render a cleaned tree as Markdown. `RULES` maps each tag to the function that writes it."""

from selectolax.lexbor import LexborNode

from pulpie_cli.html.render import code, footnotes, headings, inline, lists, quotes, tables
from pulpie_cli.html.render.anchors import AnchorTracker, strip_marks
from pulpie_cli.html.render.headings import RenderedPage, assemble_page
from pulpie_cli.html.render.outline import nest_headings
from pulpie_cli.html.render.writer import CUSTOM_ELEMENT, BlockKind, ElementRule, MarkdownWriter
from pulpie_cli.text.filters import NO_FILTER, DuplicateDetector, OutputFilter
from pulpie_cli.text.html_tags import HEADING_LEVELS, TEX_TAG

RULES: dict[str, ElementRule] = {
    **dict.fromkeys(HEADING_LEVELS, headings.write_heading),
    **dict.fromkeys(("strong", "b"), inline.write_strong),
    **dict.fromkeys(("em", "i", "cite", "dfn", "var"), inline.write_emphasis),
    **dict.fromkeys(("del", "s", "strike"), inline.write_strikethrough),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), code.write_inline_code),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), code.write_code_block),
    **dict.fromkeys(("ul", "ol", "menu", "dir"), lists.write_list),
    **dict.fromkeys(("div", "aside", "section"), quotes.write_container),
    **dict.fromkeys(("img", "amp-img"), inline.write_image),
    **dict.fromkeys(("video", "audio", "iframe"), inline.write_embed),
    **dict.fromkeys(("span", "label", "time"), inline.write_inline_container),
    **dict.fromkeys(("head", "rp"), inline.skip_element),
    "a": inline.write_link,
    "blockquote": quotes.write_quote,
    "br": inline.write_line_break,
    "dl": lists.write_definition_list,
    "hr": inline.write_thematic_break,
    "input": lists.write_checkbox,
    "li": lists.write_item,
    "rt": inline.write_ruby_text,
    "sub": inline.write_subscript,
    "summary": inline.write_label,
    "sup": inline.write_superscript,
    "table": tables.write_table,
    "tr": tables.write_row,
    CUSTOM_ELEMENT: inline.write_custom_element,
    TEX_TAG: code.write_formula,
}


def render_markdown(
    root: LexborNode,
    *,
    base_url: str,
    title: str,
    output_filter: OutputFilter = NO_FILTER,
    with_anchors: bool = True,
) -> RenderedPage:
    """Return `root` as Markdown under one `#` heading: its own title if it has one, else `title`.

    URLs are made absolute against `base_url`, or left as written if that is empty. Finding the
    anchors takes time, and does not change the Markdown.
    """
    notes = footnotes.build_overrides(root)
    anchors = AnchorTracker(root, notes)
    if with_anchors:
        anchors.find_ids()
    writer = MarkdownWriter(RULES, base_url, output_filter, anchors)
    writer.overrides.update(notes)
    writer.write_node(root)
    blocks = writer.finish()
    nest_headings(writer.headings)
    if output_filter.dedupe:
        is_duplicate = DuplicateDetector().is_duplicate
        blocks = [
            b
            for b in blocks
            if b.kind is not BlockKind.PARAGRAPH or not is_duplicate(strip_marks(b.text))
        ]
    return assemble_page(blocks, writer.headings, title, anchors)
