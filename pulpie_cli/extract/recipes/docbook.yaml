# Also GTK-Doc, which builds on these style sheets.
generator: [DocBook XSL, GTK-Doc]
content:
  - body > :is(.refentry, .chapter, .sect1, .sect2, .sect3, .section, .set, .book, .part, .article,
    .appendix, .preface, .reference, .glossary, .bibliography, .index, .colophon, .footnotes)
  - "#docContent"
  - body:has(> .navheader)
drop: [.navheader, .navfooter]
