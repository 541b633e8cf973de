"""The builtin engine and its training."""

import random

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.builtin.engine import BUNDLED_WEIGHTS, BuiltinEngine
from pulpie_cli.extract.builtin.features import page_type_hints
from pulpie_cli.extract.builtin.tokens import tokenize_names, tokenize_words
from pulpie_cli.extract.head import read_head
from pulpie_cli.html.blocks import build_layout
from tests.html.test_blocks import random_html
from training.labels import count_matched_words

SENTENCES = {
    "English": "The ferry leaves at dawn, and on most days the crossing takes about two hours.",
    "Russian": "Паром уходит на рассвете, и обычно переправа занимает около двух часов.",
    "Japanese": "フェリーは夜明けに出発し、たいていの日は二時間ほどで向こう岸に着きます。",
}


def spell_out(tokens):
    words = [int(key).to_bytes(8, "little").rstrip(b"\0").decode() for key in tokens.keys]
    return [words[start:end] for start, end in zip(tokens.bounds, tokens.bounds[1:], strict=False)]


def test_texts_split_into_words():
    assert spell_out(tokenize_words(["It's 42, Überraschung!", "", "x"])) == [
        ["it", "s", "00", "Überras"],
        [],
        ["x"],
    ]
    assert spell_out(tokenize_names(["mainNav-2 URL", "#top"])) == [["main", "nav", "url"], ["top"]]


TYPE_HINTS = {
    "<link rel=canonical href='https://shop.example/Products/tea-2?a=/b'>": "pproducts ptea dtwo",
    "<meta property=og:url content='https://a.example/'>": "droot",
    "<meta property=og:url content='/blog/how-to-make-good-tea/'>": "pblog dtwo slug",
    "<meta property=product:price:amount content=3>": "nowhere mproduct",
}


@pytest.mark.parametrize("head", TYPE_HINTS)
@pytest.mark.parametrize("url", ["", "https://a.example/forum/1"])
def test_page_type_hints_come_from_the_head_and_not_the_fetched_url(head, url):
    hints = page_type_hints(read_head(LexborHTMLParser(head), url))
    assert [hint[1:] for hint in hints.split() if hint != "y"] == TYPE_HINTS[head].split()


def test_the_weights_are_small_plain_arrays():
    assert BUNDLED_WEIGHTS.stat().st_size < 2_000_000
    with np.load(BUNDLED_WEIGHTS, allow_pickle=False) as arrays:
        assert {array.dtype.name for array in arrays.values()} == {"float32", "uint64"}


@pytest.mark.parametrize("language", SENTENCES)
def test_an_article_is_found_on_a_page_with_no_landmarks_or_names(language):
    sentence = SENTENCES[language]
    menu = "".join(f"<li><a href=/{n}>MENU {n}</a>" for n in range(15))
    story = "".join(f"<p>{sentence * (2 + n % 3)} P{n}.</p>" for n in range(6))
    html = (
        f"<div><ul>{menu}</ul></div><div><div><h1>T</h1>{story}</div><div><ul>{menu}</ul></div></div>"
        f"<div><a href=/a>MENU</a> | <a href=/b>MENU</a> © 2026</div>"
    )
    markdown = get(Content(html.encode())).markdown
    assert all(f"P{n}." in markdown for n in range(6))
    assert "MENU" not in markdown


def test_every_block_of_any_tree_gets_a_probability():
    rng, engine = random.Random(0), BuiltinEngine()
    for html in ["<img src=a>", "<p>a", *(random_html(rng, iter(range(999))) for _ in range(200))]:
        tree = LexborHTMLParser(html)
        layout = build_layout(tree.body)
        if layout.blocks:
            scores = engine.prepare(tree, read_head(tree, ""))(layout).scores
            assert len(scores) == len(layout.blocks)
            assert ((scores >= 0) & (scores <= 1)).all(), html


def test_training_labels_tell_a_heading_from_its_copy_in_a_menu():
    texts = ["Setup", "Home", "Intro to the tool we made", "Setup", "Run it once a day", "Bye"]
    main_text = "Intro to the tool we made\n\nSetup\n\nRun it once a day"
    assert count_matched_words(texts, main_text).tolist() == [0, 0, 6, 1, 5, 0]


@pytest.mark.model
def test_training_learns_and_is_repeatable(tmp_path):
    from training.evaluate import score_page
    from training.fit import Hyperparameters, fit
    from training.wcxb import WcxbPage, build_example

    def make_page(number):
        rng = random.Random(number)
        texts = {
            name: [f"{name} {rng.random()} {SENTENCES['English']}" for _ in range(3)]
            for name in "ab"
        }
        parts = [
            f"<div class={name}><p>{'<p>'.join(texts[name])}</div>" for name in rng.sample("ab", 2)
        ]
        file = tmp_path / f"{number}.html"
        file.write_text("".join(parts).replace("class=b", "class=sidebar"))
        return WcxbPage(file, f"site{number}", "article", "\n".join(texts["a"]))

    pages = [make_page(number) for number in range(24)]
    examples = [build_example(page) for page in pages[4:]]
    few_pages = {"pages_per_step": 2, "min_word_sites": 2, "min_name_sites": 2, "ema_decay": 0.5}
    config = Hyperparameters(16, epochs=15, learning_rate=0.02, embedding_dropout=0, **few_pages)
    first, second = fit(examples, config), fit(examples, config)
    assert all(np.array_equal(first[name], second[name]) for name in first)
    np.savez(tmp_path / "weights.npz", **first)
    assert (
        min(score_page(page, BuiltinEngine(tmp_path / "weights.npz")) for page in pages[:4]) > 0.95
    )
