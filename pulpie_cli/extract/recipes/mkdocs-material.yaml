# Also Zensical, which keeps this theme's markup.
generator: [mkdocs-material, zensical]
content: article.md-content__inner
drop: [.md-content__button, .md-feedback, .md-source-file, .md-tags, "#__comments"]
