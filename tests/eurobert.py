"""A substitute for the model code that ships with the Pulpie weights, for test checkpoints.

Like EuroBERT, it uses Llama's layers and parameter names, with bidirectional attention.
"""

import torch
from transformers import LlamaConfig, LlamaModel, LlamaPreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, TokenClassifierOutput


class EuroBertConfig(LlamaConfig):
    model_type = "eurobert"


class EuroBertModel(LlamaModel):
    config_class = EuroBertConfig

    def forward(self, input_ids, attention_mask):
        states = self.embed_tokens(input_ids)
        rope = self.rotary_emb(states, torch.arange(input_ids.shape[1]).to(input_ids)[None])
        padding = (1 - attention_mask.to(states.dtype)) * torch.finfo(states.dtype).min
        mask = padding[:, None, None, :].expand(-1, 1, input_ids.shape[1], -1)
        for layer in self.layers:
            states = layer(states, attention_mask=mask, position_embeddings=rope)
        return BaseModelOutput(self.norm(states))


class EuroBertForTokenClassification(LlamaPreTrainedModel):
    config_class = EuroBertConfig

    def __init__(self, config):
        super().__init__(config)
        self.model = EuroBertModel(config)
        self.classifier = torch.nn.Linear(config.hidden_size, config.num_labels)
        self.post_init()

    def forward(self, input_ids, attention_mask):
        states = self.model(input_ids, attention_mask).last_hidden_state
        return TokenClassifierOutput(logits=self.classifier(states))
