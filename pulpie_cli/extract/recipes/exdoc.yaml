# Written from the theme's known markup, and not checked against a page that it built.
generator: ExDoc
content: "#content.content-inner"
drop: [footer, .bottom-actions, .top-search, .icon-action]
