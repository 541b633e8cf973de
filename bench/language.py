"""Compare pulpie's language detection, which is CLD3, with other libraries.

    pip install pycld2 py3langid langdetect lingua-language-detector
    python bench/language.py PAGES

PAGES is a folder of .html or .html.gz files. The answer for a page is its `<html lang>`, and pages
without one are skipped. Start-up is the CPU time of the import and the first detection, in a
process that has already imported pulpie's HTML reader.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path

from reporting import header, parser_for, row

from pulpie_cli import PulpieError, get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.head import read_head
from pulpie_cli.extract.metadata.text import parse_language_tag
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.parse import parse_page
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.fences import strip_fenced_blocks

SAMPLE_CHARS = (3000, 200)
# Each defines `detect(text)`, which returns a language code or "".
DETECTORS = {
    "pulpie": "from pulpie_cli.extract.metadata.text import detect_language as detect",
    "pycld2": """
import pycld2
def detect(text):
    is_reliable, _, languages = pycld2.detect(text, isPlainText=True)
    return languages[0][1] if is_reliable else ""
""",
    "py3langid": "import py3langid; detect = lambda text: py3langid.classify(text)[0]",
    "langdetect": "from langdetect import DetectorFactory, detect; DetectorFactory.seed = 0",
    "lingua": """
from lingua import LanguageDetectorBuilder
detector = LanguageDetectorBuilder.from_all_languages().build()
def detect(text):
    language = detector.detect_language_of(text)
    return language.iso_code_639_1.name if language else ""
""",
}
HARNESS = """
import json, sys, time, pulpie_cli.readers.html
texts = json.load(sys.stdin)
started = time.process_time()
exec(sys.argv[1])
detect("The moon pulls on the sea, and it rises twice in a day.")
ready = time.process_time()
codes = [detect(text) for text in texts]
print(json.dumps([codes, ready - started, (time.process_time() - ready) / len(texts)]))
"""


def load_pages(folder: Path) -> list[tuple[str, str]]:
    """Return the declared language and the prose of each page that has both."""
    options = ExtractOptions(engine="builtin", no_links=True, no_images=True)
    pages = []
    for file in sorted(folder.rglob("*.html*")):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        try:
            markdown = get(Content(data, content_type="text/html"), extract=options).markdown
        except PulpieError:
            continue
        tree = parse_page(decode(data), max_nesting=options.max_nesting, name=file.name)
        if language := parse_language_tag(read_head(tree, "").language):
            pages.append((language, strip_fenced_blocks(markdown)))
    return pages


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", metavar="PAGES", type=Path)
    pages = load_pages(parser.parse_args().folder)
    languages = [language for language, _ in pages]
    print(f"{len(pages)} pages in {len(set(languages))} languages.")
    header("Detector", "Characters", "Right", "Wrong", "No answer", "Start-up ms", "ms a page")
    for name, code in DETECTORS.items():
        for chars in SAMPLE_CHARS:
            texts = json.dumps([text[:chars] for _, text in pages]).encode()
            output = subprocess.check_output([sys.executable, "-c", HARNESS, code], input=texts)
            codes, start_seconds, page_seconds = json.loads(output)
            found = list(map(parse_language_tag, codes))
            right, unanswered = sum(map(str.__eq__, found, languages)), found.count("")
            counts = right, len(pages) - right - unanswered, unanswered
            row(name, chars, *counts, f"{start_seconds * 1000:.1f}", f"{page_seconds * 1000:.2f}")


if __name__ == "__main__":
    main()
