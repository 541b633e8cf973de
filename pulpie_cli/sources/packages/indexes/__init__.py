"""The package indexes that the user has configured for pip, uv and npm, and requests to them."""
