"""Model names and the backend's URL."""

import pytest

from pulpie_cli.core.errors import BadInput, ModelUnavailable
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.extract.options import ExtractOptions

NORMALIZED = {
    "orange-small": "feyninc/pulpie-orange-small",
    "orange-base@v1.2": "feyninc/pulpie-orange-base@v1.2",
    "owner/model@refs/pr/3": "owner/model@refs/pr/3",
}
REFUSED = {
    "./absent": "no such folder",
    "a\x00b": "no such folder",
    "owner/model@": "not a revision",
    "owner/model@../other": "not a revision",
    "weights@main": "a folder has no revisions",
}
IS_LOCAL = {
    "http://127.0.0.1:8787/": True,
    "http://localhost:9000": True,
    "http://[::1]:9000": True,
    "https://localhost": False,
    "http://127.0.0.1:9000/pulpie": False,
    "http://gpu.example:8787": False,
}


@pytest.mark.parametrize("text", NORMALIZED)
def test_a_model_name_is_normalized(text):
    name = ModelName.parse(text)
    name.check()
    assert str(name) == NORMALIZED[text]


def test_a_folder_becomes_absolute_and_may_contain_an_at_sign(tmp_path, monkeypatch):
    (tmp_path / "run@2").mkdir()
    monkeypatch.chdir(tmp_path)
    assert ModelName.parse("./run@2/") == ModelName(str(tmp_path / "run@2"), is_folder=True)


@pytest.mark.parametrize("text", REFUSED)
def test_a_name_that_cannot_be_loaded_is_refused(text, tmp_path, monkeypatch):
    (tmp_path / "weights").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelUnavailable, match=REFUSED[text]):
        ModelName.parse(text).check()


@pytest.mark.parametrize("url", IS_LOCAL)
def test_a_backend_is_started_only_on_loopback(url):
    assert BackendOptions(url=url).is_local == IS_LOCAL[url]


@pytest.mark.parametrize(
    "url", ["localhost:8787", "ftp://a", "http://a:port", "http://user:secret@a", "http://a/?x"]
)
def test_a_bad_backend_url_is_refused_without_being_echoed(url):
    with pytest.raises(BadInput, match="PULPIE_URL is not") as raised:
        BackendOptions(url=url)
    assert "secret" not in str(raised.value)


def test_a_backend_url_turns_sharing_on_unless_it_is_turned_off(monkeypatch):
    assert not ExtractOptions().shared
    monkeypatch.setenv("PULPIE_URL", "http://127.0.0.1:9000")
    assert ExtractOptions().shared
    monkeypatch.setenv("PULPIE_SHARED", "0")
    assert not ExtractOptions().shared
