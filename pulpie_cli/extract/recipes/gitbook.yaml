# The older GitBook, and what grew from it: HonKit and bookdown.
generator: [GitBook, HonKit]
content: .page-inner section.normal
