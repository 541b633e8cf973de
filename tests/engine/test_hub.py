"""Loading models by name, from a fake Hugging Face hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.loopback import Reply, Site

pytestmark = pytest.mark.model

OLD, NEW = "a" * 40, "b" * 40
NAMES = (
    *("orange-small", "feyninc/pulpie-orange-small"),
    *(f"owner/model@{OLD}", "owner/model@v1", "owner/model", f"owner/borrower@{OLD}"),
    *("owner/forbidden", "owner/unknown", "owner/cut-off", "owner/untrained"),
)
REFUSALS = {
    "forbidden": Reply(status=403),
    "unknown": Reply(status=404, headers={"X-Error-Code": "RepoNotFound"}),
    "cut-off": lambda _: None,
}
# In a process of its own, since the hub's libraries read HF_ENDPOINT only on import.
LOAD = """
import json, logging, sys
from huggingface_hub import constants
from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.extract.encoder.local import LocalLabeller
from pulpie_cli.extract.encoder.options import ModelName

assert constants.ENDPOINT.startswith("http://127.0.0.1:")
logging.basicConfig(level=logging.INFO)
for name in sys.argv[1:]:
    try:
        encoder = LocalLabeller(ModelName.parse(name))
        print(json.dumps([encoder.revision, encoder.label("<p>Text</p>").labels["1"]]))
    except ModelUnavailable as error:
        print(json.dumps(str(error)))
"""


def publish(site, name, folder, commit, branch):
    for file in Path(folder).iterdir():
        body = file.read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(body).hexdigest()}
        for revision in (commit, branch):
            site.pages[f"/{name}/resolve/{revision}/{file.name}"] = Reply(body, headers=headers)


def remove_classifier(folder):
    from safetensors.torch import load, save_file

    file = Path(folder, "model.safetensors")
    kept = {key: each for key, each in load(file.read_bytes()).items() if "classifier" not in key}
    save_file(kept, file, {"format": "pt"})
    return folder


@pytest.fixture(scope="module")
def loads(tmp_path_factory):
    """The result of loading each of NAMES in turn."""
    from tests.checkpoint import build, edit_config, write_code

    home = tmp_path_factory.mktemp("hub")
    with Site() as site:
        site.missing = Reply(status=404, headers={"X-Error-Code": "EntryNotFound"})
        old = build(home / "old", bias=(-1000.0, 1000.0))
        publish(site, "feyninc/pulpie-orange-small", old, OLD, "main")
        publish(site, "owner/model", old, OLD, "v1")
        edit_config(old, auto_map={"AutoConfig": "other/base--eurobert.EuroBertConfig"})
        publish(site, "owner/borrower", old, OLD, "main")
        new = build(home / "new", bias=(1000.0, -1000.0))
        write_code(new, "import torch", "1 / 0")
        publish(site, "owner/model", new, NEW, "main")
        publish(site, "owner/untrained", remove_classifier(build(home / "bare")), NEW, "main")
        for name, reply in REFUSALS.items():
            site.pages[f"/owner/{name}/resolve/main/config.json"] = reply
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        own = {"HF_ENDPOINT": site.origin, "HF_HOME": str(home), "PULPIE_HOME": str(home)}
        run = subprocess.run(
            [sys.executable, "-c", LOAD, *NAMES],
            env=inherited | own | {"no_proxy": "*"},
            capture_output=True,
            text=True,
            check=True,
        )
    results = dict(zip(NAMES, map(json.loads, run.stdout.splitlines()), strict=True))
    return SimpleNamespace(results=results, notices=run.stderr, paths=site.paths)


def test_only_the_first_download_states_the_licence(loads):
    assert [loads.results[name] for name in NAMES[:2]] == [[OLD, "main"]] * 2
    notice = "CC BY-NC 4.0, for non-commercial use only. Loading it runs the model's own code."
    assert loads.notices.count(notice) == 1


def test_a_revision_pins_the_weights_and_their_code(loads):
    assert loads.results[f"owner/model@{OLD}"] == loads.results["owner/model@v1"] == [OLD, "main"]
    assert "division by zero" in loads.results["owner/model"]


def test_a_revision_that_would_not_pin_the_code_is_refused(loads):
    assert "its code is in other/base, which that" in loads.results[f"owner/borrower@{OLD}"]
    assert not [path for path in loads.paths if "other/base" in path]


REASONS = {
    "owner/forbidden": "the hub answered with status 403",
    "owner/unknown": "the hub answered with status 404",
    "owner/cut-off": "it is not downloaded, and the hub cannot be reached",
    "owner/untrained": "it was not trained to label blocks",
}


@pytest.mark.parametrize("name", REASONS)
def test_an_unavailable_or_unusable_model_is_refused_with_the_reason(loads, name):
    assert loads.results[name].startswith(f"Cannot load the model {name}: {REASONS[name]}. Give")
