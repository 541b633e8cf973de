"""Text that needs nothing else of pulpie: decoding, control characters, and Markdown syntax."""
