"""Scoring only what follows a reasoning trace."""

from dataclasses import dataclass

from releasegate.detectors import metrics
from releasegate.detectors.restating import before_restatement, without_question
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import Sample

# A shorter ending that matches the question's opening may well be the answer.
_LEAST_RESTATED_WORDS = 3


@dataclass(frozen=True)
class Grade:
    score: float
    unfinished: bool
    """Thinking used up the budget, so the score with a larger one is unknown."""


@dataclass(frozen=True)
class Grader:
    sample: Sample
    format: PromptFormat

    def is_settled(self, text: str) -> bool:
        if self.format.thinking.budget and self.format.thinking.end not in text:
            return False
        if (final := self._final_answer(text)) is None:
            return False
        if question := self.sample.question:
            final = before_restatement(question, without_question(question, final))
        return metrics.is_settled(self.sample.metric, self.sample.references, final, self.sample.rivals)

    def grade(self, text: str, out_of_budget: bool) -> Grade:
        thinking, final = self.format.thinking, self._final_answer(text)
        if final is None or (thinking.budget and out_of_budget and thinking.end not in text):
            return Grade(0, unfinished=True)
        scored = without_question(self.sample.question, final)
        if out_of_budget:
            scored = before_restatement(self.sample.question, scored, _LEAST_RESTATED_WORDS)
        score = metrics.score_answer(self.sample.metric, self.sample.references, scored, self.sample.rivals)
        crowded_out = out_of_budget and final != text and self._tokens(final) < self.sample.budget - thinking.budget
        return Grade(score, unfinished=crowded_out and score < 1)

    def _tokens(self, text: str) -> int:
        return len(self.format.encode(text))

    def _final_answer(self, text: str) -> str | None:
        """None while the trace is open."""
        thinking = self.format.thinking
        opened = text.lstrip().startswith(thinking.start) or thinking.is_opened_by(self.sample.prompt)
        if thinking.end in text and (opened or thinking.budget):
            return text.split(thinking.end, 1)[1]
        return None if opened else text
