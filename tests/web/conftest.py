import socket
import ssl

import pytest
import trustme

from pulpie_cli.web import client
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Site


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Replace DNS with a dict from a name to its addresses, or to a function that returns them."""
    known, real = {}, socket.getaddrinfo

    def getaddrinfo(host, port, *arguments, **keywords):
        addresses = [host] if host.startswith("127.0.0.") else known.get(host)
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = addresses() if callable(addresses) else addresses
        return [row for each in addresses for row in real(each, port, *arguments, **keywords)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
def fetch():
    """Fetch one URL that the user named, as one run of pulpie would."""

    def run(url, **options):
        with Fetcher(FetchOptions(**options), trusted_urls=[url]) as fetcher:
            return fetcher.fetch(url)

    return run


@pytest.fixture
def other_site():
    with Site() as served:
        yield served


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_cert(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def secure_site(authority, site):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "docs.example.com").configure_cert(context)
    with Site(tls=context) as served:
        served.pages["/"] = "secure"
        yield served
