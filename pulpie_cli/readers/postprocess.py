"""Apply the steps that every Document goes through, whichever reader made it."""

from dataclasses import replace

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.text.filters import NO_FILTER, OutputFilter, filter_markdown
from pulpie_cli.text.strings import estimate_tokens

_MAX_STRUCTURED_ROWS = 20
_NOTHING_TO_EXPLAIN = ("Recipe: none", "Engine: none, as this is not a web page. All is kept.")


def postprocess(
    document: Document, resource: Resource, options: ExtractOptions, include: Include
) -> Document:
    """Add the warnings, metadata and explanation, and apply --detail and the content filters."""
    document = replace(document, warnings=(*resource.warnings, *document.warnings))
    if document.is_passthrough and options.detail != "raw":  # The renderer filters all others.
        document = _apply_filter(document, output_filter_for(options))
    if Include.METADATA in include:
        document = add_text_metadata(document)
    if options.detail == "minimal":
        document = _to_plain_text(document)
    if Include.METADATA in include:
        document = _finalize_metadata(document)
    if Include.EXPLANATION in include and not document.explanation:
        document = replace(document, explanation=_NOTHING_TO_EXPLAIN)
    return document


def output_filter_for(options: ExtractOptions) -> OutputFilter:
    """Return the filters on links, images, repeats and table rows that `options` ask for."""
    return OutputFilter(
        no_links=options.no_links,
        no_images=options.no_images,
        dedupe=options.dedupe,
        max_rows=_MAX_STRUCTURED_ROWS if options.detail == "structured" else None,
    )


def add_text_metadata(document: Document) -> Document:
    """Add the metadata that can be computed from any Markdown, unless it is there already."""
    from pulpie_cli.extract.metadata.text import read_text_metadata

    metadata = document.metadata
    if "fingerprint" in metadata:
        return document
    text_metadata = read_text_metadata(document.markdown, str(metadata.get("language", "")))
    return replace(document, metadata={"title": document.title, **metadata, **text_metadata})


def _finalize_metadata(document: Document) -> Document:
    """Add the token count, put the keys in order and drop the empty values."""
    from pulpie_cli.extract.metadata import FIELDS

    metadata = {**dict.fromkeys(FIELDS, ""), **document.metadata}
    metadata["tokens"] = estimate_tokens(document.markdown)
    return replace(document, metadata={k: v for k, v in metadata.items() if v not in ("", ())})


def _apply_filter(document: Document, output_filter: OutputFilter) -> Document:
    if output_filter == NO_FILTER:
        return document
    return replace(document, markdown=filter_markdown(document.markdown, output_filter), anchors=())


def _to_plain_text(document: Document) -> Document:
    """Return `document` as its title followed by plain text, for --detail minimal."""
    from pulpie_cli.text.blocks import markdown_to_text
    from pulpie_cli.text.frontmatter import partition_frontmatter

    text = markdown_to_text(partition_frontmatter(document.markdown)[1])
    first, _, rest = text.partition("\n")
    if first.split() == document.title.split():
        text = rest.lstrip("\n")
    markdown = f"# {document.title}\n\n{text}".rstrip() + "\n"
    return replace(document, markdown=markdown, anchors=(), is_passthrough=True)
