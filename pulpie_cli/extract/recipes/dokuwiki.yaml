generator: DokuWiki
content: .dokuwiki div.page
drop: ["#dw__toc", .secedit]
