"""The loaded model, against the same one as the pulpie library runs it."""

import random
import shutil

import pytest

from pulpie_cli.extract.encoder.options import ModelName

pytestmark = pytest.mark.model

# Chunks of very different lengths, so that the batch is mostly padding.
LENGTHS = (700, 3, 129, 1100)
SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "attention_bias": True,
    "initializer_range": 0.2,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from tests.checkpoint import build

    return build(tmp_path_factory.mktemp("grouped"), **SHAPE)


def compare_with_library(folder, dtype="float32"):
    """Return the attention that is chosen, and the relative error of one batch's logits."""
    import torch
    from pulpie import Extractor

    from pulpie_cli.extract.encoder.model import load_model

    model = load_model(ModelName.parse(folder), torch.device("cpu"), dtype)
    rng, vocabulary = random.Random(4), [*range(5, 100), *[model.separator] * 5]
    chunks = [(*rng.choices(vocabulary, k=length), model.separator) for length in LENGTHS]
    library = Extractor(folder, device="cpu").model
    with torch.inference_mode():
        inputs = [torch.tensor([chunk]) for chunk in chunks]
        expected = torch.cat(
            [library(ids, torch.ones_like(ids)).logits[ids == model.separator] for ids in inputs]
        )
    error = (torch.cat(model.logits(chunks)) - expected).norm() / expected.norm()
    return model.network.config._attn_implementation, float(error)


@pytest.mark.parametrize(("dtype", "max_error"), [("float32", 1e-4), ("bfloat16", 0.05)])
def test_a_padded_batch_with_sdpa_gives_the_librarys_logits(folder, dtype, max_error):
    assert compare_with_library(folder, dtype) == ("sdpa", pytest.approx(0, abs=max_error))


def test_code_that_becomes_causal_under_sdpa_keeps_eager_attention(folder, tmp_path, caplog):
    from tests.checkpoint import write_code

    changed = str(shutil.copytree(folder, tmp_path / "causal"))
    write_code(changed, "=mask,", "=None if attention_mask.all() else mask,")
    assert compare_with_library(changed) == ("eager", pytest.approx(0, abs=1e-4))
    assert "it will run slower" in caplog.text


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
