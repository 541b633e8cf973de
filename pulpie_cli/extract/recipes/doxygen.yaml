generator: Doxygen
content: div.headertitle, div.contents
drop: [div.toc, div.ttc, .dynheader, .dyncontent, .permalink, .ingroups, td.memSeparator,
  tr.inherit, tr.inherit_header img]
