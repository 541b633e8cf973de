"""How to find a page's content."""

from dataclasses import dataclass
from typing import Literal

from pulpie_cli.errors import BadInput
from pulpie_cli.options import Options, option, setting

EngineName = Literal["auto", "builtin", "pulpie"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractOptions(Options):
    """Extraction"""

    engine: EngineName = setting(
        "auto", "What finds the content; auto is pulpie if the model extra is installed."
    )
    model: str = setting(
        "orange-small", "The pulpie engine's weights: a hub name or a folder.", metavar="NAME"
    )
    converter: Literal["native", "html2text"] = setting("native", "What writes the Markdown.")
    select: tuple[str, ...] = option((), "Keep just what this selector matches.", metavar="CSS")
    drop: tuple[str, ...] = option((), "Leave out what this selector matches.", metavar="CSS")
    precision: bool = option(False, "When in doubt, leave a block out.")
    recall: bool = option(False, "When in doubt, keep a block.")
    no_recipes: bool = setting(False, "Treat every site as unknown.")
    max_nesting: int = setting(2000, "Deepest HTML to accept.", metavar="LEVELS", minimum=1)

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.precision and self.recall:
            raise BadInput("--precision and --recall pull opposite ways.", remedy="Give only one.")

    @property
    def needs_html(self) -> bool:
        """Whether a site's own Markdown would escape these options."""
        return bool(self.select or self.drop) or self.converter != "native"
