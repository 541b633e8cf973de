"""A tiny checkpoint that the pulpie library loads as it does the real one."""

import string

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForTokenClassification, PreTrainedTokenizerFast

SPECIAL = ["<pad>", "<s>", "</s>", "<unk>", "<|sep|>"]


def build(folder, *, bias=(0.0, 0.0)):
    """Random weights that label some blocks main and some other, unless `bias` says otherwise."""
    vocabulary = {token: number for number, token in enumerate([*SPECIAL, *string.printable])}
    characters = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    characters.pre_tokenizer = pre_tokenizers.FixedLength(1)
    PreTrainedTokenizerFast(
        tokenizer_object=characters,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        unk_token="<unk>",
        additional_special_tokens=["<|sep|>"],
    ).save_pretrained(folder)
    torch.manual_seed(3)
    config = LlamaConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=8192,
        initializer_range=0.7,
        num_labels=2,
        pad_token_id=0,
    )
    model = LlamaForTokenClassification(config)
    model.score.bias.data = torch.tensor(bias)
    model.save_pretrained(folder)
    return str(folder)
