"""The search index: one SQLite file a folder, in the cache, that follows the folder's files."""
