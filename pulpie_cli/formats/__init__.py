"""Write converted pages as Markdown, plain text, JSON, CSV, XML, TEI or chunks."""
