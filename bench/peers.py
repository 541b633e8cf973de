"""Install the tools that pulpie is compared with, using pip and npm, under data/peers."""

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


def _ensure_venv(requirement: str) -> Path:
    folder = _PEERS / requirement.replace("==", "-")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", requirement], check=True)
        (folder / "ready").touch()
    return folder
