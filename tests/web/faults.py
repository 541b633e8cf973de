"""Pages for a loopback site that break the rules of HTTP, or stall."""

import time

OK = b"HTTP/1.1 200 OK\r\n"
GZIP = {"Content-Encoding": "gzip"}


def raw_response(data):
    """Return a page that sends exactly `data`, and then closes the connection."""

    def serve(handler):
        handler.wfile.write(data)

    return serve


def endless_response(start):
    """Return a page that sends `start`, and then one byte at a time for ever."""

    def serve(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(b"a")
            time.sleep(0.02)

    return serve


def close_on_reuse(pause=0):
    """Return a page that drops a connection at its second request, as if keep-alive had expired."""

    def serve(handler):
        is_reused, handler.has_answered = hasattr(handler, "has_answered"), True
        handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        time.sleep(pause * (len(handler.server.site.requests) > 1))
        return None if is_reused else "whole"

    return serve
