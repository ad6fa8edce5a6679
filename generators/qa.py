"""A question whose documents are hidden among others."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, cycle, islice
from random import Random
from typing import ClassVar, Literal

from releasegate.generators.atoms import distinct, seeded
from releasegate.generators.corpus import Corpus, Question, QuestionSet
from releasegate.generators.fitting import Draft
from releasegate.generators.inputs import InputError
from releasegate.generators.sample import Metric
from releasegate.generators.task import Setting, Task
from releasegate.generators.wording import Wording


class QuestionAnswering(Task):
    metric: ClassVar[Metric] = "any_of"
    can_pad: ClassVar[bool] = False
    kind: Literal["qa"] = "qa"
    hops: Literal[1, 2] = 1

    @property
    def smallest(self) -> int:
        return 0

    def budget(self, wording: Wording) -> int:
        return wording.qa.tokens_to_generate

    def data_digest(self, corpus: Corpus) -> str:
        return self._questions(corpus).digest

    def check(self, wording: Wording, corpus: Corpus, samples: int) -> None:
        questions = self._questions(corpus)
        if samples > questions.size:
            raise InputError(
                f"{samples} samples are planned, but the {self.hops}-hop questions of {corpus.name} number "
                f"{questions.size}. Pass --gate-samples={questions.size} or fewer, or use the complete file."
            )
        if questions.documents < 20:
            raise InputError(f"The {self.hops}-hop set of {corpus.name} has {questions.documents} documents; give 20.")

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        """`size` counts the documents beside those that hold the answer."""
        wording, questions = setting.wording.qa, self._questions(setting.corpus)
        question = questions.question(_order(setting.seed, self.hops, questions.size)[setting.index])
        chosen = [*question.gold, *islice(cycle(_distractors(rng, questions, question)), size)]
        rng.shuffle(chosen)
        context = wording.document_separator.join(
            wording.document_header.format(i=number) + questions.document(document)
            for number, document in enumerate(chosen, 1)
        )
        depth = chosen.index(question.gold[0]) / len(chosen) if len(question.gold) == 1 else None
        answers = list(question.answers)
        return Draft.fill(wording.template, wording.answer_prefix, context, answers, depth, query=question.text)

    def _questions(self, corpus: Corpus) -> QuestionSet:
        return corpus.one_hop if self.hops == 1 else corpus.two_hop


@lru_cache(maxsize=8)
def _order(seed: int, hops: int, questions: int) -> list[int]:
    """The same questions serve at every length, so that lengths differ in nothing else."""
    return seeded(seed, "questions", hops).sample(range(questions), questions)


def _distractors(rng: Random, questions: QuestionSet, question: Question) -> Iterator[int]:
    """Every other document once, the question's own neighbours first."""
    own = {*question.gold, *question.related}
    everything = islice(distinct(lambda: rng.randrange(questions.documents)), questions.documents)
    related = rng.sample(question.related, len(question.related))
    return chain(related, (document for document in everything if document not in own))
