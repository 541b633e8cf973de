# Written from the theme's known markup, and not checked against a page that it built.
generator: Antora
content: article.doc
drop: [nav.pagination, aside.toc]
