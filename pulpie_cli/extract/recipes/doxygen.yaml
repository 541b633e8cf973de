generator: Doxygen
content: div.header .title, div.contents
drop: [div.toc, div.ttc, .dynheader, .dyncontent, .permalink, .ingroups, td.memSeparator,
  tr.inherit]
