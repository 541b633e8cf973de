"""Threads and comments, read from the HTML of the sites that have them."""
