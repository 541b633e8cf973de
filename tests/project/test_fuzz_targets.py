"""The fuzz targets still match the code that they call. The fuzzer itself is not run."""

from random import Random

import pytest

from pulpie_cli.core.document import Document, Resource
from scripts.fuzz.checks import check_conversion
from scripts.fuzz.harness import TARGETS, load_target


@pytest.mark.parametrize("name", TARGETS)
def test_each_case_accepts_a_seed_and_a_mutation(name):
    target, random = load_target(name), Random(1)
    for number, case in enumerate(target.cases):
        seed = next(iter(case.seeds))
        for body in (seed, case.mutate(seed, random)):
            target.run(bytes([number, 0]) + body)


def test_a_control_character_is_a_finding():
    with pytest.raises(AssertionError, match="control character"):
        check_conversion(Resource("", b""), 0, lambda *_: Document("", "A", "# A\n\n\x1b[2J\n"))
