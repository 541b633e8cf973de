"""Read single key presses without echo, on POSIX and on Windows."""

import codecs
import io
import os
import re
import sys
import time
from collections import deque

# How long `Keyboard.read_key` waits. Between calls, its caller checks for a resize.
_POLL_SECONDS = 0.1

# An ANSI escape sequence, a Windows special key, or one character.
_KEY_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O[A-Z])|\x00.|.", re.DOTALL)
_KEY_NAMES = {
    code: name
    for name, codes in {
        "enter": "\r \n",
        "escape": "\x1b",
        "backspace": "\x7f \x08",
        "up": "\x1b[A \x1bOA \x00H",
        "down": "\x1b[B \x1bOB \x00P",
        "right": "\x1b[C \x1bOC \x00M",
        "left": "\x1b[D \x1bOD \x00K",
        "home": "\x1b[H \x1bOH \x1b[1~ \x1b[7~ \x00G",
        "end": "\x1b[F \x1bOF \x1b[4~ \x1b[8~ \x00O",
        "pageup": "\x1b[5~ \x00I",
        "pagedown": "\x1b[6~ \x00Q",
        "ctrl-u": "\x15",
        "ctrl-z": "\x1a",
    }.items()
    for code in codes.split(" ")
}


def parse_keys(text: str) -> list[str]:
    """Split terminal input into printable characters and key names, and drop unknown keys."""
    codes = _KEY_CODE.findall(text)
    return [_KEY_NAMES.get(c, c) for c in codes if c in _KEY_NAMES or c.isprintable()]


if sys.platform == "win32":
    import msvcrt

    class _TerminalInput:
        def open(self) -> None:
            """Do nothing, since msvcrt reads keys in any console mode."""

        def close(self) -> None:
            pass

        def read(self) -> str:
            if not msvcrt.kbhit():
                time.sleep(_POLL_SECONDS / 5)
                return ""
            character = msvcrt.getwch()
            # A special key arrives as one of these two prefixes, then a letter.
            return f"\x00{msvcrt.getwch()}" if character in "\x00\xe0" else character

else:
    import select
    import termios
    import tty

    class _TerminalInput:
        def open(self) -> None:
            self._saved_modes = termios.tcgetattr(sys.stdin)
            self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("ignore")
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            # Receive Ctrl-Z as a key, so that the screen can be restored before suspending.
            modes = termios.tcgetattr(sys.stdin)
            modes[tty.CC][termios.VSUSP] = os.fpathconf(sys.stdin.fileno(), "PC_VDISABLE")
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)

        def close(self) -> None:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._saved_modes)

        def read(self) -> str:
            if not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
                return ""
            if not (data := os.read(sys.stdin.fileno(), io.DEFAULT_BUFFER_SIZE)):
                sys.exit(0)  # The terminal was closed.
            return self._decoder.decode(data)


class Keyboard:
    """A context manager that puts the terminal in cbreak mode, and reads its keys."""

    def __init__(self) -> None:
        self._input = _TerminalInput()
        self._pending: deque[str] = deque()

    def __enter__(self) -> "Keyboard":
        self._input.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()

    @property
    def has_pending_keys(self) -> bool:
        """Whether more keys have already arrived, as from a paste."""
        return bool(self._pending)

    def read_key(self) -> str | None:
        """Return the next key, or None after a short wait."""
        if not self._pending:
            self._pending += parse_keys(self._input.read())
        return self._pending.popleft() if self._pending else None
