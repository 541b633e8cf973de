"""Model checkpoints with random weights, which the pulpie library loads like the real one."""

import json
import string
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from tests import eurobert

SPECIAL_TOKENS = ["<pad>", "<s>", "</s>", "<unk>", "<|sep|>"]
TINY = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 1,
    "initializer_range": 0.7,
}


def character_tokenizer():
    vocabulary = {
        token: number for number, token in enumerate([*SPECIAL_TOKENS, *string.printable])
    }
    characters = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    characters.pre_tokenizer = pre_tokenizers.FixedLength(1)
    return characters


def build(folder, *, bias=(0.0, 0.0), tokenizer=None, focus=1.0, **shape):
    """Write a checkpoint to `folder`, and return its path.

    The default model is tiny, and labels some blocks as main content and some not, unless `bias`
    overrides it. `focus` scales the queries and keys, which sharpens attention.
    """
    tokenizer = tokenizer or character_tokenizer()
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        unk_token="<unk>",
        additional_special_tokens=["<|sep|>"],
    ).save_pretrained(folder)
    torch.manual_seed(3)
    config = eurobert.EuroBertConfig(
        **{"vocab_size": tokenizer.get_vocab_size(), **TINY, **shape},
        max_position_embeddings=8192,
        rope_theta=250_000.0,
        num_labels=2,
        pad_token_id=0,
        auto_map={
            "AutoConfig": "eurobert.EuroBertConfig",
            "AutoModelForTokenClassification": "eurobert.EuroBertForTokenClassification",
        },
    )
    model = eurobert.EuroBertForTokenClassification(config)
    model.classifier.bias.data = torch.tensor(bias)
    for layer in model.model.layers:
        layer.self_attn.q_proj.weight.data *= focus
        layer.self_attn.k_proj.weight.data *= focus
    model.save_pretrained(folder)
    write_code(folder)
    return str(folder)


def write_code(folder, old="", new=""):
    """Write the model's code beside its weights, replacing `old` with `new`."""
    code = Path(eurobert.__file__).read_text("utf-8")
    assert old in code
    Path(folder, "eurobert.py").write_text(code.replace(old, new), "utf-8")


def edit_config(folder, **changes):
    file = Path(folder, "config.json")
    file.write_text(json.dumps(json.loads(file.read_text("utf-8")) | changes), "utf-8")
