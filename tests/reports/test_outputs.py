"""JUnit, the summary and the history, each read by a parser that is not ours."""

import csv
import html
import os
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest
import xmlschema
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from releasegate.fixtures.cli import main
from releasegate.reports.summary import summary
from releasegate.reports.text import markdown, one_line
from support.project import HOSTILE, ROOT
from support.records import full_run

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def mixed(project, request):
    """A pass, a failure, an accepted failure and an error, with hostile text throughout."""
    project.configure(
        "[[accept]]\ntasks = ['niah_single_3']\nreason = 'known | <b>'",
        tasks=["niah_single_1", "niah_single_2", "niah_single_3", "vt"],
        model=HOSTILE,
        tokenizer=str(project.model),
        window=2048,
        url="http://127.0.0.1:1/v1",
    )
    project.script(f"""
        if request.budget < 100: raise EngineError({HOSTILE!r})
        return right(request) if len(set(request.prompt.text.split())) < 120 else {HOSTILE!r}
    """)
    return project.run(*getattr(request, "param", ()))


@pytest.mark.parametrize("mixed", [("-n", "2")], indirect=True)
def test_junit_carries_the_figures_where_dashboards_look(mixed):
    assert sorted(case["outcome"] for case in mixed.cases.values()) == ["error", "failed", "passed", "xfailed"]
    cases = {case.get("name"): case for case in ElementTree.parse(mixed.folder / "junit.xml").iter("testcase")}
    assert {case.get("classname") for case in cases.values()} == {"suites.test_ruler"}
    assert cases.keys() == mixed.junit.keys()
    assert re.search(
        r"niah_single_1 at 1k: 100.0 .* >= 85 after", cases["test_task[niah_single_1-1k]"].findtext("system-out")
    )
    for name, case in mixed.cases.items():
        properties = {entry.get("name"): entry.get("value") for entry in cases[name].iter("property")}
        assert properties["model"].startswith("=1+1 <script>")
        if case["outcome"] != "error":
            assert all(float(properties[key]) == case[key] for key in ("score", "low", "high", "threshold", "samples"))
            assert int(properties["tokens"]) > 800 * case["samples"]


def test_junit_follows_the_public_schema(mixed):
    if not (schema := os.environ.get("RELEASEGATE_JUNIT_SCHEMA")):
        pytest.skip("set RELEASEGATE_JUNIT_SCHEMA to Jenkins's junit-10.xsd")
    tree = ElementTree.parse(mixed.folder / "junit.xml")
    # The schema has no place for a test case's properties, which pytest writes and Jenkins reads.
    for case in tree.iter("testcase"):
        case.remove(case.find("properties"))
    errors = [error.reason for error in xmlschema.XMLSchema(ROOT / schema).iter_errors(tree)]
    assert errors == []


def test_hostile_text_stays_text_in_markdown_csv_and_metrics(mixed):
    page = MARKDOWN.render((mixed.folder / "gate-out/summary.md").read_text(encoding="utf-8"))
    assert {*re.findall(r"<(\w+)", page)} <= {*"h2 p ul li strong table thead tbody tr th td pre code".split()}
    assert f"Model {one_line(HOSTILE)}: " in html.unescape(page)
    assert main(["history", "gate-out"]) == 0
    with (mixed.folder / "gate-history/history.csv").open(newline="") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {f"'{one_line(HOSTILE)}"}
    assert metrics(mixed.folder)["releasegate_release"][0].labels["model"] == one_line(HOSTILE)
    assert not {"\0", "\x1b"} & set(mixed.text)


@given(st.text(st.sampled_from("a_*`[]()<>|&#@;!~\\$: \n\0"), max_size=12))
def test_any_text_survives_a_markdown_cell(text):
    page = MARKDOWN.render(f"| h |\n|---|\n| a{markdown(text)}a |")
    assert html.unescape(re.findall("<td>([^<]*)</td>", page)[0]).replace("\u2060", "") == f"a{one_line(text)}a"


def test_the_summary_of_a_full_run_fits_a_pull_request_comment():
    assert len(summary(*full_run(planned=1))) < 65_536 / 3


def test_the_summary_is_appended_to_the_step_s_and_the_page_can_be_made_again(project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(step := project.path / "step.md"))
    step.write_text("earlier")
    project.run()
    out = project.path / "gate-out"
    written = {name: (out / name).read_bytes() for name in ("summary.md", "report.html")}
    assert step.read_bytes() == b"earlier\n" + written["summary.md"]
    assert written["summary.md"].startswith(b"## Ready to ship")
    for name in written:
        (out / name).unlink()
    assert main(["report", "gate-out", "--check"]) == 0
    assert written == {name: (out / name).read_bytes() for name in written}
    project.run("--gate-lengths=99k")
    assert not list(out.iterdir())


@pytest.mark.parametrize("option", ["--gate-save-baseline=/dev/null/x.json", "test_other.py"])
def test_a_red_run_never_reads_ready_to_ship(project, option):
    project.configure(samples=5)
    project.pytester.makepyfile(test_other="import pytest\n@pytest.mark.ruler\ndef test(): assert False")
    assert project.run(option).code == 1
    assert (project.path / "gate-out/summary.md").read_text().startswith("## Do not ship")
    assert main(["report", "gate-out", "--check"]) == 1


def test_the_recorded_command_repeats_the_run_without_secrets(project, monkeypatch):
    monkeypatch.setenv("GATE_SEED", "7")
    shutil.copy("gate.toml", "a b; $(c)")
    first = project.run("--gate-engine-arg=api_key=hunter22", "--gate-config=a b; $(c)", "-k", "single or vt")
    samples, command = first.samples, first.record["provenance"]["command"]
    assert not any(b"hunter22" in path.read_bytes() for path in (project.path / "gate-out").iterdir())
    assert "--gate-config=a b; $(c)" in shlex.split(command)
    monkeypatch.delenv("GATE_SEED")
    assert project.run(*shlex.split(command)[2:], marker=None).samples == samples


def metrics(folder):
    families = text_string_to_metric_families((folder / "gate-history/history.prom").read_text(encoding="utf-8"))
    return {family.name: family.samples for family in families}


def test_history_shows_a_sure_drop(project):
    project.run("--gate-out=releases/v9/out")
    project.script("return 'no'")
    project.run("--gate-out=releases/v10/out")
    shutil.copytree(ROOT / "tests/stored/format-1/run", project.path / "releases/old")
    (old := project.path / "releases/old/run.json").write_text(
        re.sub('"started": "[0-9]+', '"started": "2020', old.read_text())
    )
    assert main(["history", "releases/v9/out", "releases/v10/out", "releases/old"]) == 0
    found = metrics(project.path)
    assert found["releasegate_release"][0].labels["release"] == "v10/out"
    assert [found[f"releasegate_{name}"][0].value for name in ("score", "ready")] == [0, 0]
    assert not found["releasegate_change"]
    assert -100 < found["releasegate_change_at_best"][0].value < 0
