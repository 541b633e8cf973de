"""Options of the pulpie engine, and the parsing of model names."""

import logging
import re
from dataclasses import dataclass
from os.path import expanduser, isdir, realpath
from typing import ClassVar, Literal

from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.core.options import Options, setting

_log = logging.getLogger(__name__)

# The same names as in the pulpie library, which cannot be imported without torch.
SHORT_NAMES = {
    f"orange-{size}": f"feyninc/pulpie-orange-{size}" for size in ("small", "base", "large")
}
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_REVISION = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")


@dataclass(frozen=True, slots=True)
class ModelName:
    """A normalized value of --model: a folder, or a Hugging Face model and optional revision.

    The model need not exist on this machine, since a remote backend may have it.
    """

    location: str
    revision: str | None = None
    is_folder: bool = False

    @classmethod
    def parse(cls, text: str) -> "ModelName":
        """Parse a folder path, `NAME` or `NAME@REVISION`."""
        # Unlike pathlib's, these functions take any text without raising.
        if isdir(folder := expanduser(text)):  # noqa: PTH111, PTH112
            return cls(realpath(folder), is_folder=True)
        name, pinned, revision = text.partition("@")
        return cls(SHORT_NAMES.get(name, name), revision if pinned else None)

    def __str__(self) -> str:
        return self.location if self.revision is None else f"{self.location}@{self.revision}"

    def check(self) -> None:
        """Raise ModelUnavailable unless this is a local folder or a well-formed hub name."""
        if self.is_folder:
            return
        if self.revision is not None and ModelName.parse(self.location).is_folder:
            raise self.unavailable(
                "a folder has no revisions", remedy="Remove the @ and the revision."
            )
        if not _HUB_NAME.fullmatch(self.location):
            raise self.unavailable("there is no such folder")
        if self.revision is not None and not _REVISION.fullmatch(self.revision):
            raise self.unavailable(
                "that is not a revision", remedy="Put a commit, a tag or a branch after the @."
            )

    def is_downloaded(self) -> bool:
        """Return whether the model is a folder, or is in the Hugging Face cache."""
        if self.is_folder:
            return True
        from huggingface_hub import try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.location, "config.json", revision=self.revision)
        except (OSError, ValueError):
            return False
        return isinstance(cached, str)

    def announce_download(self) -> None:
        """Log a notice about the licence if the model is about to be downloaded."""
        if not self.is_downloaded():
            _log.info(
                "Downloading %s. %s Loading it runs the model's own code.",
                self,
                "Its weights are licensed CC BY-NC 4.0, for non-commercial use only."
                if self.location in SHORT_NAMES.values()
                else "Check that its licence allows your use.",
            )

    def unavailable(
        self,
        reason: str,
        remedy: str = "Give --model a folder with the weights, or use --engine builtin.",
    ) -> ModelUnavailable:
        """Return the error to raise when this model cannot be loaded."""
        cause = f"Cannot load the model {self}: {reason.rstrip('.')}."
        return ModelUnavailable(cause, remedy=remedy)


Dtype = Literal["auto", "float32", "bfloat16"]


@dataclass(frozen=True, slots=True, kw_only=True)
class EncoderOptions(Options):
    """How the pulpie engine runs its model."""

    heading: ClassVar[str] = "Pulpie engine"

    dtype: Dtype = setting(
        "auto", "Floating-point type of the pulpie engine; auto chooses by device."
    )
