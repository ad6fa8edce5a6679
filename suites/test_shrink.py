"""A small prompt that the model gets wrong, to debug on. Runs only with `-m shrink`."""

import pytest

from releasegate import Search


@pytest.mark.shrink
@pytest.mark.gate_search
def test_no_failing_prompt(search: Search) -> None:
    assert not search.smallest_failure, search.explanation
