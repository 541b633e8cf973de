"""Pages that scripts fill in."""

import base64
import hashlib

SCRIPT = "text/javascript"
_WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


def app(module, src=None):
    """Return an empty single-page app whose `module` may call `show(html)`."""
    library = f'<script src="{src}"></script>' if src else ""
    return (
        f'<!doctype html><title>App</title><div id="root"></div>{library}<script type="module">'
        f"const show = (html) => (root.innerHTML = html); {module}</script>"
    )


def greeting_socket(request):
    """Accept a WebSocket, and send "hello"."""
    key = request.headers["Sec-WebSocket-Key"] + _WEBSOCKET_GUID
    request.send_response(101)
    request.send_header("Upgrade", "websocket")
    request.send_header("Connection", "Upgrade")
    request.send_header(
        "Sec-WebSocket-Accept", base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
    )
    request.end_headers()
    request.wfile.write(b"\x81\x05hello")
