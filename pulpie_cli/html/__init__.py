"""HTML: parse a page, clean it, split it into blocks, and render it as Markdown."""
