"""From a Resource to a Document, one file a format."""
