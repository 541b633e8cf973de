"""Splitting an llms-full.txt into its pages."""

import pytest

from pulpie_cli.readers.llms_full import split_pages

URL = "https://a.io/llms-full.txt"
CODE = "```sh\n# no page\n```"
FIRST = f"See [use](/docs/use#run) and [more](/blog).\n\n{CODE}"
SECOND = "## Run\n\nGo."
FORMS = {
    "Mintlify": (
        f"# Start\nSource: https://a.io/docs/start\n\n{FIRST}\n\n\n"
        f"# Use\nSource: https://a.io/docs/use\n\n{SECOND}\n"
    ),
    "VitePress": (
        f"---\nurl: /docs/start.md\n---\n# Start\n\n{FIRST}\n\n---\n\n"
        f"---\nurl: 'https://a.io/docs/use.md'\ndescription: >-\n  Text.\n---\n\n# Use\n\n{SECOND}"
    ),
    "Fumadocs": f"# Start (/docs/start)\n\n{FIRST}\n\n# Use (/docs/use)\n\n{SECOND}",
    "page tags": (
        f"<page>\n---\ntitle: Start\nsource_url:\n  html: https://a.io/docs/start/\n---\n\n{FIRST}\n"
        f"</page>\n\n<page>\n---\ntitle: Use\nurl: /docs/use/index.md\n---\n\n{SECOND}\n</page>"
    ),
    "Starlight": (
        f"<SYSTEM>This is all.</SYSTEM>\n\n# Start\n\n{FIRST}\n\n"
        "# Use\n\n## Run\n\n[Section titled “Run”](#run)\n\nGo."
    ),
    "Docusaurus": f"# Site\n\n## Start\n\n{FIRST}\n\n---\n\n## Use\n\n{SECOND}\n\n---\n",
    "from Windows": f"\ufeff# Start\n\n{FIRST}\n\n# Use\n\n{SECOND}".replace("\n", "\r\n"),
}


def split(text):
    return {page.path: page.markdown for page in split_pages(text, URL)}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_pages(form):
    assert split(FORMS[form]) == {
        "start.md": f"# Start\n\nSee [use](use.md#run) and [more](https://a.io/blog).\n\n{CODE}\n",
        "use.md": f"# Use\n\n{SECOND}\n",
    }


PATHS = {
    "groups": (
        "# Start of A documentation\n\n# One\n\nx\n\n# Start of B documentation\n\n# One\n\ny",
        ["a/one.md", "b/one.md"],
    ),
    "a repeated title": ("# One\n\nx\n\n# one\n\ny", ["one.md", "one-2.md"]),
    "no heading": ("Only text.", ["introduction.md"]),
    "nothing": ("\n", []),
    "a title like a path": ("# ../../x\n\ny", ["x.md"]),
    "addresses that climb": (
        "# A\nSource: https://a.io/%2e%2e/%2e%2e/a\n\nx\n\n# B\nSource: https://a.io/b/c\n\ny",
        ["a.md", "b/c.md"],
    ),
}


@pytest.mark.parametrize("case", PATHS)
def test_paths(case):
    text, expected = PATHS[case]
    assert list(split(text)) == expected


def test_a_link_is_not_guessed_from_a_title_that_two_addresses_fit():
    pages = split("# A\n\n[x](/one/b) [y](/two/b)\n\n# B\n\nText.")
    assert pages["a.md"] == "# A\n\n[x](https://a.io/one/b) [y](https://a.io/two/b)\n"
