# Written from the theme's known markup, and not checked against a page that it built.
generator: Hugo
content: .book-page > article.markdown
