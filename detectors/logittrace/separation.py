"""How well scores tell two groups of problems apart, and whether their text alone does."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.stats import mannwhitneyu

from releasegate.detectors.logittrace.reading import Labels, Values
from releasegate.generators.contamination.problem import Problem

_FOLDS = 5
GIVEAWAY_AUC = 0.65


class Separation(BaseModel):
    auc: float
    p_value: float

    @classmethod
    def of(cls, scores: Values, labels: Labels) -> Separation:
        test = mannwhitneyu(scores[labels], scores[~labels], alternative="greater")
        # The p-value is NaN if all scores are equal.
        return cls(auc=test.statistic / labels.sum() / (~labels).sum(), p_value=np.nan_to_num(test.pvalue, nan=1))

    @property
    def gives_labels_away(self) -> bool:
        return self.auc >= GIVEAWAY_AUC and self.p_value < 0.001


def held_out_parts(labels: Labels) -> list[Labels]:
    """Cross-validation folds, assigned by position within each class so that an item and its twin share a fold."""
    place = np.where(labels, labels.cumsum(), (~labels).cumsum())
    return [place % _FOLDS == fold for fold in range(_FOLDS)]


def by_text_alone(first: Sequence[Problem], second: Sequence[Problem]) -> Separation:
    """How well the text alone separates two groups, by cross-validated ridge regression on character trigrams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier

    vectorizer = TfidfVectorizer(analyzer=_trigrams, sublinear_tf=True)
    counts = vectorizer.fit_transform([problem.text for problem in (*first, *second)])
    labels = np.arange(counts.shape[0]) < len(first)
    scores = np.zeros(len(labels))
    for held_out in held_out_parts(labels):
        classifier = RidgeClassifier(class_weight="balanced").fit(counts[~held_out], labels[~held_out])
        scores[held_out] = classifier.decision_function(counts[held_out])
    return Separation.of(scores, labels)


def _trigrams(text: str) -> list[str]:
    """Case and spacing are kept, since formatting left by a scraper is what most often tells two sources apart."""
    return [text[start : start + 3] for start in range(len(text) - 2)]
