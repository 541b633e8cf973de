import pytest

from pulpie_cli import get_many, sync
from pulpie_cli.core.errors import BadInput
from pulpie_cli.web.credentials import Credentials
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import parse_url
from tests.loopback import Reply, page, redirect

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


@pytest.fixture
def two_urls(site, other_site):
    site.pages["/"] = other_site.pages["/"] = page("Queues")
    return [site.url(), other_site.url()]


@pytest.mark.parametrize("secret", [("-H", "X-Key: k3y"), ("--cookie", "id=k3y")])
@pytest.mark.parametrize("how", ["get", "list", "pipe", "sync"])
def test_a_secret_for_several_sites_is_refused(how, secret, two_urls, site, pulpie, tmp_path):
    (tmp_path / "urls.txt").write_text("\n".join(two_urls))
    write_project(tmp_path, two_urls)
    arguments = {"get": ["get", *two_urls], "list": ["save", "-i", "urls.txt"], "sync": ["sync"]}
    result = pulpie(*arguments.get(how, ["get", "-i", "-"]), *secret, stdin="\n".join(two_urls))
    assert (result.returncode, result.stdout, site.requests) == (2, "", [])
    assert f"--auth-host 127.0.0.1:{site.port}" in " ".join(result.stderr.split())
    assert "k3y" not in result.stderr


def write_project(folder, urls):
    sources = (
        f"- {{name: s{n}, url: '{url}', directory: s{n}, headers: {{X-Own: s{n}}}}}"
        for n, url in enumerate(urls)
    )
    (folder / "pulpie.yaml").write_text("\n".join(["sources:", *sources]))
    return folder / "pulpie.yaml"


def headers_seen(site, *names):
    return {tuple(request.headers[name] for name in names) for request in site.requests}


def test_auth_host_says_where_secrets_go(two_urls, site, other_site):
    headers = ("X-Key: k3y", "Accept-Language: de")
    fetch = FetchOptions(header=headers, cookie="id=1", auth_host=f"127.0.0.1:{site.port}")
    list(get_many(iter(two_urls), fetch=fetch))
    names = "X-Key", "Cookie", "Accept-Language"
    assert headers_seen(site, *names) == {("k3y", "id=1", "de")}
    assert headers_seen(other_site, *names) == {(None, None, "de")}


def test_auth_host_leaves_a_source_its_own_headers(two_urls, site, other_site, tmp_path):
    fetch = FetchOptions(header="X-Key: k3y", auth_host=f"127.0.0.1:{site.port}")
    list(sync(file=write_project(tmp_path, two_urls), fetch=fetch))
    assert headers_seen(site, "X-Key", "X-Own") == {("k3y", "s0")}
    assert headers_seen(other_site, "X-Key", "X-Own") == {(None, "s1")}


def test_one_site_or_a_header_that_is_no_secret_needs_no_auth_host(two_urls, site):
    one_site = get_many(iter([site.url()] * 2), fetch=FetchOptions(header="X-Key: k3y"))
    no_secret = get_many(two_urls, fetch=FetchOptions(header="Accept-Language: de"))
    assert [result.title for result in (*one_site, *no_secret)] == ["Queues"] * 4


@pytest.mark.parametrize(
    ("given", "url", "cookies"),
    [
        ("https://a.io/", "https://www.a.io/", "id=1"),
        ("http://a.io/", "https://www.a.io/", "id=1"),
        ("https://www.a.io/", "https://a.io/", "id=1"),
        ("https://a.io/", "http://www.a.io/", None),
        ("https://a.io/", "https://mail.a.io/", None),
    ],
)
def test_a_cookie_file_also_serves_the_site_with_or_without_www(given, url, cookies, tmp_path):
    (tmp_path / "cookies.txt").write_text(".a.io\tTRUE\t/\tFALSE\t0\tid\t1\n")
    headers = headers_for(url, given=given, cookie_file=tmp_path / "cookies.txt", **SECRETS)
    assert headers == ({"Cookie": cookies} if cookies else {})
