"""GET /api and POST /api."""

import json
import re
from dataclasses import fields
from typing import get_args

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatName
from pulpie_cli.server.parameters import CONVERSION_PARAMETERS, override_fetch_options
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, Site, page, redirect


def test_a_response_is_what_get_prints(server, source, pulpie):
    url = source.url("/retries")
    response = server.get("/api", url=url, no_links="1", drop=["h2", "em"])
    printed = pulpie("get", url, "--no-links", "--drop", "h2", "--allow-private").stdout
    assert response.text == printed
    assert "See setup." in printed and "Backoff" not in printed
    assert response.headers["Content-Type"] == "text/markdown; charset=utf-8"
    assert (response.headers["Pulpie-Source"], response.headers["Pulpie-Engine"]) == (
        url,
        "builtin",
    )


def test_every_format_has_its_media_type(server, source):
    kinds = {}
    for name in get_args(FormatName):
        response = server.get("/api", url=source.url("/retries"), format=name)
        assert "Retries wait twice as long." in response.text
        kinds[name] = response.headers["Content-Type"].partition(";")[0]
    assert (kinds["json"], kinds["csv"]) == ("application/json", "text/csv")
    assert server.get(f"/api?frontmatter&url={source.url('/retries')}").text.startswith("---\n")


def test_plain_text_is_not_read_as_markdown_again(server):
    upload = {"data": page("Modules", "<p>Run __main__ first.</p>"), "detail": "minimal"}
    assert "Run __main__ first." in server.post("/api", format="text", **upload).text


def test_a_long_page_is_read_in_pieces(server, source):
    source.pages["/long"] = page(
        "Long", "".join(f"<p>Sentence {n} is here.</p>" for n in range(40))
    )
    text, offset = "", "0"
    while offset:
        response = server.get("/api", url=source.url("/long"), offset=offset, **{"max-chars": 300})
        assert len(response.text) <= 300
        text, offset = text + response.text, response.headers.get("Pulpie-Next-Offset")
    assert re.findall(r"Sentence (\d+)", text) == [str(n) for n in range(40)]


def test_each_failure_has_its_status(server, source, tmp_path):
    secret = tmp_path / "secret.html"
    secret.write_text(page("Secret"))
    with Site() as private:
        source.pages |= {
            "/down": Reply(status=500),
            "/hangs-up": lambda _: None,
            "/blob": Reply(bytes(range(256)), content_type="application/x-unknown"),
            "/inward": redirect(private.url()),
        }
        good = source.url("/retries")
        cases = [
            ({}, 400),
            ({"url": "http://[broken"}, 400),
            ({"url": [good, good]}, 400),
            ({"url": good, "format": "scroll"}, 400),
            ({"url": good, "max_chars": "0"}, 400),
            ({"url": good, "wait": "30001"}, 400),
            ({"url": good, "precision": "1", "recall": "1"}, 400),
            ({"url": str(secret)}, 403),
            ({"url": secret.as_uri()}, 403),
            ({"url": private.url()}, 403),
            ({"url": source.url("/inward")}, 403),
            ({"url": source.url("/blob")}, 422),
            ({"url": source.url("/missing")}, 502),
            ({"url": source.url("/down")}, 502),
            ({"url": source.url("/hangs-up")}, 502),
        ]
        for query, status in cases:
            response = server.get("/api", **query)
            assert (response.status_code, list(response.json())) == (status, ["error"]), query
        assert not private.requests


def test_no_request_loosens_the_guard_or_names_a_file_model_or_endpoint(server, source):
    forbidden = {field.name for group in (FetchOptions, ExtractOptions) for field in fields(group)}
    forbidden -= set(CONVERSION_PARAMETERS)
    assert forbidden >= {"allow_private", "allow_host", "only_host", "proxy", "insecure", "header"}
    assert forbidden >= {"cookie_file", "browser", "model", "caption_url", "max_html_mb"}
    for name in forbidden:
        response = server.get("/api", url=source.url("/retries"), **{name: "1"})
        assert response.status_code == 400 and name in response.json()["error"]
    assert not source.requests


