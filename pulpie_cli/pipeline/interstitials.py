"""Pages that a site serves in place of the real one: for maintenance, a challenge or a login."""

import re
from urllib.parse import unquote

from pulpie_cli.core.document import Redirect
from pulpie_cli.core.errors import FetchFailed
from pulpie_cli.library.folder import File
from pulpie_cli.pipeline.cache import Reading
from pulpie_cli.web.page_keys import split_url

MAX_CHARS = 2000
"""Such a page has little to say."""
# Whatever its words, a page that has lost its title and all but this is not believed.
_STUB_CHARS = 400
_STUB_SHARE = 0.25

_CHALLENGE = re.compile(
    r"just a moment|attention required|checking (your browser|if the site connection)"
    r"|verify(ing)? (that )?you are (a )?human|are you a (robot|human)|security checkpoint"
    r"|making sure you.re not a bot|pardon our interruption|ddos.guard",
    re.IGNORECASE,
)
_EXCUSE = re.compile(
    r"maintenance|be (right )?back|back (soon|shortly)|unavailable|try again|went wrong|offline"
    r"|technical difficulties|under construction|coming soon|access denied|forbidden"
    r"|check back|temporarily|enable (javascript|cookies)"
    r"|too many requests|rate.limit|captcha|\b(log|sign).?in\b|password|not found|server error"
    r"|unauthori[sz]ed|bad gateway|\b(40[134]|429|50[0234])\b"
    r"|(domain|account|site) .{0,20}(sale|expired|suspended)",
    re.IGNORECASE,
)
_SOFT_404 = re.compile(r"(404\W+)?page not found\W*", re.IGNORECASE)
_GATE = re.compile(
    r"(?<=[/.])(log[-_]?in|sign[-_]?in|sso|authorize|maintenance|challenge|captcha)(?=[/.]|$)",
    re.IGNORECASE,
)


class StandIn(FetchFailed):
    """The site answered, but not with the page."""


def check_redirect(asked: str, hop: Redirect, target: str) -> None:
    """Refuse a redirect to a gate: it is named like one, or is told where to come back to."""
    path = split_url(asked)[1]
    address, _, query = target.partition("?")
    gate = _GATE.search(address)
    is_gate = gate is not None and gate[0].lower() not in asked.lower()
    comes_back = len(path) > 1 and path in unquote(query) and path not in address
    if is_gate or (comes_back and not hop.is_permanent):
        raise StandIn(
            f"{asked} redirects to {address}, which looks like a login or maintenance page.",
            remedy="Try again later, or sign in with --cookie or --header.",
        )


def is_doubtful(new: Reading) -> bool:
    """Whether the page is worth comparing with its saved copy."""
    return bool(new.brief) and (
        new.chars <= _STUB_CHARS
        or not new.links
        or any(words.search(new.brief) for words in (_CHALLENGE, _EXCUSE))
    )


def check_page(url: str, new: Reading, old: File | None, *, led_on: bool = False) -> None:
    """Refuse a stand-in for `old`. `led_on` if other saved pages were reached through that."""
    if old and new.empty:
        raise refusal(url, old)
    if old and new.lacks and _shrank(new.chars, old):
        raise StandIn(
            f"Much of {url} is missing, so its saved copy is kept. {new.lacks}",
            remedy=f"If the page has really changed so, delete {old.path}.",
        )
    if not is_doubtful(new):
        return
    if old is None:
        if _CHALLENGE.match(new.title):
            raise StandIn(
                f"{url} answers with a challenge to robots.",
                remedy="Slow down with --delay, or pass a browser's cookies with --cookie-file.",
            )
        if _SOFT_404.fullmatch(new.title):
            raise StandIn(f"{url} says that it is not there.", remedy="Check the address.")
        return
    said = {
        found[0].lower() for words in (_CHALLENGE, _EXCUSE) for found in words.finditer(new.brief)
    }
    said_before = f"{old.title}\n{old.body[:MAX_CHARS]}".lower()
    has_new_excuse = any(phrase not in said_before for phrase in said)
    is_dead_end = not new.links and new.title != old.title and (led_on or _shrank(new.chars, old))
    is_stub = new.title != old.title and new.chars <= min(_STUB_CHARS, len(old.body) * _STUB_SHARE)
    if is_dead_end or is_stub or (has_new_excuse and is_unlike(new.title, new.chars, old)):
        raise refusal(url, old)


def is_unlike(title: str, chars: int, old: File) -> bool:
    return title != old.title or _shrank(chars, old)


def _shrank(chars: int, old: File) -> bool:
    return 2 * chars < len(old.body)


def refusal(url: str, old: File) -> StandIn:
    return StandIn(
        f"{url} now looks like a maintenance, error or login page, so its saved copy is kept.",
        remedy=f"Try again later; if the page has really changed so, delete {old.path}.",
    )
