"""The secret by which a backend knows its owner: whoever can read the file that holds it."""

import os
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.files import translate_os_errors

# Apart from Authorization, so that a PULPIE_TOKEN meant for another server does no harm.
OWNER_HEADER = "Pulpie-Owner"


def write_secret(port: int, secret: str) -> None:
    """Store the secret of the server that now has `port`, where only this user can read it."""
    path = _secret_file(port)
    with translate_os_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # An existing file would keep its permissions.
        with open(path, "x", encoding="ascii", opener=_open_private) as file:
            file.write(secret)


def read_secret(port: int) -> str:
    """Return the secret of this user's latest backend on `port`, or an empty string."""
    try:
        secret = _secret_file(port).read_text("ascii")
    except (OSError, ValueError):
        return ""
    return secret.strip() if secret.isprintable() else ""


def _secret_file(port: int) -> Path:
    # Not in the cache, which may be deleted while the backend runs.
    return settings.data_dir() / f"backend-{port}.secret"


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
