"""The names that users import, and the package that brings them."""

import re
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module

import pytest

import releasegate
from releasegate.fixtures import builtin
from support.project import ROOT


def test_the_reference_page_lists_just_the_public_names():
    table = (ROOT / "docs/reference/python.md").read_text().split("\n## ")[1]
    listed = {name for row in re.findall(r"(?m)^\| (`.*?) \|", table) for name in re.findall(r"`(\w+)", row)}
    assert listed == set(releasegate.__all__)
    assert all(getattr(releasegate, name) for name in listed)


def test_a_name_loads_only_what_it_needs():
    code = "import sys, releasegate; before = set(sys.modules); from releasegate import Question, Verdict, ruler\n"
    code += "assert 'pydantic' not in before and not {'torch', 'transformers', 'pyarrow'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("custom", "Question benchmark_case"),
        ("engines.base", "Answer Engine EngineError SerialEngine"),
        ("engines.local", "transformers_engine"),
        ("model", "Model"),
        ("sampling", "Verdict"),
        ("shrink", "Search"),
    ],
)
def test_a_name_is_also_in_its_own_package(module, names):
    for name in names.split():
        assert getattr(import_module(f"releasegate.fixtures.{module}"), name) is getattr(releasegate, name)


def test_the_first_release_s_starter_files_work_unchanged(project):
    shutil.rmtree(project.path / "suites")
    (project.path / "conftest.py").rename(project.path / "test_engine_plugin.py")
    shutil.copytree(ROOT / "tests/stored/format-1/project", project.path, dirs_exist_ok=True)
    project.pytester.syspathinsert()
    options = "-p", "test_engine_plugin", f"--gate-model={project.model}", "--gate-engine=scripted", "--gate-samples=2"
    run = project.run(*options, "--gate-lengths=1k", "-k", "niah_single_1 or base", marker="ruler or nolima")
    assert run.cases["test_task[niah_single_1-1k]"]["outcome"] == "passed"
    assert run.record["needed_suites"] == ["logittrace", "nolima", "ruler"]


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [
        path.parent for top in ("generators", "detectors", "reports", "fixtures") for path in (ROOT / top).rglob("*.py")
    ]
    assert {".".join(["releasegate", *folder.relative_to(ROOT).parts]) for folder in folders} <= set(listed)


def test_every_built_in_suite_has_its_marker():
    assert [suite.name for suite in builtin.pytest_gate_suites()] == list(builtin.MARKERS)


def test_reports_and_the_runner_name_no_suite():
    paths = [*(ROOT / "reports").glob("*.py"), *(ROOT / "reports/pages").iterdir(), ROOT / "fixtures/plugin/runner.py"]
    names = re.compile("|".join(builtin.MARKERS), re.IGNORECASE)
    assert not [path.name for path in paths if names.search(path.read_text())]
