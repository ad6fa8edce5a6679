"""How well scores tell two groups of problems apart, and whether their text alone does."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.stats import mannwhitneyu
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier

from releasegate.detectors.logittrace.reading import Labels, Values
from releasegate.generators.contamination.problem import Problem

_FOLDS = 5
GIVEAWAY_AUC = 0.65


class Separation(BaseModel):
    auc: float
    p_value: float

    @classmethod
    def of(cls, scores: Values, labels: Labels) -> "Separation":
        test = mannwhitneyu(scores[labels], scores[~labels], alternative="greater")
        # Equal scores all round have no p-value.
        return cls(auc=test.statistic / labels.sum() / (~labels).sum(), p_value=np.nan_to_num(test.pvalue, nan=1))

    @property
    def gives_labels_away(self) -> bool:
        return self.auc >= GIVEAWAY_AUC and self.p_value < 0.001


def held_out_parts(labels: Labels) -> list[Labels]:
    """Folds by position within a class, so that all forms of a problem, or an item and its twin, stay together."""
    place = np.where(labels, labels.cumsum(), (~labels).cumsum())
    return [place % _FOLDS == fold for fold in range(_FOLDS)]


def by_text_alone(first: Sequence[Problem], second: Sequence[Problem]) -> Separation:
    """Ridge regression on character trigrams, cross-validated. It knows nothing of any model."""
    vectorizer = TfidfVectorizer(analyzer=_trigrams, sublinear_tf=True)
    counts = vectorizer.fit_transform([problem.text for problem in (*first, *second)])
    labels = np.arange(counts.shape[0]) < len(first)
    scores = np.zeros(len(labels))
    for held_out in held_out_parts(labels):
        classifier = RidgeClassifier(class_weight="balanced").fit(counts[~held_out], labels[~held_out])
        scores[held_out] = classifier.decision_function(counts[held_out])
    return Separation.of(scores, labels)


def _trigrams(text: str) -> list[str]:
    """With case and spacing as they are: a scraper's habits are the commonest giveaway."""
    return [text[start : start + 3] for start in range(len(text) - 2)]
