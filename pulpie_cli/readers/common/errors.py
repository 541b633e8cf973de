"""Build the errors that the readers of files have in common."""

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import EmptyPage, Unreadable
from pulpie_cli.readers.common.naming import name_of


def damaged_error(resource: Resource, problem: str) -> Unreadable:
    return Unreadable(
        f"{name_of(resource)} is damaged: {problem}.", remedy="Download or export it again."
    )


def encrypted_error(resource: Resource) -> Unreadable:
    return Unreadable(
        f"{name_of(resource)} is encrypted.", remedy="Save a copy with no password, and give that."
    )


def empty_file_error(resource: Resource) -> EmptyPage:
    return EmptyPage(f"{name_of(resource)} is empty.", remedy="Check that it is what you meant.")
