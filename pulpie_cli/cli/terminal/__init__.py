"""Markdown on a terminal: styled output, the pager, and the interface of `pulpie browse`."""
