generator: [makeinfo, texi2any]
content: body
drop: [div.header, div.nav-panel, div.node > p]
