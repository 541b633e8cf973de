"""The examples and the training of the word vectors."""

import numpy as np
import pytest

from pulpie_cli.search.terms import word_term
from training.search.examples import QuestionPair, read_pairs


def test_each_pair_has_two_questions_and_an_answer():
    pairs = read_pairs()
    assert len(pairs) > 6000
    assert all(all(pair.questions) and pair.answer.strip() for pair in pairs)


@pytest.mark.model
def test_fine_tuning_brings_a_question_to_its_answer(monkeypatch):
    from training.search import fine_tuning

    monkeypatch.setattr(fine_tuning, "EPOCHS", 200)
    monkeypatch.setattr(fine_tuning, "LEARNING_RATE", 0.02)
    asked, written = ["folder", "undo", "biggest", "kill"], ["directory", "revert", "max", "abort"]
    pairs = [QuestionPair((q, q), answer) for q, answer in zip(asked, written, strict=True)]
    rows = {word_term(word): row for row, word in enumerate(asked + written)}

    def to_bag(terms):
        return [rows[term] for term in terms.split() if term in rows]

    def nearest_answers(vectors):
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return (unit[:4] @ unit[4:].T).argmax(axis=1).tolist()

    start = np.random.default_rng(0).normal(size=(8, 16))
    assert nearest_answers(start) != [0, 1, 2, 3]
    assert nearest_answers(fine_tuning.fine_tune(start, to_bag, [], pairs)) == [0, 1, 2, 3]
