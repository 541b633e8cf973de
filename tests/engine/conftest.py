"""Fixtures for the pulpie engine. This folder imports torch lazily, since it may be absent."""

import socket

import pytest


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    from tests.checkpoint import build

    return build(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(autouse=True)
def model_code(tmp_path_factory, monkeypatch):
    """Set the folder that transformers copies a model's code to."""
    folder = tmp_path_factory.getbasetemp() / "modules"
    monkeypatch.setenv("HF_MODULES_CACHE", str(folder))


@pytest.fixture
def free_url(monkeypatch):
    """Set PULPIE_URL to a port where nothing listens, and return it."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        url = f"http://127.0.0.1:{taken.getsockname()[1]}"
    monkeypatch.setenv("PULPIE_URL", url)
    return url
