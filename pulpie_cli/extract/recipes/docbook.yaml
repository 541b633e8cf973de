# Also GTK-Doc, which builds on these style sheets.
generator: [DocBook XSL, GTK-Doc]
content:
  - body > .refentry, body > .chapter, body > .sect1, body > .section, body > .book, body > .part,
    body > .article, body > .appendix, body > .preface, body > .reference, body > .footnotes
  - "#docContent"
  - body:has(> .navheader)
drop: [.navheader, .navfooter]
