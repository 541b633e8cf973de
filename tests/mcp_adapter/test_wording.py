import pytest

from mcp_adapter.wording import reword

ARGUMENTS = ("directory", "filename", "ocr", "max_pages")
OPTIONS = "who can change this server's options:"
CASES = {
    "a command becomes its tool": (
        "None. See what is there with `pulpie ls --summary`.",
        "None. See what is there with list_library.",
    ),
    "a flag becomes its argument": (
        "Full. Raise --max-pages, or choose another with -d.",
        "Full. Raise `max_pages`, or choose another with `directory`.",
    ),
    "no way around a safeguard is offered": (
        "It shrank. Try again later. If it has changed, use --force, or delete /a.md.",
        "It shrank. Try again later. If need be, ask the user.",
    ),
    "the usable alternative stays": (
        "Taken. Choose another --filename, or replace it with --force.",
        "Taken. Choose another `filename`. If need be, ask the user.",
    ),
    "a command that no tool can repeat": (
        "It differs. Replace it with `pulpie save --force`.",
        "It differs. If need be, ask the user.",
    ),
    "the server's options are for the user": (
        "Private. If you trust it, use --allow-host a or --allow-private.",
        f"Private. If need be, ask the user, {OPTIONS} allow-host, allow-private.",
    ),
    "a cause is never lost": (
        "a is not among the hosts that --only-host names.",
        "a is not among the hosts that the only-host option names."
        f" If need be, ask the user, {OPTIONS} only-host.",
    ),
    "installing is for the user": (
        'It needs the render extra. In a clone of pulpie, run: pip install ".[render]"',
        "It needs the render extra. If need be, ask the user.",
    ),
    "URLs and quoted text are not flags": (
        "https://a.example/--force?x=-d has no section '--force'. Check it.",
        "https://a.example/--force?x=-d has no section '--force'. Check it.",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_message_names_only_what_an_agent_can_use(case):
    message, expected = CASES[case]
    assert reword(message, ARGUMENTS) == expected


def test_an_argument_of_another_tool_names_that_tool():
    reworded = reword("A scan. Read it with --ocr.", ARGUMENTS, "fetch_markdown")
    assert reworded == "A scan. Read it with fetch_markdown's `ocr`."
