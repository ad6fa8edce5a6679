"""Own benchmarks in a user's project."""

import textwrap

_TEST_FILE = """
import pytest
from releasegate import Question, benchmark_case

{before}

def cases(gate):
    return [benchmark_case(gate, "quiz", {arguments})]

@pytest.mark.gate_cases(build=cases)
def test_own(verdict):
    assert verdict.passed, verdict.explanation
"""


def run_own(project, arguments, *options, before=""):
    """`arguments` are those of `benchmark_case` after the task, as source code."""
    path = project.path / "suites/test_own.py"
    path.write_text(_TEST_FILE.format(before=textwrap.dedent(before), arguments=arguments))
    # Python would reuse bytecode if the new file had the old one's size and second.
    for compiled in path.parent.glob("__pycache__/test_own*"):
        compiled.unlink()
    return project.run(*options, marker=None, path="suites/test_own.py")
