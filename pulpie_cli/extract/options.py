"""Options for extracting the content of pages, documents and media."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, setting

EngineName = Literal["auto", "builtin", "pulpie"]
Detail = Literal["minimal", "readable", "structured", "full", "raw"]

_CONTENT = "Content"
_DOCUMENTS = "Documents and media"


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractOptions(Options):
    """What to keep of a page, and how to read other formats."""

    heading: ClassVar[str] = "Extraction"

    engine: EngineName = setting(
        "auto",
        "Engine that finds the main content. auto means pulpie if the model extra is installed.",
    )
    model: str = setting(
        "orange-small",
        "Model for the pulpie engine: a folder, a Hugging Face name, or NAME@REVISION.",
        metavar="NAME",
    )
    shared: bool = setting(
        False,
        "Share one loaded model between processes. Setting PULPIE_URL implies this.",
        implied_by="url",
    )
    converter: Literal["native", "html2text"] = setting("native", "HTML-to-Markdown converter.")
    select: tuple[str, ...] = option((), "Keep only what this CSS selector matches.", metavar="CSS")
    drop: tuple[str, ...] = option((), "Remove what this CSS selector matches.", metavar="CSS")
    precision: bool = option(False, "Prefer less boilerplate, at the risk of losing content.")
    recall: bool = option(False, "Prefer more content, at the risk of keeping boilerplate.")
    no_recipes: bool = setting(False, "Do not use site-specific extraction rules.")
    max_nesting: int = setting(
        2000, "Maximum nesting of HTML elements.", metavar="LEVELS", minimum=1
    )

    detail: Detail = option("readable", "How much of the page to keep.", heading=_CONTENT)
    no_links: bool = option(False, "Replace each link with its text.", heading=_CONTENT)
    no_images: bool = option(False, "Remove images.", heading=_CONTENT)
    no_comments: bool = option(False, "Remove user comments.", heading=_CONTENT)
    dedupe: bool = option(False, "Remove duplicate paragraphs.", heading=_CONTENT)
    max_entries: int | None = option(
        None,
        "Maximum entries to read from an RSS or Atom feed.",
        metavar="N",
        minimum=1,
        heading=_CONTENT,
    )

    ocr: bool = option(False, "Run Tesseract OCR on scanned PDFs and images.", heading=_DOCUMENTS)
    ocr_language: str = setting(
        "eng", "OCR languages, such as eng+deu.", metavar="CODES", heading=_DOCUMENTS
    )
    max_archive_mb: float = setting(
        500.0,
        "Maximum unpacked size of one archive or document.",
        metavar="MB",
        minimum=0,
        heading=_DOCUMENTS,
    )
    caption_url: str | None = setting(
        None, "Caption images with this OpenAI-compatible API.", metavar="URL", heading=_DOCUMENTS
    )
    caption_model: str | None = setting(
        None, "Model that captions images.", metavar="NAME", heading=_DOCUMENTS
    )
    transcript_url: str | None = setting(
        None, "Transcribe audio with this OpenAI-compatible API.", metavar="URL", heading=_DOCUMENTS
    )
    transcript_model: str | None = setting(
        None, "Model that transcribes audio.", metavar="NAME", heading=_DOCUMENTS
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.precision and self.recall:
            raise BadInput("--precision cannot be used with --recall.", remedy="Give only one.")

    @property
    def needs_html(self) -> bool:
        """Whether these options work only on HTML, and so not on Markdown that a site serves."""
        removes = self.select or self.drop or self.no_links or self.no_images or self.dedupe
        return bool(removes) or self.detail != "readable" or self.converter != "native"


def keeps_whole_page(options: ExtractOptions) -> bool:
    """Return whether the options bypass the search for the main content."""
    return bool(options.select) or options.detail in ("full", "raw")
