"""Recognize a page that a site serves in place of the real one: a login, challenge or error.

This judges a page by itself. library/safeguards.py compares it with its saved copy.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import Interstitial, SoftNotFound
from pulpie_cli.pipeline.items import Conversion
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.web.page_keys import page_stem, split_url

MAX_INTERSTITIAL_CHARS = 2000
"""A longer page is no interstitial."""

# A longer page may only have a sign-in box in its header.
_MAX_FORM_CHARS = 300
# What an outage is served as. A change to any other type, such as a PDF, is taken as real.
_NOTICE_TYPES = ("text/html", "text/markdown", "text/plain", "application/json")
# The whole titles that the common bot shields use.
_CHALLENGE_TITLE = re.compile(
    r"(just a moment|checking (your browser|if the site connection)\b.*|attention required!.*"
    r"|verify(ing)? (that )?you are (a )?human|are you a (robot|human)|vercel security checkpoint"
    r"|making sure you.re not a bot|pardon our interruption|ddos.guard)\W*",
    re.IGNORECASE,
)
_SOFT_404_TITLE = re.compile(r"(404\W+)?page not found\W*", re.IGNORECASE)
_LOGIN_NAME = re.compile(
    r"log[-_]?in|sign[-_]?in|sso|authorize|maintenance|challenge|captcha", re.IGNORECASE
)
_PASSWORD_FIELD = re.compile(rb"""<input\s[^<>]*?\btype\s*=\s*["']?password""", re.IGNORECASE)


class PageSummary(NamedTuple):
    """The facts, beside its Markdown, by which a fetched page is compared with its saved copy."""

    title: str = ""
    chars: int = 0
    """The length of its Markdown without link destinations."""
    has_links: bool = False
    has_password_field: bool = False
    missing_parts: str = ""
    """What went wrong in loading a part of it: a frame, a script's data or a site's API."""
    is_empty: bool = False
    may_be_notice: bool = True
    """Whether it is of a media type that an outage is served as."""


def summarize(conversion: Conversion, *, has_links: bool) -> PageSummary:
    resource, chars = conversion.resource, len(conversion.body.words)
    return PageSummary(
        title=conversion.document.title,
        chars=chars,
        has_links=has_links,
        has_password_field=chars <= MAX_INTERSTITIAL_CHARS and _has_password_field(resource),
        missing_parts=" ".join(resource.warnings),
        may_be_notice=media_type(resource) in _NOTICE_TYPES,
    )


def check_conversion(conversion: Conversion) -> None:
    """Raise Interstitial for a short page whose title or redirect shows it to be one."""
    if len(conversion.markdown) > MAX_INTERSTITIAL_CHARS:
        return
    resource, title = conversion.resource, conversion.document.title
    url = resource.redirects[0].url if resource.redirects else resource.url
    if resource.redirects and _was_sent_to_login(url, resource):
        raise login_redirect_error(url, resource.url)
    is_only_a_form = len(conversion.markdown) <= _MAX_FORM_CHARS and _has_password_field(resource)
    if is_only_a_form and not _LOGIN_NAME.search(url):
        raise Interstitial(
            f"{url} answers with a sign-in form.", remedy="Sign in with --cookie-file or --header."
        )
    if _CHALLENGE_TITLE.fullmatch(title):
        raise Interstitial(
            f"{url} returned a bot check (CAPTCHA).",
            remedy="Slow down with --delay, or pass a browser's cookies with --cookie-file.",
        )
    if _SOFT_404_TITLE.fullmatch(title):
        raise SoftNotFound(f'{url} answers with "{title}".', remedy="Check the address.")


def is_login_redirect(requested: str, redirect: Redirect, target: str) -> bool:
    """Tell by the addresses alone whether a redirect leads to a login or maintenance page."""
    origin, path, _ = split_url(requested)
    target_origin, target_path, query = split_url(target)
    has_return_path = len(path) > 1 and path in unquote(query) and path not in target_path
    # Some sites send a missing page to their home page, and say which it was.
    is_home = origin == target_origin and path.startswith(f"{page_stem(target_path)}/")
    if has_return_path and not redirect.is_permanent and not is_home:
        return True
    # Docs about signing in have such names too, and may move within their section.
    is_same_section = (origin, path.split("/")[1]) == (target_origin, target_path.split("/")[1])
    if redirect.is_permanent and is_same_section:
        return False
    names = target_origin.partition("://")[2].split(".")[0], page_stem(target_path).split("/")[-1]
    return any(
        _LOGIN_NAME.fullmatch(name) and name.lower() not in requested.lower() for name in names
    )


def login_redirect_error(requested: str, target: str) -> Interstitial:
    address = target.partition("?")[0]
    return Interstitial(
        f"{requested} redirects to {address}, which looks like a login or maintenance page.",
        remedy="Try again later, or sign in with --cookie or --header.",
    )


def _was_sent_to_login(requested: str, page: Resource) -> bool:
    if is_login_redirect(requested, page.redirects[-1], page.url):
        return True
    paths = [page_stem(split_url(url)[1]) for url in (requested, page.url)]
    has_kept_its_name = paths[1].endswith(paths[0].rpartition("/")[2])
    return not has_kept_its_name and not _LOGIN_NAME.search(paths[0]) and _has_password_field(page)


def _has_password_field(page: Resource) -> bool:
    return _PASSWORD_FIELD.search(page.body) is not None
