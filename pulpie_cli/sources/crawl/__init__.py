"""Find the pages of a site. Nothing here writes to the library."""
