"""A team's own benchmark: fixed questions, with the answers that count as right."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from releasegate.generators.atoms import seeded
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.numbers import NUMBER, answer_key, first_number
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import (
    CUED_METRICS,
    SCORER_VERSION,
    SOURCE,
    Message,
    Metric,
    Sample,
    Scorer,
    scorer_versions,
)


class _Scoring(NamedTuple):
    metric: Metric
    budget: int
    """The default. A reply that works its way to the answer needs room for that."""


# RULER's metrics of the first two names match substrings, which finds a short answer such as "no" in any reply.
METRICS = {
    "any_of": _Scoring("any_word", 64),
    "recall": _Scoring("word_recall", 64),
    "exact": _Scoring("exact", 64),
    "first_number": _Scoring("first_number", 64),
    "choice": _Scoring("choice", 512),
    "number": _Scoring("number", 1024),
    "f1": _Scoring("f1", 128),
}
_OWN_SCORER_BUDGET = 1024
_ROLES = ("system", "user", "assistant")


@dataclass(frozen=True)
class Question:
    """A question as text, or as a conversation that ends with the user's turn, and the answers that are right."""

    messages: str | Sequence[Message]
    answers: str | Sequence[str]
    source: str = field(default="", kw_only=True, repr=False)
    """Names it in errors and reports, such as by its file and line. By default it goes by its number."""

    @property
    def references(self) -> tuple[str, ...]:
        return (self.answers,) if isinstance(self.answers, str) else tuple(self.answers)

    @property
    def text(self) -> str:
        """The last turn."""
        return self.messages if isinstance(self.messages, str) else self.messages[-1]["content"]

    @property
    def history(self) -> list[Message]:
        turns = () if isinstance(self.messages, str) else self.messages[:-1]
        return [{"role": turn["role"], "content": turn["content"]} for turn in turns]

    @property
    def contents(self) -> list[str]:
        return [*(turn["content"] for turn in self.history), self.text]


def checked_questions(task: str, questions: Iterable[Question], metric: str | Scorer) -> list[Question]:
    """Each with its `source` filled in."""
    if not isinstance(metric, Scorer) and metric not in METRICS:
        raise InputError(f"{task}: {metric!r} is not a metric. Choose from {', '.join(METRICS)}.")
    checked = []
    for number, question in enumerate(questions, 1):
        if not isinstance(question, Question):
            raise InputError(f"{task}, question {number}: give a Question(messages, answers), not {question!r:.200}.")
        checked.append(question := replace(question, source=question.source or f"question {number}"))
        if problem := _conversation_problem(question.messages) or _answer_problem(question, metric):
            raise InputError(f"{task}, {question.source}: {problem}.")
    return checked


def _conversation_problem(messages: object) -> str | None:
    if isinstance(messages, str):
        return None
    if not (isinstance(messages, Sequence) and messages):
        return f"give the question as text or as a list of messages, not {messages!r:.200}"
    for turn in messages:
        if not (isinstance(turn, Mapping) and turn.get("role") in _ROLES and isinstance(turn.get("content"), str)):
            return f"a message needs a `role` ({', '.join(_ROLES)}) and text as `content`, unlike {turn!r:.200}"
        if others := [name for name, value in turn.items() if value and name not in ("role", "content")]:
            return f"a message has `{others[0]}`, which the model would not see. Put it into `content`, or remove it"
    if (last := messages[-1]["role"]) != "user":
        return f"the last message is the {last}'s. End the conversation with the user's, for the model to answer"
    return None


def _answer_problem(question: Question, metric: str | Scorer) -> str | None:
    answers = question.references if isinstance(question.answers, Sequence) else ()
    # An empty answer is part of any reply.
    if not (answers and all(isinstance(text, str) and text.strip() for text in (question.text, *answers))):
        return f"give a prompt and answers as text, not {question!r:.200}"
    for answer in answers:
        key = answer_key(answer) if metric == "number" else answer
        if metric in ("first_number", "number") and (first_number(key) is None or len(NUMBER.findall(key)) > 1):
            kind = "one number"
        elif metric == "choice" and not (len(key := key.strip()) == 1 and key.isascii() and key.isalpha()):
            kind = "a letter"
        else:
            continue
        return f"the answer {key!r:.60} is not {kind}, so no reply could match it. Correct it, or choose another metric"
    return None


def default_budget(metric: str | Scorer) -> int:
    return _OWN_SCORER_BUDGET if isinstance(metric, Scorer) else METRICS[metric].budget


@dataclass(frozen=True, eq=False)
class QuestionSamples:
    task: str
    length: int
    """The column in reports, or 0."""
    questions: Sequence[Question]
    most: int | None
    seed: int
    metric: str | Scorer
    budget: int
    format: PromptFormat
    window: int | None
    is_column: bool = False

    @cached_property
    def inputs(self) -> dict[str, str]:
        content = digest(
            *(repr((*question.history, question.text, question.references)) for question in self.questions)
        )
        own = {SCORER_VERSION: self.metric.version} if isinstance(self.metric, Scorer) else {}
        return {
            "seed": str(self.seed),
            "questions": content[:12],
            "scoring": f"{'own scorer' if own else self.metric}, {self._room} tokens",
            **(own or scorer_versions(self._metric, is_question=True)),
        }

    @property
    def is_whole(self) -> bool:
        return len(self) == len(self.questions)

    @property
    def tokens(self) -> int:
        return sum(self._sizes)

    def __len__(self) -> int:
        return min(len(self.questions), self.most or len(self.questions))

    def __getitem__(self, index: int) -> Sample:
        question = self.questions[self._order[index]]
        has_cue = self.metric in CUED_METRICS and not self.format.is_chat
        cue = "\nAnswer:" if has_cue and not question.text.rstrip().endswith(":") else ""
        prompt = self.format.render(question.text, cue, question.history)
        references = tuple(map(answer_key, question.references)) if self.metric == "number" else question.references
        return Sample(
            prompt, references, self._metric, self._room, traits={SOURCE: question.source}, question=question.text
        )

    def check(self) -> None:
        for index, size in enumerate(self._sizes if self.window else ()):
            if (needed := size + self._room) > (self.window or 0):
                fix = "Leave its column out with `lengths`" if self.is_column else "Shorten it"
                raise InputError(
                    f"{self.task}, {self.questions[self._order[index]].source} needs {needed} tokens with its answer, "
                    f"but the window is {self.window}. {fix}, or lower `budget`, now {self.budget}."
                )

    @cached_property
    def _sizes(self) -> list[int]:
        return [self[index].prompt.size for index in range(len(self))]

    @property
    def _metric(self) -> Metric | Scorer:
        return self.metric if isinstance(self.metric, Scorer) else METRICS[self.metric].metric

    @property
    def _room(self) -> int:
        return self.budget + self.format.thinking.budget

    @cached_property
    def _order(self) -> list[int]:
        """An early stop is valid only in random order, and files are often sorted."""
        return seeded("questions", self.seed).sample(range(len(self.questions)), len(self.questions))
