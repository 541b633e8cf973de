generator: quarto
content: main#quarto-document-content
drop: [.quarto-page-breadcrumbs, .toc-actions, "#TOC"]
