"""Detect a resource's media type from its bytes, its Content-Type and its name."""
