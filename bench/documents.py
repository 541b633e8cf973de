"""Compare the headings, tables and text kept from documents, and CPU time, with other tools.

Usage: python bench/documents.py FOLDER PAGE...

Each PAGE, an HTML or Markdown file, becomes a Markdown source, which pandoc, pdfLaTeX, LibreOffice,
Chromium and groff write out as documents. They are kept in FOLDER for the next run. Each tool's
Markdown is then scored against the source. The peers are installed under data/peers, with pip.
"""

import json
import os
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from converters import OFFICE_TOOLS, PDF_TOOLS, convert_files
from markdown_it import MarkdownIt

from pulpie_cli import ExtractOptions, get

# Without widths, a table of long cells runs off the page.
COLUMN_WIDTHS_FILTER = """
function Table(t)
  local longest, total = {}, 0
  for _, row in ipairs(t.bodies[1].body) do
    for i, cell in ipairs(row.cells) do
      longest[i] = math.min(60, math.max(longest[i] or 14, #pandoc.utils.stringify(cell.contents)))
    end
  end
  for _, n in ipairs(longest) do total = total + n end
  if total > 45 then
    for i, n in ipairs(longest) do t.colspecs[i] = {t.colspecs[i][1], n / total} end
  end
  return t
end
"""
TABLE_BORDER_CSS = "table{border-collapse:collapse}td,th{border:1px solid;padding:3px 6px}"


def run(*command: str | Path, cwd: Path, check: bool = True) -> bytes:
    return subprocess.run(command, cwd=cwd, capture_output=True, check=check, timeout=300).stdout


def pandoc(source: Path, suffix: str, *flags: str) -> Path:
    """Convert with pandoc, which takes the source's one `#` heading as the title."""
    widths, target = source.with_name("widths.lua"), source.with_suffix(suffix)
    widths.write_text(COLUMN_WIDTHS_FILTER)
    common = "--from=gfm", "--standalone", "--shift-heading-level-by=-1", f"--lua-filter={widths}"
    run("pandoc", source, *common, *flags, "-o", target, cwd=source.parent)
    return target


def soffice(file: Path, suffix: str, *flags: str) -> Path:
    """Convert a file with LibreOffice."""
    profile = f"-env:UserInstallation={(file.parent.parent / '.libreoffice').as_uri()}"
    run("soffice", profile, "--headless", *flags, "--convert-to", suffix, file, cwd=file.parent)
    return file.with_suffix(f".{suffix.partition(':')[0]}")


def latex(source: Path, *, columns: int) -> Path:
    flags = ("-V", "classoption=twocolumn", "-V", "geometry=margin=2cm", "-V", "indent")
    tex = pandoc(source, f".latex{columns}.tex", "--no-highlight", "-N", *flags * (columns > 1))
    if columns > 1:  # longtable refuses two columns. This one also goes without an outline.
        text = re.sub(r"\\begin\{longtable\}\[\]", r"\\noindent\\begin{tabular}", tex.read_text())
        text = text.replace(r"\end{longtable}", r"\end{tabular}").replace("\\endhead\n", "")
        tex.write_text(
            text.replace(
                "{hyperref}", "{hyperref}\\PassOptionsToPackage{bookmarks=false}{hyperref}", 1
            )
        )
    for _ in range(2):  # A character that the fonts lack is an error, and is passed over.
        run("pdflatex", "-interaction=batchmode", tex, cwd=tex.parent, check=False)
    return tex.with_suffix(".pdf")


def chromium(source: Path, *, is_ruled: bool) -> Path:
    style = f"header-includes=<style>{TABLE_BORDER_CSS * is_ruled}</style>"
    flags = ("-V", style, "-M", "document-css=false") if is_ruled else ()
    page = pandoc(source, f".chromium{is_ruled:d}.html", *flags)
    pdf = page.with_suffix(".pdf")
    quiet = ["--headless", "--disable-background-networking", "--disable-component-update"]
    quiet += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    profile = f"--user-data-dir={source.parent / 'chromium'}"
    run("chromium", *quiet, profile, f"--print-to-pdf={pdf}", page, cwd=page.parent)
    return pdf


def groff(source: Path) -> Path:
    ms = pandoc(source, ".groff.ms", "--no-highlight", "-V", "fontfamily=T")
    pdf = ms.with_suffix(".pdf")
    pdf.write_bytes(run("groff", "-ms", "-mpdfmark", "-t", "-k", "-Tpdf", ms, cwd=ms.parent))
    return pdf


def workbook(source: Path) -> Path:
    """Write the source's first table as an XLSX file, with LibreOffice."""
    table = re.search(r"(^\|.*\n)+", source.read_text(), re.MULTILINE)
    table_source = source.with_suffix(".sheet.md")
    table_source.write_text(table[0] if table else "")
    page = pandoc(table_source, ".html", "-M", "pagetitle=Sheet", "-M", "document-css=false")
    return soffice(page, "xlsx", "--infilter=calc_HTML_WebQuery")


WRITERS: dict[str, Callable[[Path], Path]] = {
    "PDF, pdfLaTeX": lambda source: latex(source, columns=1),
    "PDF, pdfLaTeX in two columns": lambda source: latex(source, columns=2),
    "PDF, LibreOffice": lambda source: soffice(pandoc(source, ".writer.odt"), "pdf"),
    "PDF, Chromium": lambda source: chromium(source, is_ruled=False),
    "PDF, Chromium with ruled tables": lambda source: chromium(source, is_ruled=True),
    "PDF, groff": groff,
    "DOCX, pandoc": lambda source: pandoc(source, ".docx"),
    "DOCX, LibreOffice": lambda source: soffice(pandoc(source, ".saved.odt"), "docx"),
    "PPTX, pandoc": lambda source: pandoc(source, ".pptx", "--slide-level=2"),
    "EPUB, pandoc": lambda source: pandoc(source, ".epub"),
    "XLSX, LibreOffice": workbook,
}


