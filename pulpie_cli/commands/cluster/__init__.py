"""Run `get` on a Dask cluster: each WARC file becomes a file of JSON lines."""
