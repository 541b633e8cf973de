"""Recognize a page that a site serves in place of the real one: a login, challenge or error."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pulpie_cli.core.document import Redirect
from pulpie_cli.core.errors import Interstitial
from pulpie_cli.pipeline.items import Conversion
from pulpie_cli.web.page_keys import split_url

MAX_CHARS = 2000
"""A longer page is no interstitial."""

_CHALLENGE = re.compile(
    r"just a moment|attention required|checking (your browser|if the site connection)"
    r"|verify(ing)? (that )?you are (a )?human|are you a (robot|human)|security checkpoint"
    r"|making sure you.re not a bot|pardon our interruption|ddos.guard",
    re.IGNORECASE,
)
_OUTAGE = re.compile(
    r"maintenance|be (right )?back|back (soon|shortly)|unavailable|try again|went wrong|offline"
    r"|technical difficulties|under construction|coming soon|access denied|forbidden"
    r"|check back|temporarily|enable (javascript|cookies)"
    r"|too many requests|rate.limit|captcha|\b(log|sign).?in\b|password|not found|server error"
    r"|unauthori[sz]ed|bad gateway|\b(40[134]|429|50[0234])\b"
    r"|(domain|account|site) .{0,20}(sale|expired|suspended)",
    re.IGNORECASE,
)
_SOFT_404 = re.compile(r"(404\W+)?page not found\W*", re.IGNORECASE)
_LOGIN_ADDRESS = re.compile(
    r"(?<=[/.])(log[-_]?in|sign[-_]?in|sso|authorize|maintenance|challenge|captcha)(?=[/.]|$)",
    re.IGNORECASE,
)


class PageSummary(NamedTuple):
    """The facts by which a fetched page is compared with its saved copy."""

    title: str = ""
    chars: int = 0
    has_links: bool = False
    outage_phrases: tuple[str, ...] = ()
    """The phrases in a short page that are typical of an interstitial."""
    missing_parts: str = ""
    """What went wrong in loading a part of it: a frame, a script's data or a site's API."""
    is_empty: bool = False


def summarize(conversion: Conversion, *, has_links: bool) -> PageSummary:
    text = conversion.markdown
    patterns = (_CHALLENGE, _OUTAGE) if len(text) <= MAX_CHARS else ()
    phrases = {found[0].lower() for pattern in patterns for found in pattern.finditer(text)}
    missing_parts = " ".join(conversion.resource.warnings)
    return PageSummary(
        conversion.document.title, len(text), has_links, tuple(sorted(phrases)), missing_parts
    )


def check_conversion(conversion: Conversion) -> None:
    """Raise Interstitial for a short page whose title or address shows it to be one."""
    if len(conversion.markdown) > MAX_CHARS:
        return
    resource, title = conversion.resource, conversion.document.title
    url = resource.redirects[0].url if resource.redirects else resource.url
    if resource.redirects:
        check_redirect(url, resource.redirects[-1], resource.url)
    if _CHALLENGE.match(title):
        raise Interstitial(
            f"{url} answers with a challenge to robots.",
            remedy="Slow down with --delay, or pass a browser's cookies with --cookie-file.",
        )
    if _SOFT_404.fullmatch(title):
        raise Interstitial(f'{url} answers with "{title}".', remedy="Check the address.")


def check_redirect(requested: str, redirect: Redirect, target: str) -> None:
    """Raise Interstitial if `target` is named like a login page, or is told where to return."""
    path = split_url(requested)[1]
    address, _, query = target.partition("?")
    login = _LOGIN_ADDRESS.search(address)
    is_login = login is not None and login[0].lower() not in requested.lower()
    has_return_path = len(path) > 1 and path in unquote(query) and path not in address
    if is_login or (has_return_path and not redirect.is_permanent):
        raise Interstitial(
            f"{requested} redirects to {address}, which looks like a login or maintenance page.",
            remedy="Try again later, or sign in with --cookie or --header.",
        )
