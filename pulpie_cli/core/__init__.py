"""What every layer uses: the document types, errors, options, settings and child processes."""
