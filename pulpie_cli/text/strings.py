"""Sanitize untrusted text for display, and format counts and times."""

import math
import re
import time

# An estimate that holds for prose, code and CJK better than a count of characters would.
BYTES_PER_TOKEN = 4

# C0 and C1 controls but tab and newline, and lone surrogates, which UTF-8 cannot hold.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# The userinfo before a URL's host, or `user:password@` where the scheme is mistyped or left out.
_USERINFO = re.compile(
    r"(?<=://)[^\s/?#]*@|(?:(?<=:/)|(?<![^\s'(]))(?!mailto:)[\w.%+-]+:[^\s/\\]{1,256}@(?=[\w\[])"
)


def strip_controls(text: str) -> str:
    """Remove every control character other than tab and newline."""
    return _CONTROLS.sub("", text)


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
