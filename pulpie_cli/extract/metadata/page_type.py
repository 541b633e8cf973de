"""What type of page this is, and how good the choice of its content is likely to be."""

import math
from typing import NamedTuple

from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.content import Selection
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.prediction import Prediction

_SECOND_OPINION = BuiltinEngine()  # The Pulpie model gives bare labels, and no type.
# A logistic fit to word F1 on sites that the model had not seen: `python -m training.confidence`.
CONFIDENCE_WEIGHTS = {"bias": -0.232, "expected": 0.674, "article": 0.623}
_DECLARED_TYPES = {
    **dict.fromkeys(("Article", "NewsArticle", "BlogPosting", "ScholarlyArticle"), "article"),
    **dict.fromkeys(("DiscussionForumPosting", "QAPage"), "forum"),
}
# What a page's own word adds to a type's chance. Plug-ins call all sorts of page an article.
_DECLARED_LEAD = {"article": 0.5, "forum": 1.0, "product": 1.0}
_LIMIT = 0.001  # keeps a logit finite


class Appraisal(NamedTuple):
    page_type: str
    confidence: float


# Each confidence is the mean word F1 of such pages.
BY_RECIPE = Appraisal("documentation", 0.95)
SAVED_THREAD = Appraisal("forum", 0.87)


def appraise(choice: Selection, head: PageHead, *, is_priced: bool) -> Appraisal:
    """`is_priced`: whether the page offers one product at a price."""
    opinion = choice.prediction
    if not opinion.page_types:
        opinion = _SECOND_OPINION.predict(choice.layout, head)
    logit = sum(
        CONFIDENCE_WEIGHTS[name] * value
        for name, value in confidence_features(choice, opinion).items()
    )
    declared = {_DECLARED_TYPES.get(kind) for kind in head.declared_types} | {
        "product" if is_priced else None
    }
    chances = {
        name: chance + _DECLARED_LEAD.get(name, 0) * (name in declared)
        for name, chance in opinion.page_types.items()
    }
    page_type = max(chances, key=chances.__getitem__)
    return Appraisal(page_type, round(1 / (1 + math.exp(-logit)), 2))


def confidence_features(choice: Selection, opinion: Prediction) -> dict[str, float]:
    """What foretells the F1. Chiefly, the F1 to expect if the model's chances are true."""
    import numpy as np

    sizes = np.array([len(block.text) for block in choice.layout.blocks], np.float64)
    kept, content = np.array(choice.kept), opinion.scores * sizes
    chosen = float(sizes[kept].sum())
    expected = 2 * float(content[kept].sum()) / (chosen + float(content.sum()) + 1)
    expected = min(max(expected, _LIMIT), 1 - _LIMIT)
    return {
        "bias": 1,
        "expected": math.log(expected / (1 - expected)),
        "article": opinion.page_types["article"],
    }
