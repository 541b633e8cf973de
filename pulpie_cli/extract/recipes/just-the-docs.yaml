# Written from the theme's known markup, and not checked against a page that it built.
generator: Jekyll
content: ["#main-content.main-content > main", ".main-content-wrap > #main-content.main-content"]
drop: [footer, "#markdown-toc"]
