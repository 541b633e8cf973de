generator: [Starlight, Astro]
content: main:has(.sl-markdown-content) h1#_top, main .sl-markdown-content
