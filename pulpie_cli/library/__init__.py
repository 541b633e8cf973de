"""Saved pages: their names, frontmatter, manifests and search index."""
