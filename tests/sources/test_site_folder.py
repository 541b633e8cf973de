"""A folder that holds the sources of a site."""

from pulpie_cli.sources.docs import from_path

FILES = {
    ".vitepress/config.ts": "sidebar: [{link: '/b'}, {link: '/a'}]",
    ".vitepress/dist/a.html": "<p>Built.</p>",
    ".generated/part.md": "Generated.",
    ".env": "SECRET=1",
    "a.md": "@include .generated/part.md",
    "b.md": "Text.\n\n<<< .env",
}


def test_its_hidden_configuration_is_read_and_other_hidden_files_are_not(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    source = from_path(tmp_path, "site", ()).source
    assert [page.markdown for page in source.built] == ["# B\n\nText.\n", "# A\n\nGenerated.\n"]
    assert not source.files
