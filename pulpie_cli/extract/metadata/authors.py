"""Authors' names, less the words that pages put around them."""

import re
from collections.abc import Iterable

from pulpie_cli.text.strings import one_line

CREDIT = (
    r"(?:(?:written|posted|published|authored|created|started|submitted|words|story|article|text)"
    r" )?by|authors?|auteur|autor(?:in|e)?|(?:écrit |publié )?par|(?:escrito )?por|von|автор"
)
_LEAD = re.compile(rf"^\W*(?:(?:about the )?(?:{CREDIT})(?:\s*[:：]\s*|\s+|$))+", re.IGNORECASE)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
# After a given name, a short one may be the family's: Li Sun.
_WEEKDAY = r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:^|, )(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
# What follows a name in a byline: a date, a role, a place.
_TAIL = re.compile(
    r"\s*[|•·»]| [-–—/] | (?:on|in|at|le|am|el) | (?i:published|updated|posted|last|reviewed)\b"
    rf"|(?:{_WEEKDAY})\.?,? (?=\d|{_MONTH} \d)|,? {_MONTH} \d|,? \d+[ ./-]"
)
_NOT_A_NAME = re.compile(
    r"://|(?:19|20)\d\d$(?<=[ /.-].{4})|^www\.|^/|[{}<>?!]|^\W*\d*\W*$"
    r"|^(?:unknown|null|none|undefined|n/a|anonymous|follow|share|about|posts?|by|bio|profile"
    r"|writer|login|comments?|find|(?:topic|thread) \w+|subscri(?:be|ption)|(?:print )?article"
    r"|print|e-?mail|facebook|twitter|linkedin|instagram|youtube|bluesky|mastodon|gmail|whatsapp"
    r"|\d+[ -]min\w*\.? read"
    r"|(?:view|see|read|more|all|learn|get|log|sign|meet|about|updated|published|posted) .*)$",
    re.IGNORECASE,
)
_MOST_WORDS = 7
_MOST_CHARS = 200


def format_authors(written: Iterable[str]) -> str:
    """The names among these texts, each once, parted by semicolons."""
    return "; ".join(dict.fromkeys(filter(None, map(_name, written))))


def _name(text: str) -> str:
    name = _TAIL.split(_LEAD.sub("", one_line(text[:_MOST_CHARS])), maxsplit=1)[0]
    name = name.strip(" ,;:-–—@").replace(" ,", ",")
    is_short = all(len(part.split()) <= _MOST_WORDS for part in name.split(","))
    return name if is_short and not _NOT_A_NAME.search(name) else ""
