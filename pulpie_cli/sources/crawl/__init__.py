"""Which pages of a site to fetch, and in what order."""
