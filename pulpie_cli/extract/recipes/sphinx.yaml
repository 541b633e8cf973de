# Every theme keeps its files in _static. The readthedocs theme of MkDocs copies Sphinx's markup.
detect: ['link[href*="_static/"]', .wy-nav-content]
content:
  - article#furo-main-content
  - article.bd-article
  - .rst-content [role=main]
  - div.body[role=main]
  - article.yue
  - "[role=main]:has(a.headerlink):not(:has(nav, footer))"
