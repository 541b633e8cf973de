"""From an HTML tree to Markdown, one file a kind of element."""
