import pytest

from pulpie_cli.cli.terminal.keyboard import parse_keys

CASES = {
    "a printable character is itself": ("à", ["à"]),
    "ANSI sequences": ("\x1b[A\x1bOB\x1b[6~", ["up", "down", "pagedown"]),
    "a Windows special key": ("\x00H\r", ["up", "enter"]),
    "unknown keys are dropped": ("a\x1b[1;5Z\x01b", ["a", "b"]),
    "a lone escape": ("\r\x1b", ["enter", "escape"]),
}


@pytest.mark.parametrize("case", CASES)
def test_parse_keys(case):
    text, keys = CASES[case]
    assert parse_keys(text) == keys