MIN_CORRECT_ROW_SHARE = 0.75  # the share that must be right in every cell
NGRAM_SIZE = 4
# Not counted as false: pulpie's heading for a slide with no title, and MarkItDown's for notes.
GENERATED_SLIDE_HEADING = re.compile(r"slide\d+|notes")

Row = tuple[str, ...]


@dataclass
class Structure:
    """The headings, tables and word n-grams of a Markdown document."""

    headings: Counter[str] = field(default_factory=Counter)
    tables: list[Counter[Row]] = field(default_factory=list)
    ngrams: Counter[tuple[str, ...]] = field(default_factory=Counter)


def split_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text).lower())


def parse_structure(markdown: str) -> Structure:
    structure, words, row = Structure(), [], []
    for previous, token in pairwise([None, *MarkdownIt().enable("table").parse(markdown)]):
        pieces = (c.content or " " * c.type.endswith("break") for c in token.children or ())
        text = re.sub(r"</?(br|sup|sub|em|strong)>", " ", "".join(pieces)) or token.content
        words += split_words(text)
        if token.type == "table_open":
            structure.tables.append(Counter())
        elif token.type == "tr_close":
            structure.tables[-1].update([tuple(filter(None, row))] if any(row) else [])
            row = []
        elif previous and previous.type in ("th_open", "td_open"):
            row.append("".join(split_words(text)))
        elif previous and previous.type == "heading_open":
            # LaTeX numbers the sections.
            structure.headings["".join(split_words(text)).lstrip("0123456789")] += 1
    structure.ngrams.update(zip(*(words[start:] for start in range(NGRAM_SIZE)), strict=False))
    return structure


def score(source: Structure, output: Structure) -> Counter[str]:
    """Count the headings, tables and n-grams that the output kept, and those it made up.

    A table that is garbled, or cut in pieces, is both missed and false.
    """
    unmatched = list(output.tables)
    for table in source.tables:
        for other in unmatched:
            if (table & other).total() >= MIN_CORRECT_ROW_SHARE * max(table.total(), other.total()):
                unmatched.remove(other)
                break
    return Counter(
        headings=source.headings.total(),
        headings_kept=(source.headings & output.headings).total(),
        headings_false=(output.headings - source.headings).total(),
        tables=len(source.tables),
        tables_kept=len(output.tables) - len(unmatched),
        tables_false=len(unmatched),
        ngrams=source.ngrams.total(),
        ngrams_kept=(source.ngrams & output.ngrams).total(),
    )


def measure(tool: str, sources: Sequence[Path], files: Sequence[Path]) -> Counter:
    """Convert the files with one tool, and return its total scores and CPU seconds."""
    total, results = Counter(), convert_files(tool, files)
    for source, file, (markdown, seconds) in zip(sources, files, results, strict=True):
        truth, output = parse_structure(source.read_text()), parse_structure(markdown)
        if file.suffix == ".xlsx":  # It has one table, under whatever name the sheet was given.
            truth = parse_structure(source.with_suffix(".sheet.md").read_text())
            output.headings.clear()
        if file.suffix == ".pptx":
            for heading in [
                *filter(GENERATED_SLIDE_HEADING.fullmatch, output.headings - truth.headings)
            ]:
                output.headings[heading] = truth.headings[heading]
        total.update(score(truth, output), seconds=seconds)
    return total


def ensure_source(page: Path, folder: Path) -> Path:
    """Return the Markdown source of a page, writing it on first use."""
    source = folder / page.stem / "source.md"
    if not source.exists():
        source.parent.mkdir(parents=True)
        markdown = get(page, extract=ExtractOptions(no_images=True, no_links=True)).markdown
        source.write_text(markdown.replace("<br>", " "))
    return source


def ensure_document(kind: str, source: Path) -> Path:
    """Return the document of this kind for a source, writing it on first use."""
    record = source.with_name("files.json")
    files = json.loads(record.read_text()) if record.exists() else {}
    if kind not in files:
        files[kind] = WRITERS[kind](source).name
        record.write_text(json.dumps(files))
    return source.with_name(files[kind])


def report(kind: str, totals: dict[str, Counter]) -> None:
    for tool, total in totals.items():
        counts = (
            f"{total[f'{name}_kept']} of {total[name]} | {total[f'{name}_false']}"
            for name in ("headings", "tables")
        )
        text = total["ngrams_kept"] / (total["ngrams"] or 1)
        time = f"{total['seconds']:.2f} | {totals['MarkItDown']['seconds'] / total['seconds']:.1f}"
        print(f"| {kind} | {tool} | {' | '.join(counts)} | {text:.1%} | {time} |", flush=True)


def main(folder: Path, pages: Sequence[Path]) -> None:
    sources = [ensure_source(page, folder) for page in pages]
    print("| Files | Tool | Headings | False | Tables | False | Text | CPU s | Times as fast |")
    print("| --- " * 9 + "|")
    pdfs = {tool: Counter() for tool in PDF_TOOLS}
    with_tables = [source for source in sources if parse_structure(source.read_text()).tables]
    for kind in WRITERS:
        eligible = with_tables if kind.startswith("XLSX") else sources
        files = [ensure_document(kind, source) for source in eligible]
        is_pdf = kind.startswith("PDF")
        tools = PDF_TOOLS if is_pdf else OFFICE_TOOLS
        totals = {tool: measure(tool, eligible, files) for tool in tools}
        report(kind, totals)
        for tool in tools if is_pdf else ():
            pdfs[tool].update(totals[tool])
    report("All PDFs", pdfs)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [Path(page) for page in sys.argv[2:]])
