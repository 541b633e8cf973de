"""Every failure that pulpie reports. Each front end catches PulpieError once."""

import importlib.util
from typing import Any

from pulpie_cli.text.strings import one_line, strip_passwords

_MAX_DETAIL_CHARS = 200


class PulpieError(Exception):
    """A failure the user can act on. Its text is one line: the cause, then the remedy."""

    cause: str
    remedy: str

    def __init__(self, cause: str, *, remedy: str) -> None:
        cause, remedy = strip_passwords(cause), strip_passwords(remedy)
        super().__init__(one_line(f"{cause} {remedy}"))
        self.cause = cause
        self.remedy = remedy

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross from worker processes, and keyword arguments defeat the default pickling.
        return BaseException.__new__, (type(self), *self.args), self.__dict__


class BadInput(PulpieError):
    """An argument, a setting or a user's file is not valid."""


class MissingExtra(PulpieError):
    """The feature needs packages that are not installed."""


class Cancelled(PulpieError):
    """The caller cancelled the work, or its time ran out."""

    def __init__(self) -> None:
        super().__init__("The call was cancelled.", remedy="Call again to finish the work.")


class TooLarge(PulpieError):
    """The input is past a limit."""


class Refused(PulpieError):
    """The address guard does not allow the request."""


class FetchFailed(PulpieError):
    """The site gave no usable answer."""


class FetchTimeout(FetchFailed):
    """The site was too slow; a later attempt may work."""


class ConnectionFailed(FetchFailed):
    """The connection could not be made, or broke; a later attempt may work."""


class TooManyRedirects(FetchFailed):
    """The redirects did not end."""


class HttpError(FetchFailed):
    """The site answered with an error status."""

    status: int

    def __init__(self, cause: str, *, remedy: str, status: int) -> None:
        super().__init__(cause, remedy=remedy)
        self.status = status


class Interstitial(FetchFailed):
    """The site answered with a login, challenge, error or maintenance page in place of the page."""


class SoftNotFound(Interstitial):
    """The site answered 200, with a page that says that there is no such page."""


class UnsupportedType(PulpieError):
    """No reader takes this kind of content."""


class Unreadable(PulpieError):
    """A file is damaged or encrypted."""


class EmptyPage(PulpieError):
    """The page has no content. A crawl can still follow its links."""

    def __init__(
        self,
        cause: str,
        *,
        remedy: str,
        links: tuple[str, ...] = (),
        needs_javascript: bool = False,
    ) -> None:
        super().__init__(cause, remedy=remedy)
        self.links = links
        self.needs_javascript = needs_javascript


class ModelUnavailable(PulpieError):
    """A model's weights cannot be loaded."""


class LibraryError(PulpieError):
    """A saved file or its folder cannot be read or changed."""


class Protected(LibraryError):
    """pulpie may not change a file, because someone else wrote or edited it."""


class Edited(Protected):
    """A saved page was edited: it no longer matches its hash."""


def internal_error(error: Exception, subject: str) -> PulpieError:
    """Wrap an unexpected exception, so that it can be reported like any other failure."""
    if isinstance(error, MemoryError):
        return TooLarge(f"Memory ran out on {subject}.", remedy="Free some, or lower --jobs.")
    detail = str(error)[:_MAX_DETAIL_CHARS]
    return PulpieError(
        f"pulpie failed on {subject} with {type(error).__name__}: {detail}.",
        remedy="That is a bug; please report it.",
    )


def require_extra(extra: str, module: str, feature: str) -> None:
    """Raise MissingExtra unless `module`, which comes with `extra`, is installed."""
    if importlib.util.find_spec(module) is None:
        raise MissingExtra(
            f"{feature} needs the {extra} extra.",
            remedy=f'In a clone of pulpie, run: pip install ".[{extra}]"',
        )
