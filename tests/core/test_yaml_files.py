import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_nodes, read_yaml

MISTAKES = {
    "a tab indent": ("a:\n\tb: c\n", "line 2.*a tab"),
    "a no-break indent": ("a:\n\u00a0\u00a0b: c\n", "line 2.*no-break space"),
    "a no-break indent below a value": ("- é\n  \u00a0b\n", "line 2.*no-break space"),
    "a no-break space after a colon": ("a: b\nc:\u00a0d\n", "line 2.*no-break space"),
    "curly quotes": ("a: b\nc: [\u201c*/d\u201d]\n", "line 2.*curly quote"),
    "a bare glob": ("a: b\nc: [*/d]\n", "line 2.*in quotes"),
    "a code fence": ("```yaml\na: b\n```\n", "line 1.*code fence"),
    "an open bracket": ("a: [b\nc: d\n", "line 2 is not valid YAML"),
    "an open quote": ('a: "b\nc: d\n', "line 1 is not valid YAML"),
    "deep nesting": ("a: b\nc: " + "[" * 900 + "]" * 900, "line 2 nests over"),
    "great length": ("#" * 1_000_001, "bytes long"),
    "a control character": ("a: \x01", "not text"),
}


@pytest.mark.parametrize("read", [read_yaml, read_nodes])
@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_named_with_its_line(tmp_path, read, case):
    text, message = MISTAKES[case]
    (file := tmp_path / "a.yaml").write_text(text, encoding="utf-8-sig")
    with pytest.raises(BadInput, match=message):
        read(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lookalike_characters_are_allowed_in_quotes_and_comments(tmp_path, encoding):
    text = "a: '\u201cb\u00a0c' # \u201cd\u00a0e\nf:\tcafé\n"
    (file := tmp_path / "a.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert read_yaml(file) == {"a": "\u201cb\u00a0c", "f": "café"}


def test_a_file_from_an_older_windows_editor_is_read(tmp_path):
    (file := tmp_path / "a.yaml").write_text("a: café\n", encoding="cp1252")
    assert read_yaml(file) == {"a": "café"}


def test_bytes_that_cannot_be_decoded_are_refused(tmp_path):
    (file := tmp_path / "a.yaml").write_bytes("a: café".encode()[:-1])
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        read_yaml(file)
