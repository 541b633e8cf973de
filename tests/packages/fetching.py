"""Fetch a release as a command does."""

import pytest

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.releases import fetch_release, parse_package
from pulpie_cli.web.options import FetchOptions


def fetch(wanted, project=None, **options):
    """Return the release for a Dependency, or for text such as `pypi:flask@3`."""
    if isinstance(wanted, str):
        ecosystem, name, specifier = parse_package(wanted)
        wanted = Dependency(ecosystem, name, specifier=specifier)
    with Runtime(FetchOptions(**{"retries": 0, **options}), ExtractOptions()) as runtime:
        return fetch_release(wanted, project, runtime)


def failure(wanted, project=None, **options):
    """Return the message with which fetching fails. It may not hold an index's address."""
    with pytest.raises(PulpieError) as raised:
        fetch(wanted, project, **options)
    assert "127.0.0.1" not in str(raised.value)
    return str(raised.value)
