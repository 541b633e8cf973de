"""What is done to every Document, whichever reader made it."""

from dataclasses import replace

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.text.filters import NO_FILTER, OutputFilter
from pulpie_cli.text.strings import estimate_tokens

_STRUCTURED_ROWS = 20
_NOTHING_TO_EXPLAIN = ("Recipe: none", "Engine: none, as this is not a web page. All is kept.")


def postprocess(
    document: Document, resource: Resource, options: ExtractOptions, also: Include
) -> Document:
    document = replace(document, warnings=(*resource.warnings, *document.warnings))
    if document.is_foreign and options.detail != "raw" and shape_of(options) != NO_FILTER:
        document = _reshaped(document, shape_of(options))
    if Include.METADATA in also:
        document = add_text_metadata(document)
    if options.detail == "minimal":
        document = _as_plain_text(document)
    if Include.METADATA in also:
        document = _with_size(document)
    if Include.EXPLANATION in also and not document.explanation:
        document = replace(document, explanation=_NOTHING_TO_EXPLAIN)
    return document


def shape_of(options: ExtractOptions) -> OutputFilter:
    return OutputFilter(
        no_links=options.no_links,
        no_images=options.no_images,
        dedupe=options.dedupe,
        max_rows=_STRUCTURED_ROWS if options.detail == "structured" else None,
    )


def add_text_metadata(document: Document) -> Document:
    """With the metadata that any Markdown has, unless it has that already."""
    from pulpie_cli.extract.metadata.text import text_facts

    known = document.metadata
    if "fingerprint" in known:
        return document
    facts = text_facts(document.markdown, str(known.get("language", "")))
    return replace(document, metadata={"title": document.title, **known, **facts})


def _with_size(document: Document) -> Document:
    """The last of the metadata. The keys are put in order, and the empty ones left out."""
    from pulpie_cli.extract.metadata import FIELDS

    known = {**dict.fromkeys(FIELDS, ""), **document.metadata}
    known["tokens"] = estimate_tokens(document.markdown)
    return replace(document, metadata={k: v for k, v in known.items() if v not in ("", ())})


def _reshaped(document: Document, shape: OutputFilter) -> Document:
    from pulpie_cli.text.filters import filter_markdown

    return replace(document, markdown=filter_markdown(document.markdown, shape), anchors=())


def _as_plain_text(document: Document) -> Document:
    from pulpie_cli.text.blocks import markdown_to_text
    from pulpie_cli.text.frontmatter import partition_frontmatter

    text = markdown_to_text(partition_frontmatter(document.markdown)[1])
    first, _, rest = text.partition("\n")
    if first.split() == document.title.split():
        text = rest.lstrip("\n")
    markdown = f"# {document.title}\n\n{text}".rstrip() + "\n"
    return replace(document, markdown=markdown, anchors=(), is_foreign=True)
