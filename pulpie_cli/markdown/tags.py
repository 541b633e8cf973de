"""What HTML's elements are, as far as text flow goes."""

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}

BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li
    listing main menu nav ol p plaintext pre search section summary table tbody td tfoot th thead
    tr ul xmp""".split()  # noqa: SIM905
)
"""Elements that start and end a line of text."""
