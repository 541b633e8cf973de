"""The builtin engine and its training."""

import json
import random

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.builtin.engine import BUNDLED_WEIGHTS, BuiltinEngine
from pulpie_cli.extract.builtin.features import compute_features, page_type_hints
from pulpie_cli.extract.builtin.model import BlockNetwork, build_inputs
from pulpie_cli.extract.builtin.tokens import tokenize_names, tokenize_words
from pulpie_cli.extract.head import read_head
from pulpie_cli.html.blocks import build_layout
from tests.html.test_blocks import random_html
from training.datasets import LabelledPage, load_pages, site_of
from training.evaluate import format_scores, score_page, score_text
from training.examples import build_example
from training.labels import count_matched_words, match_snippets, spread_labels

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


def test_snippets_label_their_blocks_and_those_that_they_imply():
    texts = ["Home", "Tides", "Tides", "The sea rises .", "Twice", "It falls", "Share", "Login"]
    styles = np.array([0, 0, 1, 2, 2, 2, 2, 0])
    labels = match_snippets(texts, wanted=["sea rises.", "falls", "Tides"], unwanted=["Login"])
    assert np.nan_to_num(labels, nan=-1).tolist() == [-1, -1, -1, 1, -1, 1, -1, 0]
    spread = spread_labels(labels, styles)
    assert np.nan_to_num(spread, nan=-1).tolist() == [0, 0, -1, 1, 1, 1, -1, 0]


@pytest.mark.parametrize(
    "url",
    [
        "https://news.example.org/a",
        "https://web.archive.org/web/20200101/http://www.example.org/a",
        "hard::blog.example.org.a-story.html",
    ],
)
def test_a_site_has_one_name_however_its_page_is_listed(url):
    assert site_of(url) == "example.org"


def test_each_data_set_is_loaded_and_scored_by_its_own_measure(tmp_path):
    fundus = "fundus/tests/resources/parser/test_data/de"
    body = {"summary": ["b"], "sections": [{"headline": ["c"], "paragraphs": ["d"]}]}
    snippets = {"file": "1.html", "with": ["a  b", "c"], "without": ["menu", "advert"]}
    truth = {"url": "https://a.example", "_internal": {}, "ground_truth": {"main_content": "a b"}}
    files = {
        "wcxb/html/1.html": "",
        "wcxb/ground-truth/1.json": truth,
        "trafilatura/tests/eval/1.html": "",
        "trafilatura/tests/evaldata.json": {"https://b.example": snippets},
        f"{fundus}/Post_2026_01_01.html.gz": "",
        f"{fundus}/Post.json": {"V1": {"title": "a", "body": body}},
        f"{fundus}/meta.info": {"Post_2026_01_01.html.gz": {"url": "https://c.example"}},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    scores = {page: score_text(page, "menu a\nb") for page in load_pages(tmp_path)}
    assert format_scores(scores).splitlines()[2:] == [
        "| fundus | 1 | 0.5714 |",
        "| trafilatura | 1 | 0.5000 |",
        "| wcxb | 1 | 0.8000 |",
        "| wcxb, article | 1 | 0.8000 |",
    ]


def test_a_text_has_about_the_same_size_in_any_script():
    tree = LexborHTMLParser("".join(f"<p>{text}" for text in SENTENCES.values()))
    sizes = compute_features(build_layout(tree.body), read_head(tree, "")).weights ** 2
    assert sizes[1] == pytest.approx(sizes[0], rel=0.15)
    assert sizes[2] == pytest.approx(sizes[0], rel=0.5)


@pytest.mark.model
def test_training_learns_and_is_repeatable(tmp_path):
    from training.fit import Hyperparameters, fit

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
        return LabelledPage("wcxb", file, f"site{number}", "article", "\n".join(texts["a"]))

    pages = [make_page(number) for number in range(24)]
    examples = [build_example(page) for page in pages[4:]]
    few_pages = {"pages_per_step": 2, "min_word_sites": 2, "min_name_sites": 2, "ema_decay": 0.5}
    config = Hyperparameters(16, epochs=15, learning_rate=0.02, embedding_dropout=0, **few_pages)
    included = np.array([[True, False]] * len(examples))
    (first, untaught), (second, _) = (fit(examples, included, config) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert not untaught["output.bias"].any()  # No label reaches a model that leaves its page out.
    np.savez(tmp_path / "weights.npz", **first)
    engine = BuiltinEngine(tmp_path / "weights.npz")
    assert min(score_page(page, engine).numerator for page in pages[:4]) > 0.95


@pytest.mark.model
def test_a_batch_in_torch_gives_the_scores_of_its_pages_in_numpy():
    import torch

    from training.batches import join_pages
    from training.fit import Hyperparameters, TorchNetwork

    rng, arrays, pages = random.Random(0), dict(np.load(BUNDLED_WEIGHTS)), []
    words, names = arrays.pop("words.keys"), arrays.pop("names.keys")
    while len(pages) < 10:
        html = f"<nav><p>The menu<p><b>Home</b></nav>{random_html(rng, iter(range(999)))}"
        tree = LexborHTMLParser(html)
        features = compute_features(build_layout(tree.body), read_head(tree, ""))
        pages.append(build_inputs(features, words, names))
    batch = join_pages(pages, "cpu")
    parameters = {name: torch.from_numpy(array)[None] for name, array in arrays.items()}
    config = Hyperparameters(dropout=0, feature_dropout=0, token_dropout=0, embedding_dropout=0)
    logits = TorchNetwork(parameters, config, batch).forward(batch.inputs).blocks[:, 0]
    expected = np.concatenate([BlockNetwork(arrays).forward(page).blocks for page in pages])
    assert logits.numpy() == pytest.approx(expected, abs=0.01)
