"""The sweep: many questions on each context, across the whole window. It is cheap enough for every merge."""

import pytest

from releasegate import Verdict, sweep

pytestmark = pytest.mark.sweep


@pytest.mark.gate_cases(build=sweep.length_cases)
def test_sweep_length(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation


@pytest.mark.gate_cases(build=sweep.pooled_cases)
def test_sweep_pooled(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation
