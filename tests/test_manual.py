"""The manual's commands and examples, run as they are written, with a scripted engine behind `org/name`."""

import re
import shlex
import shutil
import textwrap
from glob import glob

import pytest

from releasegate.fixtures.cli import main
from support.project import ROOT
from support.server import Server

ANSWERS_ALL = """
    from support.nolima import find_needle
    message = request.prompt.message
    if request.prompt.history:
        return request.prompt.history[0]["content"]
    if message.startswith("What is"):
        return "Paris or Tokyo" if "capital" in message else str(eval(message[8:-1]))
    return find_needle(request)[0] if "excerpt" in message else right(request)
"""
SMALL = "[sweep]\ncontexts = 2\n[logittrace]\ngsm8k_forms = []"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [textwrap.dedent(body) for body in re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", text)]


@pytest.fixture
def follow(project, monkeypatch):
    """Runs a page's commands but those with a word of `without`, and gives their exit codes."""
    for name in ("org/name", "org/release", "quantized", "candidate"):
        shutil.copytree(project.model, project.path / name)
    monkeypatch.setenv("GATE_ENGINE", "scripted")
    project.script(ANSWERS_ALL)
    project.configure(SMALL, model="org/name", engine=None, samples=2, suites=["ruler"])

    def run(page, without=(), url=""):
        codes = []
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
            program, *words = shlex.split(line.replace("http://localhost:8000/v1", url), comments=True)
            if program in ("pytest", "releasegate") and not any(word in line for word in without):
                words = [path for word in words for path in (glob(word) if "*" in word else [word])]  # noqa: PTH207
                codes.append(project.pytester.runpytest(*words).ret if program == "pytest" else main(words))
        return codes

    return run


def test_the_readme(follow):
    assert follow("README.md") == [0, 0, 0]


def test_the_quick_start(project, follow):
    (project.path / "gate.toml").write_text(blocks("docs/quick-start.md", "toml")[0])
    assert follow("docs/quick-start.md") == [0, 0]
    assert "Ready to ship" in (project.path / "gate-out/summary.md").read_text()


def test_gate_a_merge(follow):
    # Two samples are a smoke test, which `report --check` refuses.
    assert follow("docs/how-to/gate-a-merge.md", without=["-m logittrace"]) == [0, 0, 0, 0, 2, 0, 0, 0, 2, 0]


def test_qualify_a_quantization(project, follow, monkeypatch):
    (project.path / "quantization.toml").write_text(blocks("docs/how-to/qualify-a-quantization.md", "toml")[0])
    monkeypatch.setenv("GATE_SAMPLES", "1")
    assert follow("docs/how-to/qualify-a-quantization.md", without=["vllm"]) == [0, 0, 0]


def test_gate_a_server(project, follow, sentencepiece, monkeypatch):
    server, page = (
        Server(sentencepiece, lambda exchange: exchange.answer("Nobody."), 8192),
        "docs/how-to/gate-a-server.md",
    )
    settings = blocks(page, "toml")[0].replace("http://localhost:8000/v1", server.url)
    small = "lengths = ['1k']\nsamples = 1\n[ruler]\ntasks = ['niah_single_2']\n"
    (project.path / "gate.toml").write_text(settings + small + SMALL)
    monkeypatch.delenv("GATE_ENGINE")
    assert follow(page, url=server.url) == [1, 1, 1, 1]
    server.stop()
    assert "error" not in (project.path / "gate-out/summary.md").read_text()


def test_read_a_failure(project, follow):
    project.configure(tasks=["vt"], lengths=["4k"], samples=2)
    project.script("return 'no'")
    assert follow("docs/how-to/read-a-failure.md") == [1, 0, 1, 1]


def test_own_benchmark(project, follow):
    page = "docs/how-to/own-benchmark.md"
    for name, language in (("capitals.csv", "csv"), ("gate.toml", "toml"), ("suites/test_support.py", "python")):
        (project.path / name).write_text(blocks(page, language)[0])
    assert follow(page) == [0, 0]


def test_add_a_suite(project, follow):
    page = "docs/how-to/add-a-suite.md"
    (source,) = blocks(page, "python")
    assert source in (ROOT / "examples/own_suite/conftest.py").read_text()
    project.script(ANSWERS_ALL, source)
    (project.path / "gate.toml").write_text(blocks(page, "toml")[0])
    assert follow(page) == [0]


def test_the_reference_and_method_pages(project, follow):
    assert follow("docs/reference/baselines.md") == [0, 0]
    for folder in ("parts/a", "releases/a"):
        shutil.copytree("gate-out", folder)
    (project.path / "facts.csv").write_text(blocks("docs/reference/data.md", "(?:csv|text)")[-1])
    assert follow("docs/reference/commands.md", without=["calibrate"]) == [0, 0, 2, 0, 0, 0, 0, 0]
    assert [follow(f"docs/method/{suite}.md") for suite in ("ruler", "nolima")] == [[0], [0]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
