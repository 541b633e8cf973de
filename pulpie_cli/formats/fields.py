"""The metadata that an output shows."""

from collections.abc import Sequence

from pulpie_cli.core.document import Metadata
from pulpie_cli.formats.base import Converted


def picked(metadata: Metadata, keys: Sequence[str]) -> Metadata:
    """Those of `keys` that have a value, in that order; with no keys, everything."""
    return {key: metadata[key] for key in keys if key in metadata} if keys else metadata


def fields_of(page: Converted, keys: Sequence[str] = ()) -> Metadata:
    """The page's title and source, then its metadata."""
    known = {"title": page.title, "source": page.source, **page.metadata}
    return picked({key: value for key, value in known.items() if value not in ("", ())}, keys)


def as_texts(value: object) -> list[str]:
    """One text for each item of a value."""
    if isinstance(value, bool):
        return [str(value).lower()]
    return list(value) if isinstance(value, tuple) else [str(value)]
