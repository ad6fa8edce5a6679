import json

import pytest

from releasegate.fixtures.cli import main
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.record import read_run


@pytest.fixture
def matrix(project):
    project.configure(lengths=["1k", "2k", "3k"], samples=30)
    for length in ("1k", "2k", "3k"):
        project.run(f"--gate-lengths={length}", f"--gate-out={length}")
    return project


def refusal(capsys, *arguments):
    assert main(["report", *arguments]) == 2
    return capsys.readouterr().err


def test_joined_jobs_equal_one_run(matrix):
    matrix.run()
    assert main(["report", "1k", "2k", "3k", "--check"]) == 0
    (joined, joined_samples), (whole, samples) = (
        read_run(matrix.path / name, LAYOUTS) for name in ("gate-report", "gate-out")
    )
    assert (joined.cases, joined.tokens, joined_samples) == (whole.cases, whole.tokens, samples)


def test_one_red_job_makes_the_whole_red(matrix):
    matrix.script("return 'no'")
    matrix.run("--gate-lengths=2k", "--gate-out=again")
    assert main(["report", "1k", "again", "2k", "3k", "--check"]) == 1


def test_a_missing_part_is_refused(matrix, capsys):
    assert main(["report", "1k", "3k", "--parts=2"]) == 0
    for parts in (["1k"], ["1k", "3k"], ["1k", "3k", "--parts=2"]):
        assert "test_task[niah_single_1-2k]" in refusal(capsys, *parts, "--check")
    assert (matrix.path / "gate-report/summary.md").read_text().startswith("## Partial result")
    assert main(["report", "gate-report", "2k", "--out=whole", "--check"]) == 0
    assert "--parts=3, but 1" in refusal(capsys, "1k", "./1k", "--parts=3", "--out=gate-report")
    assert not list((matrix.path / "gate-report").iterdir())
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


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("--gate-engine=perfect", "engine"),
        ("--gate-engine-arg=dtype=float16", "dtype"),
        ("--gate-engine-arg=quantization=awq", "quantization"),
        ("--gate-engine-arg=revision=v2", "revision"),
        ("--gate-engine-arg=template=gate.toml", "argument_files"),
    ],
)
def test_a_suites_parts_must_share_their_setup(matrix, capsys, option, name):
    matrix.run("--gate-lengths=2k", "--gate-out=2k", option)
    assert f"The parts of ruler differ in {name}" in refusal(capsys, "1k", "2k", "3k")


def test_a_jobs_size_may_differ(matrix):
    sizes = "concurrency=4", "tensor_parallel_size=2", "max_model_len=4096"
    matrix.run("--gate-lengths=2k", "--gate-out=2k", *(f"--gate-engine-arg={size}" for size in sizes))
    assert main(["report", "1k", "2k", "3k", "--check"]) == 0


def test_every_needed_suite_must_be_there_and_may_have_its_own_engine(project, capsys):
    project.configure(samples=30, suites=["ruler", "nolima"])
    project.script("from support.nolima import find_needle\nreturn find_needle(request)[0]")
    project.run("--gate-out=ruler", "--gate-engine=perfect")
    project.run("--gate-out=nolima", marker="nolima")
    assert "also needs: nolima" in refusal(capsys, "ruler", "--check")
    assert main(["report", "ruler", "nolima", "--check"]) == 0


def test_samples_that_were_cut_short_are_refused(matrix, capsys):
    path = matrix.path / "1k/samples.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert "lacks samples" in refusal(capsys, "1k")
