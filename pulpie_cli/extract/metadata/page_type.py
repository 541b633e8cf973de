"""Classify a page by type, and estimate how well its content was extracted."""

import math

from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.content import Extraction, Selection
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction

CONFIDENCE_WEIGHTS = {"bias": -0.254, "expected": 0.652, "article": 0.782}
"""A logistic regression on word F1 for unseen sites, from `python -m training.confidence`."""

# The mean word F1 of such pages.
_RECIPE_CONFIDENCE = 0.95
_THREAD_CONFIDENCE = 0.87

_TYPE_BY_SCHEMA_TYPE = {
    **dict.fromkeys(("Article", "NewsArticle", "BlogPosting", "ScholarlyArticle"), "article"),
    **dict.fromkeys(("DiscussionForumPosting", "QAPage"), "forum"),
}
# Added to the probability of a type that the page declares. Plug-ins call any page an article.
_DECLARED_TYPE_BONUS = {"article": 0.5, "forum": 1.0, "product": 1.0}
_EPSILON = 0.001  # Keeps a logit finite.
_BUILTIN_ENGINE = BuiltinEngine()


def classify_page(
    extraction: Extraction, head: PageHead, *, is_thread: bool, has_price: bool
) -> tuple[str, float]:
    """Return the page's type, and the confidence in its content: the word F1 to expect.

    `has_price` is whether the page offers one product at a price.
    """
    if is_thread:
        return "forum", _THREAD_CONFIDENCE
    if (selection := extraction.selection) is None:
        if extraction.recipe:
            return "documentation", _RECIPE_CONFIDENCE
        # The whole page was kept, as one that pulpie composed is.
        return "forum" if head.declared_types[0] == "forum" else "article", 1.0
    prediction = selection.prediction
    if not prediction.page_types:  # The Pulpie model gives only labels.
        prediction = _BUILTIN_ENGINE.predict(selection.layout, head)
    declared = {_TYPE_BY_SCHEMA_TYPE.get(name) for name in head.declared_types}
    if has_price:
        declared.add("product")
    scores = {
        name: probability + _DECLARED_TYPE_BONUS.get(name, 0) * (name in declared)
        for name, probability in prediction.page_types.items()
    }
    features = confidence_features(selection, prediction)
    logit = sum(CONFIDENCE_WEIGHTS[name] * value for name, value in features.items())
    return max(scores, key=scores.__getitem__), round(1 / (1 + math.exp(-logit)), 2)


def confidence_features(selection: Selection, prediction: Prediction) -> dict[str, float]:
    """Return the inputs of the regression, chiefly the F1 to expect if the scores are right."""
    import numpy as np

    sizes = np.array([len(block.text) for block in selection.layout.blocks], np.float64)
    kept, content = np.array(selection.kept), prediction.scores * sizes
    kept_size = float(sizes[kept].sum())
    expected = 2 * float(content[kept].sum()) / (kept_size + float(content.sum()) + 1)
    expected = min(max(expected, _EPSILON), 1 - _EPSILON)
    return {
        "bias": 1,
        "expected": math.log(expected / (1 - expected)),
        "article": prediction.page_types["article"],
    }
