"""What there is to convert: URLs, files, folders, lists, WARC files and whole sites."""
