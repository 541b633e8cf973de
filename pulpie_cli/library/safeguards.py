"""Keep a saved page from being replaced by a login, maintenance or error page."""

from pulpie_cli.core.errors import Interstitial
from pulpie_cli.library.folder import StoredFile
from pulpie_cli.sources.interstitials import MAX_CHARS, PageSummary

# Whatever its words, a page that has lost its title and all but this much is not believed.
_MAX_STUB_CHARS = 400
_MAX_STUB_SHARE = 0.25


def check_replacement(
    url: str, new: PageSummary, old: StoredFile, *, has_children: bool = False
) -> None:
    """Raise Interstitial if the page now at `url` seems to stand in for its saved copy.

    It `has_children` if other saved pages were reached through it.
    """
    if new.is_empty:
        raise interstitial_error(url, old)
    if new.missing_parts and _has_halved(new.chars, old):
        raise Interstitial(
            f"Much of {url} is missing, so its saved copy is kept. {new.missing_parts}",
            remedy=f"If the page has really changed, use --force, or delete {old.path}.",
        )
    if new.chars > MAX_CHARS:
        return
    old_text = f"{old.title}\n{old.body[:MAX_CHARS]}".lower()
    has_new_phrase = any(phrase not in old_text for phrase in new.outage_phrases)
    is_retitled = new.title != old.title
    is_dead_end = (
        is_retitled and not new.has_links and (has_children or _has_halved(new.chars, old))
    )
    is_stub = is_retitled and new.chars <= min(_MAX_STUB_CHARS, len(old.body) * _MAX_STUB_SHARE)
    if is_dead_end or is_stub or (has_new_phrase and differs_much(new.title, new.chars, old)):
        raise interstitial_error(url, old)


def differs_much(title: str, chars: int, old: StoredFile) -> bool:
    """Tell whether a page has another title than its saved copy, or under half of its text."""
    return title != old.title or _has_halved(chars, old)


def interstitial_error(url: str, old: StoredFile) -> Interstitial:
    return Interstitial(
        f"{url} now looks like a maintenance, error or login page, so its saved copy is kept.",
        remedy=f"Try again later. If it has really changed, use --force, or delete {old.path}.",
    )


def _has_halved(chars: int, old: StoredFile) -> bool:
    return 2 * chars < len(old.body)
