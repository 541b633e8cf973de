"""Fetch and render web pages, behind the address guard. Start reading at fetcher.py."""
