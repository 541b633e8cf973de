# Written from the theme's known markup, and not checked against a page that it built.
detect: "#nd-page"
content: "#nd-page h1, #nd-page h1 + p, #nd-page .prose"
