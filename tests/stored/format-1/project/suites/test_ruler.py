"""RULER: retrieval, tracing, aggregation and question answering over long contexts."""

import pytest

from releasegate.fixtures import ruler
from releasegate.fixtures.sampling import Verdict

pytestmark = pytest.mark.ruler


@pytest.mark.gate_cases(build=ruler.task_cases)
def test_task(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation


# Optional, because a run of only some tasks has no 13-task mean.
@pytest.mark.gate_cases(build=ruler.mean_cases, optional=True)
def test_score(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation
