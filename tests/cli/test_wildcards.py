import pytest

from pulpie_cli.cli import parameters

ON_WINDOWS = {
    "a star is expanded, in order": ("*.pdf", ["a.pdf", "b.pdf"]),
    "brackets are literal": ("page [1].html", ["page [1].html"]),
    "brackets are literal beside a star": ("page [1].*", ["page [1].html"]),
    "what matches nothing stays": ("*.docx", ["*.docx"]),
    "a variable is not expanded": ("$PATH", ["$PATH"]),
    "a URL stays": ("https://example.com/?q=*", ["https://example.com/?q=*"]),
}


@pytest.mark.parametrize("case", ON_WINDOWS)
def test_paths_are_expanded_where_the_shell_does_not(case, tmp_path, monkeypatch):
    monkeypatch.setattr(parameters, "_SHELL_EXPANDS_WILDCARDS", False)
    monkeypatch.chdir(tmp_path)
    for name in ("b.pdf", "a.pdf", "page 1.html", "page [1].html"):
        (tmp_path / name).touch()
    argument, expected = ON_WINDOWS[case]
    assert parameters.expand_wildcards([argument]) == expected
