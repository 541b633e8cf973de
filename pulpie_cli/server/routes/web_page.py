"""Serve the static files of the web page, and its previews of Markdown."""

from html import escape
from pathlib import Path
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from pulpie_cli.server.operations import Operation, ParsedRequest
from pulpie_cli.server.preview import render_preview
from pulpie_cli.text.decoding import decode

_STATIC_DIR = Path(__file__).parents[1] / "static"
# Not from mimetypes, which on Windows asks a registry that often has .js wrong.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
_INERT_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_APP_POLICY = f"{_INERT_POLICY}; script-src 'self'; connect-src 'self'; manifest-src 'self'"

_INERT_PAGE = Template("""\
<!doctype html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$title</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/base.css">
<link rel="stylesheet" href="/prose.css">
<main class="shared">
<p class="quiet">$about</p>
<article class="prose" dir="auto">$content</article>
</main>
</html>
""")


def static_routes() -> list[Route]:
    """Return a route for each static file, with index.html at the root."""
    files = (file for file in _STATIC_DIR.iterdir() if file.suffix in _MEDIA_TYPES)
    return [_static_route("/" + file.name.removesuffix("index.html"), file) for file in files]


def _static_route(path: str, file: Path) -> Route:
    def respond(_: Request) -> Response:
        headers = {"Content-Security-Policy": _APP_POLICY, "Cache-Control": "no-cache"}
        return Response(file.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[file.suffix])

    return Route(path, respond)


def inert_page(title: str, about_html: str, html: str, status: int = 200) -> Response:
    """Return a whole HTML page around `html`, under a policy that allows no scripts."""
    document = _INERT_PAGE.substitute(title=escape(title), about=about_html, content=html)
    return HTMLResponse(document, status, {"Content-Security-Policy": _INERT_POLICY})


def preview_markdown(request: ParsedRequest) -> Response:
    """Render Markdown as a fragment of HTML that runs nothing and loads nothing."""
    body = request.upload.body if request.upload else b""
    return HTMLResponse(render_preview(decode(body, "text/markdown; charset=utf-8")))


OPERATIONS = (
    Operation("POST", "/api/preview", preview_markdown, ["text/html"], accepts_upload=True),
)
