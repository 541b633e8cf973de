"""Pages that differ enough not to be near duplicates, and WARC files of them."""

import io
import random

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.loopback import page

WORDS = "queue shelf river stone cache light table garden window paper signal harbour".split()  # noqa: SIM905


def article(number, words=150):
    text = " ".join(random.Random(number).choices(WORDS, k=words))
    return page(f"Page {number}", f"<p>{text}.</p>")


def response(url, body, status="200 OK", **headers):
    headers = {"Content-Type": "text/html"} | {k.replace("_", "-"): v for k, v in headers.items()}
    return url, body.encode() if isinstance(body, str) else body, status, headers


def warc(responses, gzip=True):
    """Return a WARC file of `responses`, with warcinfo and request records as well."""
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("test.warc", {"software": "test"}))
    for url, body, status, headers in responses:
        request = StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True)
        writer.write_record(writer.create_warc_record(url, "request", http_headers=request))
        head = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(
                url, "response", io.BytesIO(body), len(body), http_headers=head
            )
        )
    return file.getvalue()


def warc_of(numbers, **options):
    return warc([response(f"https://example.com/{n}", article(n)) for n in numbers], **options)
