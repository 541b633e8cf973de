generator: VuePress
content: [.theme-default-content, .theme-hope-content, "[vp-content]"]
