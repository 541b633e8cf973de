"""`pulpie serve`: the HTTP API, the web page, MCP over HTTP and the shared model backend."""
