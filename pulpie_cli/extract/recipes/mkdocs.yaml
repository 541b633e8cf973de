# The theme that is also called mkdocs. Sphinx's recipe covers the readthedocs theme.
detect: "#mkdocs_search_modal"
content: div[role=main]
