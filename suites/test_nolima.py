"""NoLiMa: retrieval when the question and the needle share no words."""

import pytest

from releasegate import Verdict, nolima

pytestmark = pytest.mark.nolima


@pytest.mark.gate_cases(build=nolima.base_cases)
def test_base(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation


@pytest.mark.gate_cases(build=nolima.depth_cases)
def test_depth(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation


@pytest.mark.gate_cases(build=nolima.length_cases)
def test_length(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation
