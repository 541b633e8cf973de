import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.web.credentials import Credentials
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import parse_url
from tests.loopback import Reply, redirect

SECRETS = {"header": ("x-api-key: k3y-välue",), "cookie": ("session=c00kie; theme=dark",)}


def headers_for(url, *, given, **options):
    target = parse_url(url)
    return Credentials(FetchOptions(**options), [given]).headers_for(target, target)


def test_credentials_stop_at_the_origin_they_were_given_for(site, other_site, fetch):
    site.pages = {"/": redirect("/same"), "/same": redirect(other_site.url())}
    other_site.pages["/"] = "elsewhere"
    fetch(site.url().replace("//", "//me:p%40ss@"), **SECRETS)
    for request in site.requests:
        assert request.headers["X-Api-Key"].encode("latin-1").decode() == "k3y-välue"
        assert request.headers["Cookie"] == "session=c00kie; theme=dark"
        assert request.headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert len(site.requests) == 2
    assert not {"X-Api-Key", "Cookie", "Authorization"} & set(other_site.requests[0].headers)


@pytest.mark.parametrize(
    ("given", "url", "is_sent"),
    [
        ("http://a.io/docs/", "https://a.io/", True),
        ("https://a.io/", "http://a.io/", False),
        ("https://a.io/", "https://www.a.io/", False),
        ("https://a.io/", "https://a.io:8443/", False),
    ],
)
def test_only_an_upgrade_to_https_counts_as_the_same_origin(given, url, is_sent):
    assert bool(headers_for(url, given=given, **SECRETS)) == is_sent


def test_the_password_of_a_named_url_serves_its_whole_origin(site):
    site.pages["/deep"] = "page"
    with Fetcher(FetchOptions(), trusted_urls=[site.url().replace("//", "//me:pw@")]) as fetcher:
        fetcher.fetch(site.url("/deep"))
    assert site.requests[0].headers["Authorization"] == "Basic bWU6cHc="


def test_no_credential_is_in_the_resource_or_on_disk(site, fetch, home):
    with_password = site.url().replace("//", "//me:passw0rd@")
    site.pages = {
        "/": redirect(f"{with_password}page", 301),
        "/page": Reply("members only", headers={"Set-Cookie": "issued=t0ken", "ETag": '"1"'}),
    }
    resource = fetch(with_password, **SECRETS)
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"members only" in kept
    for secret in ("passw0rd", "bWU6cGFzc3cwcmQ", "k3y-v", "c00kie", "t0ken"):
        assert secret not in repr(resource)
        assert secret.encode() not in kept


@pytest.mark.parametrize(
    "options",
    [
        {"header": ("Bearer secret",)},
        {"header": ("A: secret\r\nB: c",)},
        {"header": ("X-secret:",)},
        {"header": ("Authorization: Bearer ",)},
        {"cookie": ("secret",)},
        {"cookie": ("a=secret\nB: c",)},
    ],
)
def test_a_malformed_credential_is_refused_without_being_quoted(options):
    with pytest.raises(BadInput) as raised:
        Fetcher(FetchOptions(**options))
    assert "secret" not in str(raised.value)


def test_an_auth_scheme_alone_is_a_valid_value_of_another_header():
    url = "https://a.io/"
    assert headers_for(url, given=url, header=("X-Plan: basic",)) == {"X-Plan": "basic"}
