"""Semantic search, with the real model, which the first run downloads."""

import importlib.util

import pytest

from pulpie_cli.commands.grep import grep
from pulpie_cli.core.errors import MissingExtra, ModelUnavailable
from pulpie_cli.search import semantic
from pulpie_cli.search.index import store
from pulpie_cli.search.semantic import EmbeddingModel, load_model_file

QUESTION = "Which animal purrs?"


@pytest.fixture
def pages(write_page):
    write_page("cats", "# Cats\n\nA kitten hums softly when it is stroked.")
    write_page("cars", "# Cars\n\nAn engine burns petrol.")
    write_page("tax", "# Tax\n\nThe return is due in April.", site="example.org")


def top_title(folder, query=QUESTION, **options):
    return [hit.title for hit in grep(query, directory=folder, semantic=True, **options).hits][:1]


@pytest.mark.usefixtures("pages")
def test_it_finds_a_passage_that_shares_no_word(folder):
    assert grep(QUESTION, directory=folder).hits == ()
    assert top_title(folder) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_empty_and_very_long_queries_are_accepted(folder):
    assert top_title(folder, "") == []
    assert top_title(folder, "kitten \udc80\0" * 9999) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_site_and_quoted_phrases_still_filter(folder):
    assert top_title(folder, "When must I pay the government?", site="example.org") == ["Tax"]
    assert "Cats" not in top_title(folder, site="example.org")
    assert top_title(folder, f'{QUESTION} "burns petrol"') == ["Cars"]


@pytest.mark.usefixtures("pages")
def test_only_new_passages_are_embedded_even_after_a_move(folder, write_page, monkeypatch):
    top_title(folder)
    write_page("rain", "# Rain\n\nTake a coat.")
    texts, embed = [], EmbeddingModel.embed
    monkeypatch.setattr(
        EmbeddingModel, "embed", lambda self, text: texts.append(text) or embed(self, text)
    )
    assert top_title(folder.rename(folder.with_name("moved"))) == ["Cats"]
    assert texts == [QUESTION, "Rain: Take a coat."]


@pytest.mark.usefixtures("pages")
def test_in_a_large_folder_only_the_keyword_results_are_embedded(folder, monkeypatch):
    monkeypatch.setattr(semantic, "_MAX_PASSAGES_TO_EMBED_ALL", 2)
    texts, embed = [], EmbeddingModel.embed
    monkeypatch.setattr(
        EmbeddingModel, "embed", lambda self, text: texts.append(text) or embed(self, text)
    )
    assert top_title(folder, "petrol") == ["Cars"]
    assert texts == ["petrol", "Cars: An engine burns petrol."]
    assert top_title(folder, "zebra") == []


@pytest.mark.usefixtures("pages")
def test_corrupt_vectors_are_rebuilt(folder):
    top_title(folder)
    store.vectors_file().write_bytes(b"junk" * 999)
    assert top_title(folder) == ["Cats"]


@pytest.mark.usefixtures("pages")
def test_after_the_download_it_makes_no_request(folder, site, pulpie, monkeypatch):
    top_title(folder)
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
        load_model_file("tokenizer.json", int)


def test_a_missing_extra_names_its_install_command(folder, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match=r'pip install "\.\[semantic\]"'):
        grep("apples", directory=folder, semantic=True)
