"""Markdown in pieces: splitting, query terms, ranking and size budgets."""
