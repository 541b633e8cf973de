generator: DocBook XSL
content: body
drop: [.navheader, .navfooter]
