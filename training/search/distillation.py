"""Find static word vectors whose sums come closest to a language model's sentence embeddings."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

Matrix = NDArray[np.floating]

# Its vectors ranked better than those of all-MiniLM-L6-v2, or of the two together.
TEACHER = "sentence-transformers/all-mpnet-base-v2"
MAX_TOKENS = 48
BATCH_SIZE = 64
# With 128, the vectors alone put the answer in the top five for 2 fewer questions in 100.
DIMENSIONS = 256
PRIOR_LENGTH = 0.7
RIDGE = 0.5
ITERATIONS = 12


def distil(
    words: Sequence[Sequence[str]], sentences: Sequence[str], bags: Sequence[Sequence[int]]
) -> Matrix:
    """Return a vector for each group of `words`. `bags` lists the groups in each sentence.

    A group that few sentences have stays near the model's embedding of its words alone.
    """
    embeddings = iter(embed([word for group in words for word in group]))
    prior = np.array([np.mean([next(embeddings) for _ in group], axis=0) for group in words])
    prior -= prior.mean(axis=0)
    prior *= PRIOR_LENGTH / np.linalg.norm(prior, axis=1, keepdims=True)
    targets = embed(sentences)
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets)[1][:, : -DIMENSIONS - 1 : -1]
    return fit_ridge(bags, targets @ axes, prior @ axes)


@torch.inference_mode()
def embed(texts: Sequence[str]) -> Matrix:
    """Return the teacher's unit vector for each text."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16)
    ids = tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
    sums = torch.zeros(len(texts), model.config.hidden_size)
    # Texts of one length need no padding.
    for batch in torch.tensor(list(map(len, ids))).argsort().split(BATCH_SIZE):
        inputs = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
        states = model(**inputs).last_hidden_state.float()
        sums[batch] = (states * inputs["attention_mask"][..., None]).sum(dim=1)
    return torch.nn.functional.normalize(sums).numpy()


def fit_ridge(bags: Sequence[Sequence[int]], targets: Matrix, prior: Matrix) -> Matrix:
    """Solve for the vectors by conjugate gradients, one dimension at a time."""
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    columns = np.array([column for bag in bags for column in bag])
    values = np.bincount(rows)[rows] ** -0.5
    diagonal = np.bincount(columns, values**2, len(prior)) + RIDGE

    def forward(weights: Matrix) -> Matrix:
        return np.bincount(rows, values * weights[columns], len(bags))

    def backward(errors: Matrix) -> Matrix:
        return np.bincount(columns, values * errors[rows], len(prior))

    def solve(target: Matrix, weights: Matrix) -> Matrix:
        residual = backward(target - forward(weights))
        direction = residual / diagonal
        for _ in range(ITERATIONS):
            size = residual @ (residual / diagonal)
            change = backward(forward(direction)) + RIDGE * direction
            step = size / (direction @ change)
            weights, residual = weights + step * direction, residual - step * change
            direction = residual / diagonal + residual @ (residual / diagonal) / size * direction
        return weights

    return np.array(list(map(solve, targets.T.copy(), prior.T.copy()))).T
