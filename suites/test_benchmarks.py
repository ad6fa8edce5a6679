"""Your own benchmarks: each `[benchmarks.NAME]` table of the gate file, and each suite that a plugin adds."""

import pytest

from releasegate import Verdict


# Without `build`, the test takes every suite that has no test file of its own, and marks each case with its suite.
@pytest.mark.gate_cases
def test_case(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation
