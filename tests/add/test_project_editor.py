import random

import pytest

from pulpie_cli.library.project import Project
from pulpie_cli.library.project_editor import remove_entry, set_entry

KEYS = {"package": "pypi:b", "version": "1.10", "directory": "b"}
FILES = {
    "comments stay with their lines": (
        "# Top\nsources:  # All\n  - name: a  # One\n    path: a\n    directory: x\n"
        "    # ocr: true\n\n# End\n",
        "# Top\nsources:  # All\n  - name: a  # One\n    path: a\n    directory: x\n"
        '    # ocr: true\n  - name: b\n    package: pypi:b\n    version: "1.10"\n    directory: b\n'
        "\n# End\n",
    ),
    "no indent, and CRLF after a byte order mark": (
        "\ufeffsources:\r\n- name: a\r\n  path: a\r\n  directory: x\r\n",
        "\ufeffsources:\r\n- name: a\r\n  path: a\r\n  directory: x\r\n"
        '- name: b\r\n  package: pypi:b\r\n  version: "1.10"\r\n  directory: b\r\n',
    ),
    "a wide indent, and a list at the end": (
        "sources:\n    -   name: a\n        path: a\n        directory: x\n"
        "        exclude:\n          - é\n",
        "sources:\n    -   name: a\n        path: a\n        directory: x\n"
        "        exclude:\n          - é\n    -   name: b\n        package: pypi:b\n"
        '        version: "1.10"\n        directory: b\n',
    ),
    "flow style": (
        "sources: [{name: a, path: a, directory: x}]\n",
        "sources: [{name: a, path: a, directory: x}, "
        '{name: b, package: pypi:b, version: "1.10", directory: b}]\n',
    ),
    "an alias at the end": (
        "sources:\n- {name: a, path: a, directory: x, exclude: &e [y]}\n"
        "- name: c\n  path: c\n  directory: z\n  exclude: *e\n",
        "sources:\n- {name: a, path: a, directory: x, exclude: &e [y]}\n"
        "- name: c\n  path: c\n  directory: z\n  exclude: *e\n"
        '- name: b\n  package: pypi:b\n  version: "1.10"\n  directory: b\n',
    ),
    "no sources yet": (
        "# Docs\nsources: []  # None\n",
        "# Docs\nsources:  # None\n"
        '  - name: b\n    package: pypi:b\n    version: "1.10"\n    directory: b\n',
    ),
}


@pytest.fixture
def listing(tmp_path):
    return Project.at(tmp_path / "pulpie.yaml")


@pytest.mark.parametrize("case", FILES)
def test_an_entry_is_added_in_the_files_own_style_and_removed_without_trace(listing, case):
    before, after = FILES[case]
    listing.file.write_bytes(before.encode())
    set_entry(listing, "b", KEYS)
    assert listing.file.read_bytes().decode() == after
    remove_entry(listing, "b")
    assert listing.file.read_bytes().decode() == before


@pytest.mark.parametrize("case", FILES)
def test_any_sequence_of_edits_reads_back_as_it_was_made(listing, case):
    listing.file.write_bytes(FILES[case][0].encode())
    expected = {entry.name: (entry.target, None) for entry in listing.read()}
    rng = random.Random(case)
    for _ in range(40):
        name = rng.choice(["b", "no", "1.0", "c-d"])
        if rng.random() < 0.3:
            remove_entry(listing, name)
            expected.pop(name, None)
        else:
            url = "https://example.com/" + "".join(rng.choices("a #:,'\"[]{}é\\", k=4)) + "z"
            ref = rng.choice([None, "v1", "@a/b@1", "1.10", "- x"])
            set_entry(listing, name, {"git": url, "ref": ref, "directory": name})
            expected[name] = url, ref
        entries = listing.read() if listing.file.exists() else []
        assert {e.name: (e.target, e.qualifiers.get("ref")) for e in entries} == expected
