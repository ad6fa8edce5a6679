import pytest


@pytest.fixture
def both_verdicts(project):
    """Gates the 135M model on a server by RULER and the sweep, with the smallest plans and no setting of an engine."""

    def run_gate(url, *options):
        project.configure("[sweep]\ncontexts = 1\nbase_floor = 10", model=None, engine=None, samples=2)
        run = project.run(f"--gate-url={url}", "-k", "not depth", *options, marker="ruler or sweep")
        assert run.record, run.text
        assert {case["suite"] for case in run.record["cases"] if case["score"]} == {"ruler", "sweep"}, run.text
        assert {case["outcome"] for case in run.record["cases"]} <= {"passed", "failed"}, run.text
        return run

    return run_gate
