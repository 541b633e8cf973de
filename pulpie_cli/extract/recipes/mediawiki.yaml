generator: MediaWiki
content: "#firstHeading, #mw-content-text"
drop: ["#toc", .printfooter, .navbox, .noprint, .mw-jump-link, .ambox, .sistersitebox, .side-box,
  .catlinks, .mw-empty-elt, .editsection, .t-example-live-link,
  "#mw-content-text :is(nav, [role=navigation], [class*=navbar], .dropdown-menu)"]
