"""Generate random, malformed Markdown."""

_PIECES = [
    *["\n", "\n\n", "\n\n# ", "\n### ", "\n- ", "\n1. ", "\n> ", "\n   ", "\n```", "\n---\n", "\t"],
    *["\n\n| a | b |\n|-|-:|\n| ", " | ", "\n$$\n", "$", "[^1]", "\n\n[^1]: ", "\\\n", "*", "**"],
    *["`", "~~", "[", "![", "](https://e.com/a)", "<a href='https://e.com/&#27;\\\n x'>", "</a>"],
    *["<sup>", "</em>", "<br>", "<div>", "<img src='&#155;'>", "<!--", "-->", "]]>", "&", '"', "<"],
    *["&#27;", "&#x9d;", "&#7;", "&#13;", "&#0;", "\x1b[2J", "\x00", "\x9b", "\ufffe", "\ud800"],
    *["word ", "two words ", "漢字", "😀", "[bold]", ":smile:", "unbreakable" * 5],
]


def random_markdown(rng):
    return "".join(rng.choices(_PIECES, k=rng.randint(0, 60)))
