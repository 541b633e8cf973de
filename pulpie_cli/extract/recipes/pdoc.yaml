generator: pdoc
content: [main.pdoc, "article#content"]
drop: [.view-source-button, .view-source-toggle-state ~ .pdoc-code, details.source]
