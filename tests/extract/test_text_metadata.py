"""The metadata that any Markdown has."""

import random
from statistics import mean

import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.metadata.fingerprint import MAX_DUPLICATE_DISTANCE, hamming_distance
from pulpie_cli.extract.metadata.text import detect_language, read_text_metadata
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

NOTE = """---
draft: true
---
# Tides

By user1

```
a line of code that is longer than any caption, and so might be taken for prose
```

The **moon** pulls on [the sea](https://a.example/(b)), and `*sea*` rises to meet it twice a day.
"""


def test_markdown_that_passes_through_is_described():
    document = read(
        Resource("", NOTE.encode(), "text/markdown"), ExtractOptions(), Include.METADATA
    )
    assert document.metadata == {
        "title": "Tides",
        "excerpt": "The moon pulls on the sea, and *sea* rises to meet it twice a day.",
        "language": "en",
        "fingerprint": "41420611a10150ec",  # Users store these: it must never change.
        "words": 35,
        "tokens": (len(NOTE) + 3) // 4,
    }


def test_code_inside_a_list_is_not_taken_for_the_excerpt():
    code = "a line of code that is longer than any caption, and so might be taken for prose"
    markdown = f"1. Run:\n\n   ```sh\n   cd\n\n   {code}\n   ```\n\nDone.\n"
    assert read_text_metadata(markdown)["excerpt"] == "Done."


def fingerprint(text):
    return read_text_metadata(text)["fingerprint"]


def test_other_scripts_have_a_fixed_fingerprint_too():
    assert fingerprint("“Été” n’est 月が海を引く Луна") == "7bfc71ccc3838262"


def test_markup_case_and_link_urls_do_not_change_a_fingerprint():
    assert fingerprint("# The *Moon’s* [pull](https://a.example)") == fingerprint("the moon's pull")


@pytest.mark.parametrize("gap", [" ", ""], ids=["spaced", "Chinese"])
def test_near_duplicates_are_near_and_others_far(gap):
    rng = random.Random(0)
    vocabulary = [f"w{n}" if gap else chr(0x4E00 + n) for n in range(500)]
    near, far = [], []
    for _ in range(20):
        words, others = (rng.choices(vocabulary, k=600) for _ in range(2))
        whole, edited, other = (fingerprint(gap.join(w)) for w in (words, words[4:], others))
        near.append(hamming_distance(whole, edited))
        far.append(hamming_distance(whole, other))
    assert 0 < mean(near) < MAX_DUPLICATE_DISTANCE / 2
    assert min(far) > 2 * MAX_DUPLICATE_DISTANCE


SENTENCES = {
    "en": "The moon pulls on the sea, and it rises twice in a day.",
    "de": "Der Mond zieht das Meer an, und es steigt nicht nur einmal am Tag.",
    "fr": "La lune attire la mer, et elle monte deux fois par jour dans les ports.",
    "es": "La luna atrae el mar, y el agua sube dos veces al día en los puertos.",
    "pt": "A lua atrai o mar, e a água sobe duas vezes por dia, mas não em todos os portos.",
    "it": "La luna attira il mare, che sale due volte al giorno anche nel porto.",
    "nl": "De maan trekt aan de zee, en het water komt twee keer per dag op.",
    "ru": "Луна притягивает море, и это значит, что вода поднимается два раза в день.",
    "uk": "Місяць притягує море, і це означає, що вода піднімається двічі на день.",
    "ja": "月が海を引くので、潮は一日に二回満ちます。",
    "zh": "月亮吸引海水，所以每天涨潮两次。",
    "ko": "달이 바다를 끌어당겨서 하루에 두 번 밀물이 들어옵니다.",
    "el": "Η σελήνη έλκει τη θάλασσα δύο φορές την ημέρα.",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_the_language_of_a_sentence_is_detected(language):
    assert detect_language(SENTENCES[language]) == language


@pytest.mark.parametrize("text", ["", "Hello", "月", "la de en", "1 2 3 €", "`if a in b or not c`"])
def test_too_little_text_has_no_language(text):
    assert detect_language(text) == ""


def test_a_lone_surrogate_or_a_null_does_not_break_detection():
    assert detect_language(f"\ud800\0{SENTENCES['de']}") == "de"
