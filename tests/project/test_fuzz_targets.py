"""The fuzzer is not run here, but its targets must keep up with the code that they call."""

from random import Random

import pytest

from pulpie_cli.core.document import Document, Resource
from scripts.fuzz.checks import converted
from scripts.fuzz.target import TARGETS, load


@pytest.mark.parametrize("name", TARGETS)
def test_each_case_takes_a_seed_and_a_change_to_it(name):
    target, random = load(name), Random(1)
    for number, case in enumerate(target.cases):
        seed = next(iter(case.seeds))
        for body in (seed, case.mutate(seed, random)):
            target.run(bytes([number, 0]) + body)


def test_a_control_character_is_a_finding():
    with pytest.raises(AssertionError, match="control character"):
        converted(Resource("", b""), 0, lambda *_: Document("", "A", "# A\n\n\x1b[2J\n"))
