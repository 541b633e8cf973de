# Version 4. Earlier ones keep their pager inside `main`, with no class to drop it by.
detect: .nextra-skip-nav
content: article > main[data-pagefind-body]
