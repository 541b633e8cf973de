"""Listing a page's headings, and selecting a section."""

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.search.outline import list_headings, select_section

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


def test_outline_is_the_plain_text_of_real_headings():
    assert list_headings(PAGE) == ("# Queues", "## Queue objects", "### Queue.join()", "## Notes")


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
