"""Convert files to Markdown with pulpie or a peer, in a process of its own, and time each file."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import peers

# Imports are not timed: the first file is read twice. The peers may print, so results go to a file.
_SCRIPT = """
import json, sys, time
cpu_seconds = time.process_time
{setup}
output, *paths = sys.argv[1:]
convert(paths[0])
results = []
for path in paths:
    started = cpu_seconds()
    try:
        markdown = convert(path)
    except Exception as error:
        markdown = ""
        print(path, error, file=sys.stderr)
    results.append([markdown, cpu_seconds() - started])
with open(output, "w") as file:
    json.dump(results, file)
"""
# OCR is off for all of them, as no file is a scan.
_SETUPS = {
    # It reads PDFs in a child process, whose time counts too.
    "pulpie": """
import psutil
from pulpie_cli import FetchOptions, get
convert = lambda path: get(path, metadata=False, fetch=FetchOptions(no_cache=True)).markdown
cpu_seconds = lambda: time.process_time() + sum(
    sum(child.cpu_times()[:2]) for child in psutil.Process().children()
)
""",
    "MarkItDown": """
import markitdown
convert = lambda path, tool=markitdown.MarkItDown(): tool.convert(path).markdown
""",
    "pymupdf4llm": """
import pymupdf4llm
convert = lambda path: pymupdf4llm.to_markdown(path, use_ocr=False)
""",
    "liteparse": """
import liteparse
tool = liteparse.LiteParse(output_format="markdown", ocr_enabled=False, quiet=True)
convert = lambda path: tool.parse(path).text
""",
}
PDF_TOOLS = tuple(_SETUPS)
OFFICE_TOOLS = ("pulpie", "MarkItDown")


def convert_files(tool: str, files: Sequence[Path]) -> list[tuple[str, float]]:
    """Return the Markdown of each file and the CPU seconds that it took."""
    python = sys.executable if tool == "pulpie" else peers.document_converter(tool)
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "results.json")
        subprocess.run(
            [python, "-c", _SCRIPT.format(setup=_SETUPS[tool]), output, *files],
            env={**os.environ, "ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return [(markdown, seconds) for markdown, seconds in json.loads(output.read_text())]
