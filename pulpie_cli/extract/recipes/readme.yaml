# Written from the theme's known markup, and not checked against a page that it built.
detect: .rm-Article
content: .rm-Article, .rm-Playground pre
drop: [.rm-Article nav, .rm-Article footer, .rm-Pagination, .rm-ToC, .content-toc, .PageThumbs,
  .UpdatedAt, .suggestEdits]
