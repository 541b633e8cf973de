# Written from the theme's known markup, and not checked against a page that it built.
generator: Mintlify
content: "#content-area #page-title, #content-area header .prose, #content-area .mdx-content"
