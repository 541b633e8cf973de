generator: Docusaurus
content: article .theme-doc-markdown
