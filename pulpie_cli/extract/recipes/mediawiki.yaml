generator: MediaWiki
content: "#firstHeading, #mw-content-text"
drop: ["#toc", .printfooter, .navbox, .noprint, .mw-jump-link, .ambox, .sistersitebox, .side-box,
  .catlinks, .mw-empty-elt]
