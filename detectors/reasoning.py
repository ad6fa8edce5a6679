"""Scoring only what follows a reasoning trace. Every engine's text is split here."""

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
        if self._may_be_unmarked_trace(text):
            return False
        final = self._final_answer(text)
        if question := self.sample.question:
            final = before_restatement(question, without_question(question, final))
        return metrics.is_settled(self.sample.metric, self.sample.references, final, self.sample.rivals)

    def grade(self, text: str, out_of_budget: bool) -> Grade:
        if out_of_budget and self._may_be_unmarked_trace(text):
            return Grade(0, unfinished=True)
        final = self._final_answer(text)
        scored = without_question(self.sample.question, final)
        if out_of_budget:
            scored = before_restatement(self.sample.question, scored, _LEAST_RESTATED_WORDS)
        score = metrics.score_answer(self.sample.metric, self.sample.references, scored, self.sample.rivals)
        return Grade(score, unfinished=out_of_budget and score < 1 and self._is_crowded_out(text, final))

    def _may_be_unmarked_trace(self, text: str) -> bool:
        """A model that is meant to think may skip the opening marker."""
        thinking = self.format.thinking
        return bool(thinking.budget) and thinking.end not in text and not thinking.is_closed_by(self.sample.prompt)

    def _is_crowded_out(self, text: str, final: str) -> bool:
        """Whether a trace, and not a rambling answer, is what spent the budget."""
        thinking = self.format.thinking
        if not (thinking.start in text or thinking.end in text or thinking.is_opened_by(self.sample.prompt)):
            return False
        answer, budget = len(self.format.encode(final)), self.sample.budget
        return answer < budget - thinking.budget or answer < len(self.format.encode(text)) / 2

    def _final_answer(self, text: str) -> str:
        """All that stands outside any trace. A trace that never closes runs to the end."""
        thinking = self.format.thinking
        if thinking.is_opened_by(self.sample.prompt) or (thinking.budget and thinking.end in text):
            text = thinking.start + text
        before, *traces = text.split(thinking.start)
        final = before + "".join(trace.partition(thinking.end)[2] for trace in traces)
        if self.format.direct_opening:
            final = final.replace(self.format.direct_opening, "")
        return self.format.without_special_tokens(final) if self.format.keeps_special_tokens else final
