import json

import pytest

from releasegate.fixtures.cli import main
from releasegate.reports.record import read_run


@pytest.fixture
def matrix(project):
    project.configure(lengths=["1k", "2k", "3k"], samples=10)
    for length in ("1k", "2k", "3k"):
        project.run(f"--gate-lengths={length}", f"--gate-out={length}")
    return project


def refusal(capsys, *arguments):
    assert main(["report", *arguments]) == 2
    return capsys.readouterr().err


def test_joined_jobs_equal_one_run(matrix):
    matrix.run()
    assert main(["report", "1k", "2k", "3k", "--check"]) == 0
    (joined, joined_samples), (whole, samples) = (read_run(matrix.path / name) for name in ("gate-report", "gate-out"))
    assert (joined.cases, joined.tokens, joined_samples) == (whole.cases, whole.tokens, samples)


def test_one_red_job_makes_the_whole_red(matrix):
    matrix.script("return 'no'")
    matrix.run("--gate-lengths=2k", "--gate-out=again")
    assert main(["report", "1k", "again", "2k", "3k", "--check"]) == 1


def test_a_missing_part_is_refused(matrix, capsys):
    assert main(["report", "1k", "3k", "--parts=2"]) == 0
    assert "length 2k" in refusal(capsys, "1k", "3k")
    assert not (matrix.path / "gate-report/report.html").exists()
    assert "--parts=3, but 1" in refusal(capsys, "1k", "./1k", "--parts=3")
    assert "lost has no run.json" in refusal(capsys, "1k", "lost")
    matrix.script("raise KeyboardInterrupt")
    matrix.run("--gate-lengths=2k", "--gate-out=2k", subprocess=True)
    assert "partial run" in refusal(capsys, "1k", "2k", "3k")


@pytest.mark.parametrize("name", ["model", "weights"])
def test_mixed_models_are_refused(matrix, capsys, name):
    for part in ("1k", "2k"):
        record = json.loads((path := matrix.path / part / "run.json").read_text())
        record["provenance"][name] = part
        path.write_text(json.dumps(record))
    assert f"differ in {name}" in refusal(capsys, "1k", "2k", "3k")


def test_samples_that_were_cut_short_are_refused(matrix, capsys):
    path = matrix.path / "1k/samples.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert "lacks samples" in refusal(capsys, "1k")
