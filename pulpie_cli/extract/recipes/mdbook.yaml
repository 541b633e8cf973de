detect: ["#mdbook-content", "#page-wrapper > .page > #menu-bar"]
content: .page > .content main
drop: [.sidetoc]
