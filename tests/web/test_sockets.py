"""Which address of a host is connected to, and whose certificates are trusted."""

import socket
from contextlib import ExitStack

import pytest

from pulpie_cli.core.errors import FetchFailed, FetchTimeout
from pulpie_cli.web.transport import certificates


@pytest.fixture
def dead_addresses(site):
    """Loopback addresses that never answer on the site's port, as their backlog is full."""
    addresses = ["127.0.0.2", "127.0.0.3"]
    with ExitStack() as stack:
        for address in addresses:
            stack.enter_context(socket.create_server((address, site.port), backlog=0))
            filler = stack.enter_context(socket.socket())
            filler.connect((address, site.port))
        yield addresses


def test_the_next_address_is_tried_while_dead_ones_are_awaited(site, fetch, dns, dead_addresses):
    site.pages["/"], dns["a.io"] = "page", [*dead_addresses, "127.0.0.1"]
    assert fetch(f"http://a.io:{site.port}/", timeout=1e9).body == b"page"


def test_a_host_with_only_dead_addresses_times_out(site, fetch, dns, dead_addresses):
    dns["a.io"] = dead_addresses
    with pytest.raises(FetchTimeout):
        fetch(f"http://a.io:{site.port}/", timeout=0.4)


@pytest.fixture
def no_bundle_variables(monkeypatch):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.usefixtures("no_bundle_variables")
def test_the_systems_store_is_trusted(secure_site, fetch, ca_cert, monkeypatch):
    monkeypatch.setattr(certificates, "_HAS_KEYCHAIN", False)
    monkeypatch.setattr(certificates, "_SYSTEM_BUNDLES", (ca_cert.with_name("absent"), ca_cert))
    assert fetch(secure_site.url()).body == b"secure"


@pytest.mark.usefixtures("no_bundle_variables")
@pytest.mark.parametrize("has_keychain", [False, True])
def test_certificates_are_verified_with_no_bundle_file(
    has_keychain, secure_site, fetch, ca_cert, dns, monkeypatch
):
    monkeypatch.setattr(certificates, "_SYSTEM_BUNDLES", ())
    monkeypatch.setattr(certificates, "_HAS_KEYCHAIN", has_keychain)
    dns["other.example"] = ["127.0.0.1"]
    with pytest.raises(FetchFailed, match="not trusted"):
        fetch(secure_site.url())
    with pytest.raises(FetchFailed, match="not trusted"):
        fetch(f"https://other.example:{secure_site.port}/", ca_cert=ca_cert)
    assert fetch(secure_site.url(), ca_cert=ca_cert).body == b"secure"
