"""A web site on loopback whose pages a test sets."""

import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: Message


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def page(title, body="", links=()):
    """Return a docs page with `links` in its navigation, and `body` after its introduction."""
    navigation = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title} | Example Docs</title></head><body>'
        f"<nav><ul>{navigation}</ul></nav><main><h1>{title}</h1>"
        f"<p>This page explains {title} in enough words to be worth reading and keeping.</p>"
        f"{body}</main><footer>All rights reserved.</footer></body></html>"
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.requests.append(Request(self.path, self.headers))
        reply = site.pages.get(self.path, site.missing)
        if callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
        else:
            self.send(reply if isinstance(reply, Reply) else Reply(reply))

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        """Serve a page as for GET. A page that is a function can read the body from `rfile`."""
        self.do_GET()

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body)} | reply.headers
        for name, value in headers.items():
            if value != "":
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Ignore errors, since many tests disconnect on purpose."""


class Site:
    """An HTTP server on a free loopback port, which records its requests.

    `pages` maps a path to HTML, a Reply, or a function of the request handler. A function returns
    HTML or a Reply, or None when it has written the response itself.
    """

    def __init__(self, tls=None):
        self.pages = {}
        self.missing = Reply("Not found", status=404)
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        """The path of each request so far."""
        return [request.path for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
