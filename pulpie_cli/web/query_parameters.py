"""Find the credentials and session ids in a URL's query, and take them out."""

import hashlib
import re
from collections.abc import Callable, Container, Iterable

_CREDENTIAL = re.compile(
    r"(access|auth|bearer|id|oauth|private|refresh|job)[-_]?token|(x[-_])?api[-_]?(key|token)"
    r"|(client[-_]?)?secret|password|passwd|jwt|x-(amz|goog)-[\w-]+|x-vercel-protection-bypass",
    re.IGNORECASE,
)
# With a random value, these are credentials too. But they may also be all that names a page.
_MAYBE_CREDENTIAL = re.compile(r"token|auth|key|sig|signature", re.IGNORECASE)
_SESSION = re.compile(r"phpsessid|jsessionid|aspsessionid\w*|_g[al]", re.IGNORECASE)
# With a short or plain value, these name something else, such as a story or a talk.
_MAYBE_SESSION = re.compile(r"sid|sess(ion)?[-_]?id|oscsid|zenid", re.IGNORECASE)
_RANDOM_VALUE = re.compile(r"(?=\D*\d)(?=.*[a-z])[\w%.+/=~-]{16,}", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#>]*", re.IGNORECASE)
_QUERY = re.compile(r"\A([^?#]*)\?([^#>]*)")
_REDACTED = "redacted-"
_DIGEST_CHARS = 8
_MIN_SECRET_CHARS = 8


def query_parameters(url: str) -> list[tuple[str, str]]:
    """Return the name and value of each parameter, as they are written."""
    query = _QUERY.match(url)
    pairs = (pair.partition("=") for pair in query[2].split("&") if pair) if query else ()
    return [(name, value) for name, _, value in pairs]


def remove_parameters(url: str, names: Container[str]) -> str:
    """Return a URL or a Markdown link destination without the named parameters."""
    return _rewrite_query(url, lambda name, value: None if name in names else value)


def remove_values(url: str, values: Container[str]) -> str:
    """Return a URL or a Markdown link destination without the parameters that have these values."""
    return _rewrite_query(url, lambda _, value: None if value in values else value)


def credential_parameters(url: str) -> dict[str, str]:
    """Return the parameters of a URL that look like credentials."""
    return {
        name: value
        for name, value in query_parameters(url)
        if value.startswith(_REDACTED)
        or (value and _CREDENTIAL.fullmatch(name))
        or _is_likely(_MAYBE_CREDENTIAL, name, value)
    }


def site_tokens(page_url: str, urls: Iterable[str]) -> tuple[str, ...]:
    """Return the tokens that a site has put into its links to itself.

    Those in links to other sites are content, such as the key in an example.
    """
    origin = "/".join(page_url.split("/")[:3]) + "/"
    pairs = (
        pair
        for url in urls
        if "?" in url and url.startswith(origin)
        for pair in query_parameters(url)
    )
    return tuple({value: None for name, value in pairs if _is_likely(_CREDENTIAL, name, value)})


def without_credentials(url: str) -> str:
    """Return a URL without any credential, also one that `redact_credentials` has made a hash."""
    return remove_parameters(url, credential_parameters(url))


def redact_credentials(url: str) -> str:
    """Remove the credentials from a URL. One that may name the page becomes a short hash."""

    def rewrite(name: str, value: str) -> str | None:
        if _CREDENTIAL.fullmatch(name):
            return None
        if _is_likely(_MAYBE_CREDENTIAL, name, value) and not value.startswith(_REDACTED):
            return _REDACTED + hashlib.sha256(value.encode()).hexdigest()[:_DIGEST_CHARS]
        return value

    return _rewrite_query(url, rewrite)


def redact(text: str, secrets: Iterable[str]) -> str:
    """Replace each secret in any text. A short one could be an ordinary word, and is left."""
    for secret in secrets:
        if len(secret) >= _MIN_SECRET_CHARS:
            text = text.replace(secret, "REDACTED")
    return text


def remove_session_ids(url: str) -> str:
    """Return a URL or a Markdown link destination without session and cross-site visitor ids."""
    if "?" not in url and ";" not in url:
        return url

    def keep_unless_session(name: str, value: str) -> str | None:
        is_session = _SESSION.fullmatch(name) or _is_likely(_MAYBE_SESSION, name, value)
        return None if is_session else value

    return _rewrite_query(_SESSION_IN_PATH.sub("", url), keep_unless_session)


def _is_likely(names: re.Pattern[str], name: str, value: str) -> bool:
    return bool(names.fullmatch(name) and _RANDOM_VALUE.fullmatch(value))


def _rewrite_query(url: str, rewrite: Callable[[str, str], str | None]) -> str:
    """Pass each parameter's value through `rewrite`, which returns None to remove it."""
    query = _QUERY.match(url) if "?" in url else None
    if not query:
        return url
    pairs = []
    for pair in query[2].split("&"):
        name, equals, value = pair.partition("=")
        if (new_value := rewrite(name, value)) is not None:
            pairs.append(name + equals + new_value)
    return query[1] + ("?" if pairs else "") + "&".join(pairs) + url[query.end() :]
