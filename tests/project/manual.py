"""Find and parse the pages of the manual."""

from markdown_it import MarkdownIt

from scripts.reference.files import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens_of(path):
    return MarkdownIt().enable("table").parse(path.read_text("utf-8"))
