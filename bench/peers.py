"""The tools that pulpie is measured beside, installed with pip and npm under data/peers."""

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
    """Its command, or with "python" the interpreter that has it."""
    return _environment_with(_TRAFILATURA) / "bin" / program


def pulldown() -> Path:
    return _environment_with(_PULLDOWN) / "bin" / "pulldown"


def defuddle() -> tuple[str, Path]:
    """A command that answers the scorer as `pulpie` does."""
    folder = _PEERS / _DEFUDDLE
    if not (folder / "ready").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, _DEFUDDLE], check=True)
        (folder / "ready").touch()
    return "node", Path(shutil.copy(BENCH / "defuddle_get.mjs", folder))


def _environment_with(requirement: str) -> Path:
    folder = _PEERS / requirement.replace("==", "-")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", requirement], check=True)
        (folder / "ready").touch()
    return folder
