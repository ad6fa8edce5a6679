"""Scoring only what follows a reasoning trace. Every engine's text is split here."""

from dataclasses import dataclass

from releasegate.detectors import metrics
from releasegate.detectors.mistakes import Mistake, mistake
from releasegate.detectors.restating import before_restatement, without_question
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import CUED_METRICS, Sample, Scorer

# A shorter ending that matches the question's opening may well be the answer.
_LEAST_RESTATED_WORDS = 3


@dataclass(frozen=True)
class Grade:
    score: float
    unfinished: bool
    """Thinking used up the budget, so the score with a larger one is unknown."""
    mistake: Mistake | None = None


@dataclass(frozen=True)
class Grader:
    sample: Sample
    format: PromptFormat

    def is_settled(self, text: str) -> bool:
        if isinstance(self.sample.metric, Scorer) or self._may_be_unmarked_trace(text):
            return False
        final, has_ended = self._first_passage(self._final_answer(text))
        if question := self.sample.question:
            final = before_restatement(question, without_question(question, final))
        return has_ended or metrics.is_settled(self.sample.metric, self.sample.references, final, self.sample.rivals)

    def grade(self, text: str, out_of_budget: bool) -> Grade:
        if out_of_budget and self._may_be_unmarked_trace(text):
            return Grade(0, unfinished=True, mistake="cut off")
        final = self._final_answer(text)
        score = self._score(text, final, out_of_budget)
        if score == 1:
            return Grade(score, unfinished=False)
        return Grade(
            score, out_of_budget and self._is_crowded_out(text, final), mistake(self.sample, final, out_of_budget)
        )

    def _score(self, text: str, final: str, out_of_budget: bool) -> float:
        sample = self.sample
        if isinstance(sample.metric, Scorer):
            # The blank lines after a trace belong to the template. All else is left for the scorer to judge.
            reply = final.lstrip() if self.format.thinking.end in text else final
            return metrics.own_score(sample.metric, sample.references, reply)
        final, has_ended = self._first_passage(final)
        scored = without_question(sample.question, final)
        if is_cut_off := out_of_budget and not has_ended:
            scored = before_restatement(sample.question, scored, _LEAST_RESTATED_WORDS)
        return metrics.score_answer(sample.metric, sample.references, scored, sample.rivals, is_cut_off)

    def _first_passage(self, final: str) -> tuple[str, bool]:
        """A base model does not end its turn, but makes up more questions. Its answer ends at the first blank line."""
        if self.sample.metric not in CUED_METRICS or self.format.is_chat or self.format.prefix_place != "assistant":
            return final, False
        passage, blank_line, _ = final.lstrip().partition("\n\n")
        return passage, bool(blank_line)

    def _may_be_unmarked_trace(self, text: str) -> bool:
        """A model that is meant to think may skip the opening marker."""
        thinking = self.format.thinking
        return bool(thinking.budget) and thinking.end not in text and not thinking.is_closed_by(self.sample.prompt)

    def _is_crowded_out(self, text: str, final: str) -> bool:
        """Whether a trace, and not a rambling answer, is what spent the budget."""
        thinking = self.format.thinking
        if not (thinking.start in text or thinking.end in text or thinking.is_opened_by(self.sample.prompt)):
            return False
        answer, budget = self.format.estimate(final), self.sample.budget
        return answer < budget - thinking.budget or answer < self.format.estimate(text) / 2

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
