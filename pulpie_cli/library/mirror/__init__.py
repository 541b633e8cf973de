"""Keep a folder as a copy of a whole site."""
