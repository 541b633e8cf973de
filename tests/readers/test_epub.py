import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import Unreadable
from tests.readers.samples import FOLDER, convert, zip_parts


def build_epub(chapters, spine, extra_parts=None):
    items = "".join(
        f'<item id="{name}" href="text/{name}%201.xhtml" media-type="application/xhtml+xml"/>'
        for name in chapters
    )
    order = "".join(f'<itemref idref="{name}"/>' for name in spine)
    ncx = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    return zip_parts(
        {
            "META-INF/container.xml": '<c><rootfile full-path="book/a.opf"/></c>',
            "book/a.opf": f"<package><title>Book</title>{items}{ncx}{order}</package>",
            **{
                f"book/text/{name} 1.xhtml": f"<html><head><title/></head><body>{html}</body>"
                for name, html in chapters.items()
            },
            **(extra_parts or {}),
        }
    )


def test_pandoc_book_keeps_its_headings_notes_and_metadata():
    page = get(FOLDER / "report.epub")
    lines = page.markdown.splitlines()
    headings = [line for line in lines if line.startswith("#")]
    assert headings == ["# Queue report", "## Findings", "## Method", "### Formula"]
    assert "cheap.[^1]" in page.markdown
    assert "[the method](#method)" in page.markdown
    # Each chapter counts its notes from 1.
    assert "[^1]: See the [prices](https://example.com/prices)." in lines
    assert "[^note_2]: On average." in lines
    assert (page.metadata["author"], page.metadata["language"]) == ("user1", "en")


def test_chapters_follow_the_spine_and_link_to_one_another():
    chapters = {
        "a": '<h1>Same</h1><p id="x">Second&nbsp;<a href="b%201.xhtml">back</a></p>',
        "b": '<h1>Same</h1><p><a id="x"/>First <a href="../text/a%201.xhtml#x">on</a> '
        '<a href="gone.xhtml">gone</a> <img src="a.png" alt="A map"/></p>',
    }
    assert convert(build_epub(chapters, "ba"), "a.epub").markdown == (
        "# Book\n\n## Same\n\nFirst [on](#same-1) gone *A map*\n\n## Same\n\nSecond [back](#same)\n"
    )


def test_chapter_without_a_heading_gets_its_toc_label():
    ncx = (
        '<ncx><navPoint><navLabel>One</navLabel><content src="text/a%201.xhtml"/></navPoint></ncx>'
    )
    epub = build_epub({"a": "<p class=big>ONE</p><p>Text.</p>"}, "a", {"book/toc.ncx": ncx})
    assert convert(epub, "a.epub").markdown == "# Book\n\n## One\n\nText.\n"


def test_encrypted_chapters_are_drm_but_encrypted_fonts_are_not():
    def with_encrypted(part):
        listing = {"META-INF/encryption.xml": f'<e><CipherReference URI="{part}"/></e>'}
        return build_epub({"a": "Text."}, "a", listing)

    assert convert(with_encrypted("book/font.otf"), "a.epub").markdown == "# Book\n\nText.\n"
    with pytest.raises(Unreadable, match=r"a\.epub is encrypted with DRM"):
        convert(with_encrypted("book/text/a%201.xhtml"), "a.epub")
