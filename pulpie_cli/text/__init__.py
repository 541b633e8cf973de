"""Text utilities that need nothing else from pulpie: decoding, sanitizing and Markdown."""
