"""The pulpie engine, on a tiny checkpoint. torch is imported late: the base tests lack it."""

import hashlib
import json
import logging
import os
import re
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.commands.get import get
from pulpie_cli.document import Content
from pulpie_cli.errors import ModelUnavailable
from pulpie_cli.extract.options import ExtractOptions
from tests.loopback import Reply, page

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
def checkpoint(tmp_path_factory):
    from tests.checkpoint import build

    return build(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def stock(checkpoint):
    from pulpie import Extractor

    return Extractor(checkpoint)


def convert(html, model, engine="pulpie", **options):
    return get(
        Content(html.encode()), extract=ExtractOptions(engine=engine, model=model, **options)
    )


def test_labels_equal_those_of_the_library(checkpoint, stock):
    from pulpie.simplify import simplify

    from pulpie_cli.extract.encoder.engine import mark
    from pulpie_cli.extract.encoder.model import Encoder

    encoder, seen = Encoder(checkpoint), set()
    assert CASES
    for html in [LONG_PAGE, *(case.read_text("utf-8", "replace") for case in CASES)]:
        simplified, _ = simplify(mark(LexborHTMLParser(html)))
        labels = encoder.label(simplified)
        assert simplified == simplify(html)[0]
        assert labels == stock.extract(html).labels
        seen.update(labels.values())
    assert seen == {"main", "other"}


def test_the_markdown_holds_what_the_library_keeps(checkpoint, stock):
    wanted = re.findall(r"\d{3}[a-e]", stock.extract(LONG_PAGE).html)
    # --precision turns off the rules that give back an author's plain paragraphs and lists.
    result = convert(LONG_PAGE, checkpoint, precision=True)
    assert 15 < len(wanted) < 165
    assert re.findall(r"\d{3}[a-e]", result.markdown) == wanted
    assert result.engine == "pulpie"
    assert set(re.findall(r"\d{3}[a-e]", convert(LONG_PAGE, checkpoint).markdown)) >= set(wanted)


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


def test_auto_falls_back_and_says_so(tmp_path, caplog):
    assert convert(page("Queues"), str(tmp_path / "absent"), engine="auto").engine == "builtin"
    assert "no such folder. Using the builtin engine." in caplog.text


def test_auto_says_once_that_the_cpu_is_slow(checkpoint, caplog, monkeypatch):
    monkeypatch.setattr("pulpie.model_utils.default_device", lambda: "cpu")
    caplog.set_level(logging.INFO, "pulpie_cli")
    engines = [convert(page(title), checkpoint, engine="auto").engine for title in ("A", "B")]
    assert engines == ["pulpie", "pulpie"]
    assert caplog.text.count("--engine builtin is far quicker") == 1


def serve_as_hub(site, name, folder):
    for file in Path(folder).iterdir():
        body = file.read_bytes()
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(body).hexdigest()}
        site.pages[f"/{name}/resolve/main/{file.name}"] = Reply(body, headers=headers)


def test_only_the_first_download_states_the_licence(checkpoint, site, pulpie, home, monkeypatch):
    serve_as_hub(site, "feyninc/pulpie-orange-small", checkpoint)
    site.missing = Reply(status=404, headers={"X-Error-Code": "EntryNotFound"})
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
    first, second = (
        pulpie("get", "-", "--engine", "pulpie", "--json", stdin=page("Queues")) for _ in range(2)
    )
    assert json.loads(first.stdout)["engine"] == "pulpie"
    assert "CC BY-NC 4.0, for non-commercial use only" in first.stderr
    assert "runs the model's own code" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")


@pytest.mark.weights
@pytest.mark.skipif(not os.environ.get("TEST_WEIGHTS"), reason="set TEST_WEIGHTS=orange-small")
def test_the_real_weights_find_an_article():
    html = (CASES[0].parent / "code-indentation.html").read_text("utf-8")
    result = convert(html, os.environ["TEST_WEIGHTS"])
    assert "the worker puts it back on the queue" in result.markdown
    assert "```python\ndef next_delay(attempt):" in result.markdown
    assert "All rights reserved" not in result.markdown
    assert result.warnings == ()
