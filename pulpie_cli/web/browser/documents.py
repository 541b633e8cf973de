"""A page or a frame, as Chromium is given it."""

from pulpie_cli.text.decoding import decode
from pulpie_cli.web.limits import is_html
from pulpie_cli.web.reply import Relayed


def as_document(response: Relayed) -> Relayed:
    """Rewrite an HTML response's headers so that Chromium shows it, and decodes it as we would.

    Chromium follows the same rules as `decode`, except that it never assumes UTF-8. The body is
    not converted, because a page's scripts are read in the page's encoding.
    """
    content_type = response.header("Content-Type") or "text/html"
    if not is_html(content_type):
        return response
    # The appended character shows whether UTF-8 was chosen, even if the page is all ASCII.
    if decode(response.body + " é".encode(), content_type).endswith(" é"):
        content_type = f"{content_type.partition(';')[0]}; charset=utf-8"
    replaced = ("content-type", "content-disposition")
    others = (pair for pair in response.headers if pair[0].lower() not in replaced)
    return response._replace(headers=(("Content-Type", content_type), *others))
