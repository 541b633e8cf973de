"""A passage as the short texts that the model reads."""

import re

from pulpie_cli.search.fields import FENCED, readable
from pulpie_cli.search.index.reader import Candidate
from pulpie_cli.text.layout import PATH_SEPARATOR

# The model was trained on texts of about this size, and blurs the meaning of longer ones.
_CHARS = 600
_LONGEST_HEADING = 70
_HEADINGS = 2
_MOSTLY_LINKS = 0.5
_SENTENCE_END = re.compile(r"(?<=[.?!。])\s+|\n+")
_NOISE = re.compile(r"[`*|]|^[ >]*[-|: ]{3,}$|^[ >]+", re.MULTILINE)


def chunks(passage: Candidate) -> list[str]:
    """Runs of sentences, each after the title and nearest headings. Code counts if it is all."""
    above = [each for each in passage.heading.split(PATH_SEPARATOR) if each != passage.title]
    label = " > ".join(each[:_LONGEST_HEADING] for each in [passage.title, *above[-_HEADINGS:]])
    text = readable(FENCED.sub("", passage.text)).strip() or readable(passage.text)
    runs = [""]
    for sentence in _SENTENCE_END.split(_NOISE.sub("", text)):
        if runs[-1] and len(runs[-1]) + len(sentence) > _CHARS:
            runs.append("")
        runs[-1] = f"{runs[-1]} {sentence}".strip()
    if passage.fields.is_history or passage.fields.links > _MOSTLY_LINKS:
        # These seldom hold the answer, and would take a third of the time to embed.
        runs = [runs[0][: _CHARS // 3]]
    return [f"{label}: {run}" for run in runs]
