"""With the real model, which the first run downloads."""

import importlib.util

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.core.errors import MissingExtra, ModelUnavailable
from pulpie_cli.search.index import store
from pulpie_cli.search.semantic import hub
from pulpie_cli.search.semantic.encoder import Encoder

QUESTION = "Which animal purrs?"


@pytest.fixture
def pages(put):
    put("cats", "# Cats\n\nA kitten hums softly when it is stroked.")
    put("cars", "# Cars\n\nAn engine burns petrol.")
    put("tax", "# Tax\n\nThe return is due in April.", site="example.org")


def best(folder, query=QUESTION, **options):
    return [hit.title for hit in grep(query, directory=folder, semantic=True, **options).hits][:1]


@pytest.mark.usefixtures("pages")
def test_it_finds_a_passage_that_shares_no_word(folder):
    assert grep(QUESTION, directory=folder).hits == ()
    assert best(folder) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_odd_queries(folder):
    assert best(folder, "") == []
    assert best(folder, "kitten \udc80\0" * 9999) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_site_and_quoted_phrases_still_bind(folder):
    assert best(folder, "When must I pay the government?", site="example.org") == ["Tax"]
    assert "Cats" not in best(folder, site="example.org")
    assert best(folder, f'{QUESTION} "burns petrol"') == ["Cars"]


@pytest.mark.usefixtures("pages")
def test_only_new_passages_are_embedded_even_after_a_move(folder, put, monkeypatch):
    best(folder)
    put("rain", "# Rain\n\nTake a coat.")
    texts, embed = [], Encoder.__call__
    monkeypatch.setattr(
        Encoder, "__call__", lambda self, text: texts.append(text) or embed(self, text)
    )
    assert best(folder.rename(folder.with_name("moved"))) == ["Cats"]
    assert texts == [QUESTION, "Rain: Take a coat."]


@pytest.mark.usefixtures("pages")
def test_damaged_vectors_are_made_again(folder):
    best(folder)
    store.vectors_file().write_bytes(b"junk" * 999)
    assert best(folder) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_after_the_download_it_asks_the_hub_nothing(folder, site, pulpie, monkeypatch):
    best(folder)
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    run = pulpie("grep", "--semantic", QUESTION, "-d", folder)
    assert (run.returncode, run.stderr, site.paths) == (0, "", [])


@pytest.mark.usefixtures("pages")
def test_a_failed_download_is_a_plain_error(folder, site, pulpie, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    run = pulpie("grep", "--semantic", QUESTION, "-d", folder)
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith("error: Cannot download Xenova/all-MiniLM-L6-v2")


def test_a_damaged_model_file_is_named():
    with pytest.raises(ModelUnavailable, match=r"Cannot load .*tokenizer\.json.* Delete"):
        hub.load("Xenova/all-MiniLM-L6-v2", "tokenizer.json", int)


def test_a_missing_extra_names_its_install_command(folder, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match=r'pip install "\.\[semantic\]"'):
        grep("apples", directory=folder, semantic=True)
