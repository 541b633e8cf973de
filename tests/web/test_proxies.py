"""The proxy is a loopback site, and tunnels to nothing but another of the tests' sites."""

import select
import socket

import pytest

from pulpie_cli.core.errors import BadInput, ConnectionFailed, FetchFailed, Refused
from pulpie_cli.web.transport.sockets import SocketFactory
from tests import loopback

PAGE = "http://docs.example.com/page"


@pytest.fixture
def proxy(other_site):
    other_site.pages[PAGE] = "through the proxy"
    return other_site


def test_the_environments_proxy_is_used_though_it_is_on_loopback(proxy, fetch, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.origin.replace("//", "//me:pw@"))
    assert fetch(PAGE).body == b"through the proxy"
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize("listed", ["127.0.0.1", "example.com, 127.0.0.0/8", "*"])
def test_no_proxy_goes_direct(listed, proxy, site, fetch, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", listed)
    site.pages["/"] = "direct"
    assert fetch(site.url()).body == b"direct"
    assert proxy.requests == []


def test_a_proxy_that_speaks_https_has_its_certificate_checked(secure_site, fetch, ca_cert):
    secure_site.pages[PAGE] = "through the proxy"
    assert fetch(PAGE, proxy=secure_site.origin, ca_cert=ca_cert).body == b"through the proxy"
    for url in (PAGE, "https://docs.example.com/"):
        with pytest.raises(FetchFailed, match=f"the proxy {secure_site.origin} is not trusted"):
            fetch(url, proxy=secure_site.origin)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "rebound.example"])
def test_the_target_is_still_checked(host, proxy, fetch, dns):
    dns["rebound.example"] = ["127.0.0.1"]
    with pytest.raises(Refused):
        fetch(f"http://{host}:{proxy.port}/", proxy=proxy.origin)
    assert proxy.requests == []


def test_https_is_tunnelled(proxy, secure_site, fetch, ca_cert, monkeypatch):
    def tunnel(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", secure_site.port)) as far:
            other_end = {far: handler.connection, handler.connection: far}
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)

    monkeypatch.setattr(loopback._Handler, "do_CONNECT", tunnel, raising=False)
    resource = fetch("https://docs.example.com/", proxy=proxy.origin, ca_cert=ca_cert)
    assert resource.body == b"secure"
    with pytest.raises(FetchFailed, match=r"of https://docs\.example\.com is not trusted"):
        fetch("https://docs.example.com/", proxy=proxy.origin)


def test_a_proxy_may_be_named_by_an_ipv6_address(proxy, fetch, monkeypatch):
    asked, connect = [], SocketFactory._start_connecting

    def connect_by_ipv4(sockets, address, port):  # Not every machine has an IPv6 loopback.
        asked.append(address)
        return connect(sockets, "127.0.0.1", port)

    monkeypatch.setattr(SocketFactory, "_start_connecting", connect_by_ipv4)
    with pytest.raises(ConnectionFailed, match="Tunnel connection failed: 501"):
        fetch("https://docs.example.com/", proxy=f"http://[::1]:{proxy.port}")
    assert set(asked) == {"::1"}


def test_a_proxy_that_wants_a_login_says_where_to_put_it(proxy, fetch):
    proxy.pages[PAGE] = loopback.Reply("Who is it?", status=407)
    with pytest.raises(FetchFailed, match="USER:PASSWORD@"):
        fetch(PAGE, proxy=proxy.origin)


def test_a_proxy_that_fails_is_named_without_its_password(proxy, fetch):
    with pytest.raises(ConnectionFailed, match=f"The proxy {proxy.origin} did not forward"):
        fetch("https://docs.example.com/", proxy=proxy.origin.replace("//", "//me:secret@"))


def test_a_socks_proxy_is_declined(proxy, fetch):
    with pytest.raises(BadInput, match=r"proxy socks5://127\.0\.0\.1:\d+ is not an http"):
        fetch(PAGE, proxy=f"socks5://me:secret@127.0.0.1:{proxy.port}")
