# Written from the theme's known markup, and not checked against a page that it built.
detect: .rm-Article
content: .rm-Article h1, .rm-Article .rm-Markdown
