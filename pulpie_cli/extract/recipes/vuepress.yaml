# Written from the theme's known markup, and not checked against a page that it built.
generator: VuePress
content: [.theme-default-content, .theme-hope-content, "[vp-content]"]
