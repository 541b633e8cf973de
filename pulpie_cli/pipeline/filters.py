"""Leave converted pages out of a bulk run: by language, for missing metadata, or as duplicates."""

from functools import cache
from itertools import combinations

from pulpie_cli.core.document import Metadata
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.options import BulkOptions

_REQUIRED_METADATA = {"title": "title", "published": "date"}
# A fingerprint is looked up by its bands. With narrower ones, each page would be compared with a
# large share of all before it; with these, about one in 3,000.
_BANDS = 3
_BAND_BITS = 21


def skip_reason(
    name: str, metadata: Metadata, options: BulkOptions, checkpoint: Checkpoint
) -> str | None:
    """Return why a page is left out, or None to keep it.

    Call it in input order, since of two near duplicates the first is kept.
    """
    language = metadata.get("language")
    if options.lang and language not in options.lang:
        return f"Its language is {language or 'unknown'}."
    if options.only_with_metadata:
        for key, noun in _REQUIRED_METADATA.items():
            if not metadata.get(key):
                return f"It has no {noun}."
    fingerprint = metadata.get("fingerprint") if options.skip_duplicates else None
    if fingerprint and (original := _find_original(name, str(fingerprint), checkpoint)):
        return f"Near-duplicate of {original}."
    return None


def _find_original(name: str, fingerprint: str, checkpoint: Checkpoint) -> str | None:
    """Return the earlier page that this one repeats. If there is none, record this one."""
    from pulpie_cli.extract.metadata.fingerprint import MAX_DUPLICATE_DISTANCE, hamming_distance

    number = int(fingerprint, 16)
    bands = [
        band << _BAND_BITS | (number >> band * _BAND_BITS) % (1 << _BAND_BITS)
        for band in range(_BANDS)
    ]
    # Two numbers within NEAR bits of each other are within a third of that in some band.
    nearby = [
        band ^ mask for mask in _bit_masks(MAX_DUPLICATE_DISTANCE // _BANDS) for band in bands
    ]
    for other, original in checkpoint.find_fingerprints(nearby):
        if hamming_distance(fingerprint, other) <= MAX_DUPLICATE_DISTANCE:
            return original
    checkpoint.add_fingerprint(bands, fingerprint, name)
    return None


@cache
def _bit_masks(max_bits: int) -> list[int]:
    """Return every mask that flips up to `max_bits` bits of a band."""
    bits = [1 << place for place in range(_BAND_BITS)]
    return [sum(chosen) for count in range(max_bits + 1) for chosen in combinations(bits, count)]
