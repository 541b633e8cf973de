import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.search.outline import outline, select_section
from pulpie_cli.text.slugs import Slugger, slug

SLUGS = {
    "Hello, World!": "hello-world",
    "asyncio.Queue.join()": "asyncioqueuejoin",
    "a  — b": "a---b",
    "snake_case": "snake_case",
    "Überblick 概要": "überblick-概要",
    "हिन्दी": "हिन्दी",
}

PAGE = """\
# Queues

Intro.

<a id="objects"></a><a id="old"></a>
## Queue *objects*

```sh
# not a heading
```

### `Queue.join()`

Blocks.

#### Deep

Notes
-----

End.
"""


@pytest.mark.parametrize("text", SLUGS)
def test_slug_is_githubs(text):
    assert slug(text) == SLUGS[text]


def test_repeats_are_numbered_around_names_that_are_taken():
    assert list(map(Slugger(), ["A", "A 1", "A", "A", "A 1"])) == [
        "a",
        "a-1",
        "a-2",
        "a-3",
        "a-1-1",
    ]


def test_outline_is_the_plain_text_of_real_headings():
    assert outline(PAGE) == ("# Queues", "## Queue objects", "### Queue.join()", "## Notes")


@pytest.mark.parametrize(
    "name",
    [
        "#objects",
        "old",
        "queue-objects",
        "QUEUE OBJECTS",
        "## Queue objects",
        "Queues > Queue objects",
        "obj",
    ],
)
def test_a_section_comes_with_its_subsections(name):
    assert select_section(PAGE, name) == PAGE[PAGE.index("<a") : PAGE.index("\nNotes")]


def test_outline_of_a_section_gives_anchors():
    assert select_section(PAGE, "objects", outline=True) == (
        "## Queue objects {#objects}\n### Queue.join() {#queuejoin}\n#### Deep {#deep}\n"
    )


def test_a_missing_section_points_to_the_outline():
    with pytest.raises(BadInput, match=r"no section 'stacks'.*--outline"):
        select_section(PAGE, "stacks")
