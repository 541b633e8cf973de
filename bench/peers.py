"""Install the tools that pulpie is compared with, using pip and npm, under data/peers."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
WORK = BENCH.parent / "data"
_PEERS = WORK / "peers"
_TRAFILATURA = "trafilatura==2.4.0"
_PULLDOWN = "pulldown==0.4.2"
_DEFUDDLE = "defuddle@0.19.13"
# Each has an environment of its own, and runs in its own process: pymupdf4llm is AGPL.
_DOCUMENT_CONVERTERS = {
    "MarkItDown": "markitdown[pdf,docx,pptx,xlsx]==0.1.9",
    "pymupdf4llm": "pymupdf4llm==1.28.2",
    "liteparse": "liteparse==2.18.0",
}


def trafilatura(program: str = "trafilatura") -> Path:
    """Return the path of trafilatura, or with "python" of the interpreter that has it."""
    return _ensure_venv(_TRAFILATURA) / "bin" / program


def pulldown() -> Path:
    """Return the path of the pulldown crawler."""
    return _ensure_venv(_PULLDOWN) / "bin" / "pulldown"


def defuddle() -> tuple[str, Path]:
    """Return a command that runs Defuddle with the interface of `pulpie get --json`."""
    folder = _PEERS / _DEFUDDLE
    if not (folder / "ready").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, _DEFUDDLE], check=True)
        (folder / "ready").touch()
    return "node", Path(shutil.copy(BENCH / "defuddle_get.mjs", folder))


def document_converter(name: str) -> Path:
    """Return the path of the interpreter that has this converter of documents."""
    return _ensure_venv(_DOCUMENT_CONVERTERS[name]) / "bin" / "python"


def _ensure_venv(requirement: str) -> Path:
    folder = _PEERS / re.sub(r"(\[.*\])?==", "-", requirement)
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", requirement], check=True)
        (folder / "ready").touch()
    return folder