def test_a_request_may_lower_the_operators_limits_but_not_raise_them(start, source):
    limits = FetchOptions(timeout=5, retries=1, no_cache=True, no_render=True)
    requested = {"timeout": 99, "retries": 9, "no_cache": False, "no_render": False}
    assert override_fetch_options(limits, requested) == limits
    assert override_fetch_options(limits, {"timeout": 2}).timeout == 2
    response = start(fetch={"no_render": True}).get("/api", url=source.url("/retries"), render="1")
    assert response.status_code == 400


def test_an_upload_is_a_body_or_a_form(server):
    html, table = page("Café", '<p>Read <a href="faq">this</a>.</p>'), b"fruit,price\npear,2\n"
    curl_headers = {"Content-Type": "application/x-www-form-urlencoded"}
    latin = {"Content-Type": "text/html; charset=latin-1"}
    cases = [
        ({"data": html.encode(), "headers": curl_headers}, "# Café"),
        ({"data": html.encode("latin-1"), "headers": latin}, "# Café"),
        ({"data": html.encode(), "url": "https://example.com/a/"}, "(https://example.com/a/faq)"),
        ({"data": table, "name": "stock.csv"}, "| pear | 2 |"),
        ({"files": {"file": ("C:\\docs\\stock.csv", table)}}, "| pear | 2 |"),
        ({"files": {"file": ("a.html", html)}, "data": {"format": "json"}}, '"title": "Café"'),
        ({"data": b"url=a\nname=b\n", "headers": curl_headers}, "name=b"),
    ]
    for sent, expected in cases:
        assert expected in server.post("/api", **sent).text, sent


def test_a_plain_form_sets_parameters(server, source):
    form = {"url": source.url("/retries"), "no-links": ""}
    assert "See setup." in server.post("/api", data=form).text
    assert server.post("/api/library", data=form).json()["title"] == "Retries"
    assert server.post("/api", data=form | {"allow_private": "1"}).status_code == 400


def test_an_unescaped_ampersand_in_the_url_gets_a_hint(server, source):
    assert "%26" in server.get(f"/api?url={source.url('/list?a=1&b=2')}").json()["error"]


def test_a_large_upload_goes_to_no_temporary_file(server, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert server.post("/api", files={"file": ("a.txt", b"word\n" * 300_000)}).ok


def test_a_bad_upload_gets_a_specific_error(server):
    assert server.post("/api").status_code == 400
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert server.post("/api", data=b"not a form", headers=form).status_code == 400
    unknown = server.post("/api", files={"file": ("blob.bin", bytes(range(256)))})
    assert unknown.status_code == 415 and "blob.bin" in unknown.json()["error"]
    assert server.post("/api", data=b"%PDF-1.7 and no more").status_code == 422


def test_the_openapi_document_has_every_operation_and_its_responses_fit_it(server, source):
    from jsonschema import validate

    document = server.get("/openapi.json").json()
    for reference in re.findall(r'"\$ref": "#/components/(\w+)/(\w+)"', json.dumps(document)):
        assert reference[1] in document["components"][reference[0]]
    offered = {item["name"] for item in document["paths"]["/api"]["get"]["parameters"]}
    assert offered >= {"url", "format", "max_chars", *CONVERSION_PARAMETERS}
    url = source.url("/retries")
    for method, path, query in [
        ("post", "/api/library", {"url": url}),
        ("get", "/api/library", {}),
        ("get", "/api/search", {"q": "backoff"}),
        ("post", "/api/shares", {"url": url}),
        ("get", "/api/status", {}),
    ]:
        response = server.call(method, path, **query)
        declared = document["paths"][path][method]["responses"][str(response.status_code)]
        validate(response.json(), document | declared["content"]["application/json"]["schema"])
