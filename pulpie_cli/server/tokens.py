"""Access tokens. Each has a name, and only its hash is stored."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.server_database import transaction
from pulpie_cli.text.strings import timestamp

_TOKEN_NAME = re.compile(r"[\w.@-]{1,64}")
# Too many to guess, so a fast unsalted hash is enough.
_SECRET_BYTES = 32


@dataclass(frozen=True, slots=True)
class Token:
    """An access token, without its secret."""

    name: str
    created: str


@dataclass(frozen=True, slots=True)
class TokenStore:
    """The access tokens in the database at `path`."""

    path: Path

    def add(self, name: str) -> str:
        """Create a token and return its secret, which cannot be recovered later."""
        if not _TOKEN_NAME.fullmatch(name):
            raise BadInput(
                f"{name!r} cannot name a token.", remedy="Use up to 64 letters, digits and . _ @ -"
            )
        secret = f"pulpie_{secrets.token_urlsafe(_SECRET_BYTES)}"
        row = name, _hash(secret), timestamp()
        with transaction(self.path) as database:
            if not database.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)", row).rowcount:
                raise BadInput(
                    f"A token is already named {name}.",
                    remedy=f"Choose another name, or first run: pulpie token rm {name}",
                )
        return secret

    def remove(self, name: str) -> None:
        """Revoke a token. A running server refuses it from its next request on."""
        if name not in (token.name for token in self.list_all()):
            raise BadInput(f"No token is named {name!r}.", remedy="See: pulpie token ls")
        with transaction(self.path) as database:
            database.execute("DELETE FROM tokens WHERE name = ?", [name])

    def list_all(self) -> list[Token]:
        """Return all tokens, sorted by name."""
        with transaction(self.path) as database:
            rows = database.execute("SELECT name, created FROM tokens ORDER BY name")
            return [Token(*row) for row in rows]

    def authenticate(self, secret: str) -> str | None:
        """Return the name of the token with this secret, or None if there is none."""
        with transaction(self.path) as database:
            rows = database.execute("SELECT name FROM tokens WHERE hash = ?", [_hash(secret)])
            return next((str(name) for (name,) in rows), None)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
