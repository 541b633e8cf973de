"""The explanation of how content was chosen. tests/readers/test_detail.py has more."""

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read


def test_a_page_whose_doctype_has_only_a_system_identifier_is_explained():
    html = b'<!DOCTYPE html SYSTEM "about:legacy-compat"><nav>Menu</nav><main>Text</main>'
    resource = Resource("", html, "text/html")
    document = read(resource, ExtractOptions(select=("main",)), Include.EXPLANATION)
    assert document.explanation[2:] == (
        "Kept: main  (1 word) “Text”",
        "Dropped: nav  (1 word, outside the content) “Menu”",
    )
