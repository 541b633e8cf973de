"""Make docs/screenshot.svg from what `pulpie get` writes to a terminal. POSIX only.

Run it from the repository's root: python -m scripts.screenshot
"""

import io
import os
import pty
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

ROOT = Path(__file__).parent.parent
ARGUMENTS = ["get", "examples/site/guide/install.html"]
COLUMNS = 84

_COLOURS = "282c34 e06c75 98c379 e5c07b 61afef c678dd 56b6c2 dcdfe4"
# Rich's picture would load a font from the web.
_FONT_FACE = re.compile(r"\s*@font-face \{.*?\}", re.DOTALL)


def capture_output() -> str:
    """Run `pulpie get` on a pseudo-terminal, and return its output with the escape codes."""
    master, slave = pty.openpty()
    output = b""
    with tempfile.TemporaryDirectory() as home:
        settings = {"PULPIE_HOME": home, "PULPIE_ENGINE": "builtin", "PYTHONUTF8": "1"}
        terminal = {"TERM": "xterm", "COLUMNS": str(COLUMNS), "PAGER": ""}
        command = [sys.executable, "-m", "pulpie_cli", *ARGUMENTS]
        with subprocess.Popen(command, stdout=slave, cwd=ROOT, env=settings | terminal) as process:
            os.close(slave)
            # Linux ends a terminal's output with an error.
            with suppress(OSError), os.fdopen(master, "rb", buffering=0) as screen:
                while data := screen.read(io.DEFAULT_BUFFER_SIZE):
                    output += data
    if process.returncode:
        sys.exit(process.returncode)
    return output.decode().replace("\r\n", "\n").rstrip("\n")


def render_svg(output: str) -> str:
    """Draw the command and its output as an SVG image."""
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.assemble(("$ ", "dim"), (" ".join(["pulpie", *ARGUMENTS]), "bold")))
    console.print(Text.from_ansi(output))
    colours = [(r, g, b) for r, g, b in map(bytes.fromhex, _COLOURS.split())]
    theme = TerminalTheme(colours[0], colours[-1], colours)
    svg = console.export_svg(title="", theme=theme, unique_id="pulpie")
    return _FONT_FACE.sub("", svg).replace("Fira Code,", "Menlo, Consolas, DejaVu Sans Mono,")


if __name__ == "__main__":
    (ROOT / "docs/screenshot.svg").write_bytes(render_svg(capture_output()).encode())
