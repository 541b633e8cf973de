"""One JSON object a line for each section, for a search index or a model's context."""

from dataclasses import replace

from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.fields import picked
from pulpie_cli.formats.json import as_json
from pulpie_cli.sections.chunks import chunks
from pulpie_cli.sections.window import Window
from pulpie_cli.text import tokens_in

# Many embedding models read no more than this.
DEFAULT_MAX_TOKENS = 512


class Chunks(Format):
    media_type = "application/x-ndjson"

    @property
    def page_window(self) -> Window:
        return replace(self.window, max_tokens=None)

    def text(self, page: Converted) -> str:
        metadata = picked(page.metadata, self.options.fields)
        more = {"metadata": metadata} if self.options.asks_for_metadata else {}
        found = chunks(page.markdown, self.window.max_tokens or DEFAULT_MAX_TOKENS)
        return "".join(
            as_json(
                {
                    "input": page.input,
                    "source": page.source,
                    "title": page.title,
                    "heading": " > ".join(chunk.path) or page.title,
                    "index": index,
                    "text": chunk.text,
                    "tokens": tokens_in(chunk.text),
                    **more,
                }
            )
            for index, chunk in enumerate(found)
        )
