"""The requests Session that every request goes through, and the sockets beneath it."""
