"""Why a converted page is left out."""

from functools import cache
from itertools import combinations

from pulpie_cli.core.document import Metadata
from pulpie_cli.pipeline.checkpoint import Ledger
from pulpie_cli.pipeline.options import BulkOptions

_ESSENTIAL = {"title": "title", "published": "date"}
# A fingerprint is looked up by its parts. With narrower ones, each page would be compared with a
# large share of all before it; with these, about one in 3,000.
_BANDS = 3
_BAND_BITS = 21


def objection(name: str, metadata: Metadata, options: BulkOptions, ledger: Ledger) -> str | None:
    """Ask in input order, since of two near duplicates the first is kept."""
    language = metadata.get("language")
    if options.lang and language not in options.lang:
        return f"Its language is {language or 'unknown'}."
    if options.only_with_metadata:
        for key, noun in _ESSENTIAL.items():
            if not metadata.get(key):
                return f"It has no {noun}."
    fingerprint = metadata.get("fingerprint") if options.skip_duplicates else None
    if fingerprint and (original := _original(name, str(fingerprint), ledger)):
        return f"It nearly repeats {original}."
    return None


def _original(name: str, fingerprint: str, ledger: Ledger) -> str | None:
    """The earlier page that this one repeats. If there is none, this one is remembered."""
    from pulpie_cli.extract.metadata.fingerprint import NEAR, distance

    number = int(fingerprint, 16)
    bands = [
        band << _BAND_BITS | (number >> band * _BAND_BITS) % (1 << _BAND_BITS)
        for band in range(_BANDS)
    ]
    # Two numbers within NEAR bits of each other are within a third of that in some band.
    close = [band ^ flip for flip in _flips(NEAR // _BANDS) for band in bands]
    for other, original in ledger.sharing(close):
        if distance(fingerprint, other) <= NEAR:
            return original
    ledger.remember(bands, fingerprint, name)
    return None


@cache
def _flips(most: int) -> list[int]:
    """Each way to change up to `most` bits of a band."""
    bits = [1 << place for place in range(_BAND_BITS)]
    return [sum(chosen) for count in range(most + 1) for chosen in combinations(bits, count)]
