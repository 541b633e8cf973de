generator: VitePress
content: main .vp-doc
