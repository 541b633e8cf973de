generator: Rspress
content: div.rspress-doc
