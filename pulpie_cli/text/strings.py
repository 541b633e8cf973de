"""Sanitize untrusted text for display, and format counts and times."""

import math
import re
import time

# An estimate that holds for prose, code and CJK better than a count of characters would.
BYTES_PER_TOKEN = 4

# C0 and C1 controls but tab and newline, and lone surrogates, which UTF-8 cannot hold.
_CONTROL_CHARACTERS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
_CONTROLS = re.compile(f"[{_CONTROL_CHARACTERS}]")
# Tag characters and runs of variation selectors spell text that a model reads and no font draws.
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
SMUGGLING_CHARACTERS = "\ufe00-\ufe0f\U000e0000-\U000e01ef"
"""What `strip_smuggled_text` may remove, for use inside the brackets of a regular expression."""
_SMUGGLED = re.compile(f"[{SMUGGLING_CHARACTERS}][{SMUGGLING_CHARACTERS}]*")
_SELECTOR = re.compile(f"([{_SELECTORS}])\\1*")  # Editors double one by accident.
_BLACK_FLAG = "\U0001f3f4"
# After a black flag, the ISO 3166-2 code of a region, such as `gbsct`, makes that region's flag.
_REGION_CODE = re.compile(
    "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_UNWANTED = re.compile(f"[{_CONTROL_CHARACTERS}{SMUGGLING_CHARACTERS}]")
# The userinfo before a URL's host, or `user:password@` where the scheme is mistyped or left out.
_USERINFO = re.compile(
    r"(?<=://)[^\s/?#]*@|(?:(?<=:/)|(?<![^\s'(]))(?!mailto:)[\w.%+-]+:[^\s/\\]{1,256}@(?=[\w\[])"
)


def strip_controls(text: str) -> str:
    """Remove every control character other than tab and newline, and any smuggled text."""
    return strip_smuggled_text(_CONTROLS.sub("", text)) if _UNWANTED.search(text) else text


def strip_smuggled_text(text: str) -> str:
    """Remove tag characters other than a flag's, and each selector after a different one."""
    return _SMUGGLED.sub(_meaningful_start, text)


def _meaningful_start(run: re.Match[str]) -> str:
    follows_flag = run.string.endswith(_BLACK_FLAG, 0, run.start())
    start = (follows_flag and _REGION_CODE.match(run[0])) or _SELECTOR.match(run[0])
    return start[0] if start else ""


def one_line(text: str) -> str:
    """Remove control characters and fold all white space to single spaces."""
    return " ".join(strip_controls(text.replace("\r", " ")).split())


def strip_passwords(message: str) -> str:
    """Remove `user:password@` from each URL that `message` quotes."""
    return _USERINFO.sub("", message) if "@" in message else message


def format_count(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 page` or `1,200 pages`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def timestamp(seconds: float | None = None) -> str:
    """Format a Unix time, or else the current time, as ISO 8601 in UTC."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def estimate_tokens(text: str) -> int:
    """Estimate how many tokens a language model would count in `text`."""
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
