"""Rules are tested as pure functions; requests go only to the tests' own loopback sites."""

import pytest

from pulpie_cli.core.errors import BadInput, Refused
from pulpie_cli.web.guard import AddressGuard, classify_address
from pulpie_cli.web.options import FetchOptions
from tests.loopback import redirect

KINDS = {
    None: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
    "loopback": "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
    "private": "10.0.0.1 172.31.255.255 192.168.1.1 fd12::1 fec0::1 ::ffff:a00:1",
    "link-local": "169.254.1.1 fe80::1 fe80::1%eth0",
    "carrier-grade NAT": "100.64.0.1 100.127.255.255",
    "multicast": "224.0.0.1 239.255.255.250 ff02::1",
    "cloud metadata": "169.254.169.254 168.63.129.16 fd00:ec2::254 ::ffff:169.254.169.254",
    "reserved": (
        "0.0.0.0 0.1.2.3 192.0.0.192 192.0.2.1 198.18.0.1 240.0.0.1 255.255.255.255"
        " :: ::127.0.0.1 ::ffff:0:7f00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 5f00::1"
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_addresses_are_classified(kind):
    addresses = KINDS[kind].split()
    assert {each: classify_address(each) for each in addresses} == dict.fromkeys(addresses, kind)


@pytest.mark.parametrize(
    ("pattern", "host", "port", "matches"),
    [
        ("Docs.Example.com", "docs.example.com.", 443, True),
        ("example.com", "docs.example.com", 443, False),
        ("*.example.com", "docs.example.com", 443, True),
        ("*.example.com", "badexample.com", 443, False),
        ("example.com:8000", "example.com", 8000, True),
        ("example.com:8000", "example.com", 22, False),
        ("https://example.com/docs/", "example.com", 443, True),
        ("2606:4700:0::1", "2606:4700::1", 80, True),
    ],
)
def test_only_host_admits_what_its_pattern_names(pattern, host, port, matches):
    guard = AddressGuard(FetchOptions(only_host=(pattern,)))
    if matches:
        guard.check_host(host, port)
    else:
        with pytest.raises(Refused, match="--only-host"):
            guard.check_host(host, port)


@pytest.mark.parametrize("address", ["8.8.4.4", "::ffff:8.8.4.4"])
def test_a_blocked_network_outranks_every_permission(address):
    options = FetchOptions(block_network=("8.8.0.0/16",), allow_private=True, allow_host=("a.io",))
    with pytest.raises(Refused, match=r"blocked network 8\.8\.0\.0/16"):
        AddressGuard(options).check_address("a.io", 80, address)


@pytest.mark.parametrize("name", ["localhost", "app.localhost.", "intranet", "db.corp.internal"])
def test_a_local_name_is_not_handed_to_a_proxy(name):
    with pytest.raises(Refused, match="private name"):
        AddressGuard(FetchOptions()).check_proxied_name(name, 80)


@pytest.mark.parametrize("option", ["allow_host", "only_host", "block_network"])
def test_a_malformed_rule_is_named(option):
    with pytest.raises(BadInput, match=option.replace("_", "-")):
        AddressGuard(FetchOptions(**{option: ("not valid",)}))


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:7f00:1]", "a.io"])
def test_loopback_is_refused_in_any_spelling(host, other_site, fetch, dns):
    dns["a.io"] = ["127.0.0.1"]
    with pytest.raises(Refused, match=r"loopback address.*--allow-private"):
        fetch(f"http://{host}:{other_site.port}/")
    assert other_site.requests == []


def test_https_is_checked_where_the_socket_connects(secure_site, ca_cert, fetch, dns):
    dns["docs.example.com"] = ["127.0.0.1"]
    url = f"https://docs.example.com:{secure_site.port}/"
    with pytest.raises(Refused, match=r"docs\.example\.com is at 127\.0\.0\.1"):
        fetch(url, allow_private=False, ca_cert=ca_cert)
    allowed = fetch(url, allow_private=False, ca_cert=ca_cert, allow_host=("docs.example.com",))
    assert allowed.body == b"secure"


def test_a_name_is_looked_up_once_so_that_its_answer_cannot_change(site, fetch, dns):
    answers = iter([["127.0.0.1"]])
    dns["a.io"] = lambda: next(answers)
    site.pages["/"] = "here"
    assert fetch(f"http://a.io:{site.port}/").body == b"here"


@pytest.mark.parametrize("by_meta", [False, True])
def test_each_redirect_is_checked(by_meta, site, other_site, fetch, dns):
    dns["a.io"] = ["127.0.0.1"]
    inner = f"http://a.io:{other_site.port}/"
    meta = f'<meta http-equiv="refresh" content="0; url={inner}">'
    site.pages["/"] = meta if by_meta else redirect(inner)
    with pytest.raises(Refused, match=f"redirects to {inner}, but a.io is at"):
        fetch(site.url(), allow_private=False, allow_host=("127.0.0.1",))
    assert other_site.requests == []


def test_a_redirect_cannot_open_a_file(site, fetch, tmp_path):
    site.pages["/"] = redirect(tmp_path.as_uri())
    with pytest.raises(Refused, match="not an http or https URL"):
        fetch(site.url())


def test_the_cache_does_not_serve_what_the_guard_would_refuse(site, fetch, dns):
    dns["a.io"] = ["127.0.0.1"]
    site.pages["/"] = "private"
    url = f"http://a.io:{site.port}/"
    fetch(url)
    with pytest.raises(Refused):
        fetch(url, allow_private=False, cache_ttl=1000)
