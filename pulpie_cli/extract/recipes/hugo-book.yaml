# Written from the theme's known markup, and not checked against a page that it built.
# Hugo writes its generator tag only on the home page.
detect: .book-page > article.markdown
content: .book-page > article.markdown
