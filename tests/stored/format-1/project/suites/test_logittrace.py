"""LogitTrace: was this benchmark in the model's training data?"""

import pytest

from releasegate.fixtures import logittrace
from releasegate.fixtures.sampling import Verdict

pytestmark = pytest.mark.logittrace


# Optional, because the gate file can turn every benchmark off.
@pytest.mark.gate_cases(build=logittrace.fixture_cases, optional=True)
def test_fixture(verdict: Verdict) -> None:
    assert verdict.passed, verdict.explanation
