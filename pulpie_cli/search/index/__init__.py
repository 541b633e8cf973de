"""The search index: one SQLite file in the cache for each folder, kept in step with its pages."""
