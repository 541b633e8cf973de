"""Skipping pages by language, missing metadata and near-duplication."""

import json
import random

import pytest

from pulpie_cli import BadInput, BulkOptions, Content, Skipped, get_many, save_many
from pulpie_cli.extract.metadata.fingerprint import MAX_DUPLICATE_DISTANCE
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.filters import skip_reason
from tests.bulk.corpus import article

DATED = '<meta property="article:published_time" content="2026-01-31"><title>'
PAGES = {
    "english": article(1),
    "german": article(2).replace('lang="en"', 'lang="de-AT"'),
    "dated": article(3).replace("<title>", DATED),
    "english again": article(1).replace("All rights", "No rights"),
}
SOURCES = [Content(html.encode(), name=name) for name, html in PAGES.items()]
UNDATED = "It has no date."
CASES = {
    "off by default": ({}, {}),
    "one language": ({"lang": ("en",)}, {"german": "Its language is de."}),
    "several languages": ({"lang": ("EN-gb,de",)}, {}),
    "metadata": ({"only_with_metadata": True}, dict.fromkeys(PAGES.keys() - {"dated"}, UNDATED)),
    "duplicates": ({"skip_duplicates": True}, {"english again": "Near-duplicate of english."}),
}


@pytest.mark.parametrize("command", [get_many, save_many])
@pytest.mark.parametrize("case", CASES)
def test_a_filter_says_why_it_skips(command, case):
    options, expected = CASES[case]
    results = list(command(SOURCES, bulk=BulkOptions(**options)))
    assert [result.input for result in results] == list(PAGES)
    assert {
        result.input: result.reason for result in results if isinstance(result, Skipped)
    } == expected


def test_a_skipped_page_is_not_an_error(pulpie):
    result = pulpie("get", "-", "--lang", "fr", "--json", stdin=article(1))
    assert result.returncode == 0
    assert json.loads(result.stdout) == {
        "input": "-",
        "reason": "Its language is en.",
        "status": "skipped",
    }


def test_a_language_must_be_given_as_a_code():
    with pytest.raises(BadInput, match="such as en"):
        BulkOptions(lang=("English",))


def test_a_page_is_compared_with_few_of_those_before_it():
    class CountingCheckpoint(Checkpoint):
        compared = 0

        def find_fingerprints(self, bands):
            found = list(super().find_fingerprints(bands))
            self.compared += len(found)
            return found

    rng, options, checkpoint = (
        random.Random(4),
        BulkOptions(skip_duplicates=True),
        CountingCheckpoint(),
    )
    for _ in range(500):
        skip_reason("page", {"fingerprint": f"{rng.getrandbits(64):016x}"}, options, checkpoint)
    checkpoint.close()
    assert checkpoint.compared < 500


def test_near_fingerprints_match_and_distant_ones_do_not():
    rng, options, checkpoint = random.Random(3), BulkOptions(skip_duplicates=True), Checkpoint()
    for trial in range(200):
        number, flips = rng.getrandbits(64), trial % (MAX_DUPLICATE_DISTANCE + 3)
        other = number ^ sum(1 << bit for bit in rng.sample(range(64), flips))
        assert skip_reason("first", {"fingerprint": f"{number:016x}"}, options, checkpoint) is None
        found = skip_reason("second", {"fingerprint": f"{other:016x}"}, options, checkpoint)
        assert bool(found) == (flips <= MAX_DUPLICATE_DISTANCE)
    checkpoint.close()
