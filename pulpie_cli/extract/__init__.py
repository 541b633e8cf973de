"""Find the main content of a web page, and its metadata. Start reading at `content.py`."""
