# Written from the theme's known markup, and not checked against a page that it built.
generator: quarto
content: main#quarto-document-content
drop: [.quarto-page-breadcrumbs, .toc-actions, "#TOC"]
