"""The terms that a text is indexed by."""

import random
import re
import string

from pulpie_cli.search import terms


def test_the_shortcuts_for_common_chunks_change_no_term(monkeypatch):
    rng = random.Random(0)
    pieces = [*string.punctuation, *"([`'\".)]_" * 2, *"\0é漢。", "__", "::", "->", "++"]
    pieces += ["a", "B", "7", "cats", "readOnly", "HTTP", "x" * 70] * 5
    chunks = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(10_000)]
    quick = {chunk: terms._tokenize_chunk(chunk) for chunk in chunks}
    monkeypatch.setattr(terms, "_PLAIN_CHUNK", re.compile("(?!)"))
    monkeypatch.setattr(terms, "_MAY_HAVE_SYMBOL", re.compile(""))
    assert quick == {chunk: terms._tokenize_chunk(chunk) for chunk in chunks}
