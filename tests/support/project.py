"""A user's repository with the suites in it, run through pytest itself."""

import json
import os
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import junitparser
import pytest

from releasegate.fixtures.cli.init import write_starter

ROOT = Path(__file__).parents[2]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOSTILE = "=1+1 <script>window.broken=1</script> ]]> | \0 \x1b[2J `*a*` [b](c) &amp; \"'"

# Finding and loading the installed plugins takes a third of a small run's time.
_OWN_PLUGIN_ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "releasegate.fixtures.plugin"}
_CONFTEST = """
import itertools, os, signal, time, pytest
from releasegate.fixtures.engines.base import Answer, EngineError
from support.scripted import chance, right, scripted_model

asked = itertools.count()

def reply(request):
{reply}

def pytest_gate_engine(target):
    if target.engine == "scripted":
        return scripted_model(target, reply)
    if target.engine == "perfect":
        return scripted_model(target, right)
"""


@dataclass
class Run:
    result: pytest.RunResult
    folder: Path
    record: dict | None
    log: list[str]

    @property
    def code(self):
        return self.result.ret

    @property
    def text(self):
        return f"{self.result.stdout}\n{self.result.stderr}"

    @property
    def cases(self):
        return {case["id"]: case for case in self.record["cases"]}

    @property
    def case(self):
        (case,) = self.record["cases"]
        return case

    @property
    def samples(self):
        with (self.folder / "gate-out/samples.jsonl").open() as lines:
            return [json.loads(line) for line in lines]

    @property
    def junit(self):
        return {case.name: case for suite in junitparser.JUnitXml.fromfile(self.folder / "junit.xml") for case in suite}

    @property
    def verdict(self):
        return (self.folder / "gate-out/summary.md").read_text().splitlines()[0].removeprefix("## ")

    def properties(self, name):
        return [(entry.name, entry.value) for entry in self.junit[name].child(junitparser.Properties)]

    def events(self, kind):
        return [line.split()[1] for line in self.log if line.startswith(kind)]

    def assert_refused(self, *words):
        assert self.code == pytest.ExitCode.USAGE_ERROR, self.text
        assert not self.log
        assert "Traceback" not in self.text
        assert self.text.count("ERROR:") == 1
        for word in words:
            assert word in str(self.result.stderr)

    def assert_error(self, *words):
        assert self.code == pytest.ExitCode.TESTS_FAILED, self.text
        assert (self.case["outcome"], self.case["score"]) == ("error", None)
        (problem,) = self.junit[self.case["id"]].result
        assert isinstance(problem, junitparser.Error)
        for word in words:
            assert word in problem.text


class Project:
    def __init__(self, pytester, model):
        self.pytester, self.path, self.model = pytester, pytester.path, model
        write_starter(self.path)
        pytester.makeini("[pytest]")
        self.script("return right(request)")
        self.configure()

    def script(self, reply, more=""):
        body = textwrap.indent(textwrap.dedent(reply).strip(), "    ")
        self.pytester.makeconftest(_CONFTEST.format(reply=body) + textwrap.dedent(more))
        # Python would reuse bytecode if the new script had the old one's size and second.
        shutil.rmtree(self.path / "__pycache__", ignore_errors=True)

    def configure(self, tables="", tasks=("niah_single_1",), **settings):
        """Write the gate file. `tables` continues under [ruler]."""
        settings = {"model": str(self.model), "engine": "scripted", "lengths": ["1k"], "suites": ["ruler"], **settings}
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value is not None]
        lines += ["[ruler]", f"tasks = {json.dumps(tasks)}" if tasks else "", textwrap.dedent(tables)]
        (self.path / "gate.toml").write_text("\n".join(lines))

    def run(self, *options, marker="ruler", path="suites", subprocess=False):
        log, record = self.path / "engine.log", self.path / "gate-out/run.json"
        log.unlink(missing_ok=True)
        arguments = path, *(["-m", marker] if marker else []), "--junitxml=junit.xml", *options
        if subprocess or "-n" in options:
            result = self.pytester.runpytest_subprocess(*arguments)
        else:
            with patch.dict(os.environ, _OWN_PLUGIN_ALONE):
                result = self.pytester.runpytest(*arguments)
        return Run(
            result,
            self.path,
            json.loads(record.read_text()) if record.exists() else None,
            log.read_text().splitlines() if log.exists() else [],
        )
