"""Convert items to Documents: one way for every command, with its cache, threads and limits."""
