"""How bytes become Markdown: what to keep of a page, and how to read other inputs."""

from dataclasses import dataclass
from typing import Literal

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, setting

EngineName = Literal["auto", "builtin", "pulpie"]
Detail = Literal["minimal", "readable", "structured", "full", "raw"]

_CONTENT = "Content"
_DOCUMENTS = "Documents and media"


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractOptions(Options):
    """Extraction"""

    engine: EngineName = setting(
        "auto", "What finds the content; auto is pulpie if the model extra is installed."
    )
    model: str = setting(
        "orange-small",
        "The pulpie engine's weights: a folder, a hub name, or NAME@REVISION.",
        metavar="NAME",
    )
    shared: bool = setting(
        False,
        "Share one pulpie engine with other callers; PULPIE_URL implies it.",
        implied_by="url",
    )
    converter: Literal["native", "html2text"] = setting("native", "What writes the Markdown.")
    select: tuple[str, ...] = option((), "Keep just what this selector matches.", metavar="CSS")
    drop: tuple[str, ...] = option((), "Leave out what this selector matches.", metavar="CSS")
    precision: bool = option(False, "When in doubt, leave a block out.")
    recall: bool = option(False, "When in doubt, keep a block.")
    no_recipes: bool = setting(False, "Treat every site as unknown.")
    max_nesting: int = setting(2000, "Deepest HTML to accept.", metavar="LEVELS", minimum=1)

    detail: Detail = option("readable", "How much of a page to give.", panel=_CONTENT)
    no_links: bool = option(False, "Write links as their text alone.", panel=_CONTENT)
    no_images: bool = option(False, "Leave out images.", panel=_CONTENT)
    no_comments: bool = option(False, "Leave out readers' comments.", panel=_CONTENT)
    dedupe: bool = option(False, "Write a repeated paragraph only once.", panel=_CONTENT)
    max_entries: int | None = option(
        None, "Most entries to take from a feed.", metavar="N", minimum=1, panel=_CONTENT
    )

    ocr: bool = option(False, "Read scans and images with Tesseract.", panel=_DOCUMENTS)
    ocr_language: str = setting(
        "eng", "Tesseract's languages, such as eng+deu.", metavar="CODES", panel=_DOCUMENTS
    )
    max_archive_mb: float = setting(
        500.0, "Most to unpack from one file.", metavar="MB", minimum=0, panel=_DOCUMENTS
    )
    caption_url: str | None = setting(
        None, "Send images to this OpenAI-compatible API.", metavar="URL", panel=_DOCUMENTS
    )
    caption_model: str | None = setting(
        None, "The model that captions images.", metavar="NAME", panel=_DOCUMENTS
    )
    transcript_url: str | None = setting(
        None, "Send audio to this OpenAI-compatible API.", metavar="URL", panel=_DOCUMENTS
    )
    transcript_model: str | None = setting(
        None, "The model that transcribes audio.", metavar="NAME", panel=_DOCUMENTS
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.precision and self.recall:
            raise BadInput("--precision and --recall pull opposite ways.", remedy="Give only one.")

    @property
    def needs_html(self) -> bool:
        """Whether a site's own Markdown would escape these options."""
        reshapes = self.no_links or self.no_images or self.dedupe or self.detail != "readable"
        return bool(self.select or self.drop) or reshapes or self.converter != "native"


def keeps_whole_page(options: ExtractOptions) -> bool:
    return bool(options.select) or options.detail in ("full", "raw")
