# Also AsciiDoc.py, whose pages have the same frame.
generator: AsciiDoc
content: "body > #header, body > #content, body > #footnotes"
drop: ["#toc"]
