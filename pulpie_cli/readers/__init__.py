"""Convert a Resource to a Document, with one module or package for each format."""
