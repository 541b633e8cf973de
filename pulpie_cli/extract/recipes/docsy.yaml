# A theme for Hugo.
generator: Hugo
content: main .td-content
drop: ["#pre-footer", .feedback--title, .feedback--question, .feedback--response, .td-page-meta,
  .td-page-meta__lastmod, .text-muted.border-top, .reading-time]
