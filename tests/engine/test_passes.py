"""Our ways through a model, against the model's own code as the library runs it."""

import random
import shutil

import pytest

from pulpie_cli.extract.encoder.options import ModelName

pytestmark = pytest.mark.model

# Grouped heads and biases, and chunks on both sides of the sizes that work is cut into.
SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "attention_bias": True,
    "initializer_range": 0.2,
}
LENGTHS = (700, 3, 129, 1100)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from tests.checkpoint import build

    return build(tmp_path_factory.mktemp("grouped"), **SHAPE)


def compare(folder, dtype="float32"):
    """The pass that is chosen, its attention, and its relative error on a batch."""
    import torch
    from pulpie import Extractor

    from pulpie_cli.extract.encoder.loading import load_model
    from pulpie_cli.extract.encoder.passes import quickest_pass

    draw = random.Random(4)
    chunks = [tuple(draw.choices(range(5, 100), k=length)) for length in LENGTHS]
    places = [sorted(draw.sample(range(length), 1 + length // 20)) for length in LENGTHS]
    stock = Extractor(folder, device="cpu").model
    model = load_model(ModelName.parse(folder), torch.device("cpu"), dtype).model
    with torch.inference_mode():
        chosen = quickest_pass(model, dtype, chunks[0][:30])
        found = chosen.logits(chunks, places)
        ids = [torch.tensor([chunk]) for chunk in chunks]
        logits = [stock(each, torch.ones_like(each)).logits[0] for each in ids]
    wanted = torch.cat([each[own] for each, own in zip(logits, places, strict=True)])
    error = float((found - wanted).norm() / wanted.norm())
    return type(chosen).__name__, model.config._attn_implementation, error


@pytest.mark.parametrize(("dtype", "most"), [("float32", 1e-4), ("bfloat16", 0.05)])
def test_the_direct_pass_gives_the_models_logits(folder, dtype, most):
    chosen, _, error = compare(folder, dtype)
    assert chosen == "DirectPass"
    assert error < most


@pytest.mark.parametrize("name", ["fused_in_tiles", "multiplied_in_tiles"])
def test_each_devices_attention_is_the_same_sum(name):
    import torch

    from pulpie_cli.extract.encoder import attention

    queries, keys, values = torch.randn(3, 2, 1100, 8, generator=torch.manual_seed(5))
    wanted = (queries @ keys.mT / 8**0.5).softmax(-1) @ values
    torch.testing.assert_close(getattr(attention, name)(queries, keys, values), wanted)


SCALED = {"rope_scaling": {"rope_type": "linear", "factor": 2.0}}
# A change to the model's code, a change to its config, and the attention that must then be used.
UNKNOWN = {
    "another scale": ("tokens(input_ids)", "tokens(input_ids) * 9", {}, "sdpa"),
    "another head": ("classifier(states)", "classifier(states.tanh())", {}, "sdpa"),
    "stretched positions": ("", "", SCALED, "sdpa"),
    "one way under sdpa": ("=mask,", "=None if attention_mask.all() else mask,", SCALED, "eager"),
}


@pytest.mark.parametrize("case", UNKNOWN)
def test_code_that_differs_is_run_its_own_way(case, folder, tmp_path):
    from tests.checkpoint import edit_config, write_code

    old, new, config, attention = UNKNOWN[case]
    changed = str(shutil.copytree(folder, tmp_path / case.replace(" ", "_")))
    write_code(changed, old, new)
    edit_config(changed, **config)
    assert compare(changed) == ("OwnPass", attention, pytest.approx(0, abs=1e-4))


DTYPES = {
    "a CPU with bfloat16": ("cpu", True, 768, "bfloat16"),
    "a CPU without": ("cpu", False, 768, "float32"),
    "a narrow model": ("cpu", True, 16, "float32"),
    "a recent GPU": ("cuda", True, 768, "bfloat16"),
    "an old GPU": ("cuda", False, 768, "float32"),
    "Apple's GPU": ("mps", True, 768, "float32"),
}


@pytest.mark.parametrize("case", DTYPES)
def test_bfloat16_is_chosen_only_where_the_hardware_has_it(case, monkeypatch):
    import torch

    from pulpie_cli.extract.encoder.device import best_dtype

    device, has_it, width, expected = DTYPES[case]
    monkeypatch.setattr("torch.backends.mkldnn.is_available", lambda: True)
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx512_bf16": has_it})
    monkeypatch.setattr(
        "torch.cuda.is_bf16_supported", lambda including_emulation: has_it or including_emulation
    )
    assert best_dtype(torch.device(device), width) == expected
