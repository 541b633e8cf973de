"""The pulpie engine in this process, on a tiny checkpoint."""

import logging
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.extract.encoder.options import SHORT_NAMES, ModelName
from pulpie_cli.extract.options import ExtractOptions
from tests.loopback import page

pytestmark = pytest.mark.model

CASES = sorted((Path(__file__).parents[1] / "fixtures" / "cases").glob("*.html"))
# More than one chunk of 8,192 tokens, in every shape of block that the library tells apart.
LONG_PAGE = "<html><body><nav><a href='/'>Home</a></nav>{}</body></html>".format(
    "".join(
        f"<div class='part{n}'>Loose text number {n}a.<p>Paragraph <b>number</b> {n}b.</p>"
        f"<em>Mixed</em> text number {n}c.<ul><li>Item {n}d</li><li>Item {n}e</li></ul></div>"
        for n in range(100, 136)
    )
)


@pytest.fixture(scope="module")
def extractor(checkpoint):
    from pulpie import Extractor

    return Extractor(checkpoint)


def convert(html, model, engine="pulpie", **options):
    return get(
        Content(html.encode()), extract=ExtractOptions(engine=engine, model=model, **options)
    )


@pytest.fixture
def batches(monkeypatch):
    """The chunks of each batch that reaches the model."""
    from pulpie_cli.extract.encoder.model import EncoderModel

    recorded, logits = [], EncoderModel.logits

    def record(self, chunks):
        recorded.append(list(chunks))
        return logits(self, chunks)

    monkeypatch.setattr(EncoderModel, "logits", record)
    return recorded


def load_labeller(folder, dtype="auto"):
    from pulpie_cli.extract.encoder.local import LocalLabeller

    return LocalLabeller(ModelName.parse(str(folder)), dtype)


def test_tokens_and_labels_equal_those_of_the_library(checkpoint, extractor, batches):
    from pulpie_cli.extract.encoder.engine import number_elements

    assert CASES
    pages = [LONG_PAGE, *(case.read_text("utf-8", "replace") for case in CASES), "<p></p>"]
    shown = set()
    with extractor.model.model.embed_tokens.register_forward_pre_hook(
        lambda _, ids: shown.add(tuple(ids[0][0].tolist()))
    ):
        expected = [extractor.extract(html).labels for html in pages]
    labeller = load_labeller(checkpoint)
    with ThreadPoolExecutor(8) as callers:
        found = list(
            callers.map(lambda html: labeller.label(number_elements(LexborHTMLParser(html))), pages)
        )
    assert {chunk for batch in batches for chunk in batch} == shown
    assert [each.labels for each in found] == expected
    assert {label for labels in expected for label in labels.values()} == {"main", "other"}


def test_short_model_names_match_the_library():
    from pulpie.model_utils import MODELS

    assert SHORT_NAMES == MODELS


def test_labels_are_cached_until_the_weights_or_the_dtype_change(tmp_path, batches):
    from tests.checkpoint import build

    def labels(dtype="auto"):
        return set(load_labeller(tmp_path, dtype).label(page("Queues")).labels.values()), len(
            batches
        )

    build(tmp_path, bias=(-1000.0, 1000.0))
    assert [labels(), labels(), labels("bfloat16")] == [({"main"}, n) for n in (1, 1, 2)]
    build(tmp_path, bias=(1000.0, -1000.0))
    assert labels() == ({"other"}, 3)


def test_running_out_of_memory_halves_the_batch_and_then_is_an_error(
    checkpoint, batches, monkeypatch
):
    import torch

    from pulpie_cli.extract.encoder import local, model

    monkeypatch.setitem(local._MAX_BATCH_TOKENS, "cpu", 20_000)
    labeller, logits, max_chunks = load_labeller(checkpoint), model.EncoderModel.logits, 1

    def limited_logits(self, chunks):
        if len(chunks) > max_chunks:
            refused.append(len(chunks))
            torch.empty(2**60, dtype=torch.int8)  # Raises the allocator's real error.
        return logits(self, chunks)

    refused = []
    monkeypatch.setattr(model.EncoderModel, "logits", limited_logits)
    assert labeller.label(LONG_PAGE).labels
    assert (refused, [len(batch) for batch in batches]) == ([2], [1, 1])
    max_chunks = 0
    with pytest.raises(ModelUnavailable, match=r"failed on cpu: out of memory\. Free some"):
        labeller.label(page("Queues"))


def test_pages_are_simplified_without_torch():
    code = (
        "import sys; from pulpie_cli.extract.encoder.labels import simplify;"
        "print(simplify('<p>Text</p>')[0].count('_item_id'), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"


def test_the_markdown_holds_what_the_library_keeps(checkpoint, extractor):
    expected = re.findall(r"\d{3}[a-e]", extractor.extract(LONG_PAGE).html)
    # --precision turns off the rules that restore an author's plain paragraphs and lists.
    result = convert(LONG_PAGE, checkpoint, precision=True)
    assert 15 < len(expected) < 165
    assert re.findall(r"\d{3}[a-e]", result.markdown) == expected
    assert result.engine == "pulpie"
    assert set(re.findall(r"\d{3}[a-e]", convert(LONG_PAGE, checkpoint).markdown)) >= set(expected)


def test_a_pages_own_item_ids_change_nothing(checkpoint):
    clashing = LONG_PAGE.replace("<b>", "<b _item_id='1'>").replace("<div ", "<div _item_id='2' ")
    assert convert(clashing, checkpoint).markdown == convert(LONG_PAGE, checkpoint).markdown


def test_blocks_that_the_model_never_sees_follow_their_neighbours(tmp_path):
    from tests.checkpoint import build

    all_main = build(tmp_path, bias=(-1000.0, 1000.0))
    folded = (
        "<details><summary>More</summary><p>Folded text.</p>"
        "<pre><code class='language-python'>if x:\n    y()</code></pre></details><p>The end.</p>"
    )
    markdown = convert(page("Queues", folded, links=["/pricing"]), all_main).markdown
    assert "Folded text." in markdown
    assert "```python\nif x:\n    y()\n```" in markdown
    assert "pricing" not in markdown


def test_a_named_engine_never_falls_back(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"Cannot load the model .*--engine builtin"):
        convert(page("Queues"), str(tmp_path))


def test_auto_falls_back_with_a_warning(tmp_path, caplog):
    assert convert(page("Queues"), str(tmp_path / "absent"), engine="auto").engine == "builtin"
    assert "no such folder. Using the builtin engine." in caplog.text


def test_auto_says_once_that_the_cpu_is_slow(checkpoint, caplog, monkeypatch):
    monkeypatch.setattr("pulpie.model_utils.default_device", lambda: "cpu")
    caplog.set_level(logging.INFO, "pulpie_cli")
    engines = [convert(page(title), checkpoint, engine="auto").engine for title in ("A", "B")]
    assert engines == ["pulpie", "pulpie"]
    assert caplog.text.count("--engine builtin is much faster") == 1


@pytest.mark.weights
@pytest.mark.skipif(not os.environ.get("TEST_WEIGHTS"), reason="set TEST_WEIGHTS=orange-small")
def test_the_real_weights_find_an_article():
    html = (CASES[0].parent / "code-indentation.html").read_text("utf-8")
    result = convert(html, os.environ["TEST_WEIGHTS"])
    assert "the worker puts it back on the queue" in result.markdown
    assert "```python\ndef next_delay(attempt):" in result.markdown
    assert "All rights reserved" not in result.markdown
    assert result.warnings == ()
