"""Search Markdown: passages, queries, ranking, and the index of a folder."""
