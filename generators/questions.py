"""A team's own benchmark: fixed questions, with the answers that count as right."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from releasegate.generators.atoms import seeded
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.numbers import NUMBER, first_number
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import Metric, Sample, scorer_versions

# RULER's metrics of the first two names match substrings, which finds a short answer such as "no" in any reply.
_METRICS: dict[str, Metric] = {
    "any_of": "any_word",
    "recall": "word_recall",
    "exact": "exact",
    "first_number": "first_number",
}


@dataclass(frozen=True)
class Question:
    prompt: str
    answers: str | Sequence[str]

    @property
    def references(self) -> tuple[str, ...]:
        return (self.answers,) if isinstance(self.answers, str) else tuple(self.answers)


@dataclass(frozen=True, eq=False)
class QuestionSamples:
    task: str
    length: int
    """A label for reports, or 0."""
    questions: Sequence[Question]
    most: int | None
    seed: int
    metric: Metric
    budget: int
    format: PromptFormat
    window: int | None

    @cached_property
    def inputs(self) -> dict[str, str]:
        content = digest(*(repr((question.prompt, question.references)) for question in self.questions))
        return {
            "seed": str(self.seed),
            "questions": content[:12],
            "scoring": f"{self.metric}, {self._room} tokens",
            **scorer_versions(self.metric, is_question=True),
        }

    @property
    def is_whole(self) -> bool:
        return len(self) == len(self.questions)

    def __len__(self) -> int:
        return min(len(self.questions), self.most or len(self.questions))

    def __getitem__(self, index: int) -> Sample:
        question = self.questions[self._order[index]]
        prompt = self.format.render(question.prompt, "")
        return Sample(prompt, question.references, _METRICS[self.metric], self._room, question=question.prompt)

    def check(self) -> None:
        if self.metric not in _METRICS:
            raise InputError(f"{self.task}: {self.metric!r} is not a metric. Choose from {', '.join(_METRICS)}.")
        for number, question in enumerate(self.questions, 1):
            answers = question.references if isinstance(question.answers, Sequence) else ()
            # An empty answer is part of any reply.
            if not (answers and all(isinstance(text, str) and text.strip() for text in (question.prompt, *answers))):
                raise InputError(
                    f"{self.task}, question {number}: give a prompt and answers as text, not {question!r:.200}."
                )
            for answer in answers if self.metric == "first_number" else ():
                if first_number(answer) is None or len(NUMBER.findall(answer)) > 1:
                    raise InputError(
                        f"{self.task}, question {number}: the answer {answer!r:.60} is not one number, so no reply "
                        "could match it. Correct it, or choose another metric."
                    )
        for index in range(len(self) if self.window else 0):
            if (needed := len(self[index].prompt.tokens) + self._room) > (self.window or 0):
                raise InputError(
                    f"{self.task}, question {self._order[index] + 1} needs {needed} tokens with its answer, "
                    f"but the window is {self.window}. Shorten it, or lower `budget`."
                )

    @property
    def _room(self) -> int:
        return self.budget + self.format.thinking.budget

    @cached_property
    def _order(self) -> list[int]:
        """An early stop is valid only in random order, and files are often sorted."""
        return seeded("questions", self.seed).sample(range(len(self.questions)), len(self.questions))
