"""A page of each kind, from real runs of a scripted model."""

from releasegate.fixtures.cli import main
from support.leaks import CONTROLS, ITEMS, problems, write_problems
from support.scripted import FAULTY

_TABLES = """
[sweep]
contexts = 5
[logittrace]
gsm8k_forms = []
custom.quiz.original = { items = "items.jsonl", controls = "controls.jsonl" }
"""
_ACCEPT = '[[accept]]\ntasks = ["vt"]\nreason = "known"'
_BLIND = "return 'No.' if 1 / 3 < place(request)[0] < 2 / 3 else right(request)"


def write_pages(project):
    write_problems(project.path / "items.jsonl", problems(ITEMS))
    write_problems(project.path / "controls.jsonl", problems(CONTROLS))
    leaked = [problem.question for problem in problems(ITEMS[:25])]
    recite = f"return ''.join(q[len(q) // 2:] for q in {leaked!r} if q[:40] in request.prompt.text) or 'No.'"
    runs = {
        "passed": ("return right(request)", "ruler or sweep", "--gate-save-baseline=b.json"),
        "failed": (_BLIND, "ruler or sweep", "--gate-baseline=passed"),
        "erred": ("raise EngineError('Out of memory.')", "ruler"),
        "partial": ("return right(request)", "ruler", "-k", "vt"),
        "accepted": ("return 'No.' if 'LET ' in request.prompt.text else right(request)", "ruler"),
        "contamination": (recite, "logittrace"),
    }
    for name, (reply, marker, *options) in runs.items():
        tables = _TABLES + _ACCEPT * (name == "accepted")
        project.configure(tables, ["niah_single_1", "vt"], lengths=["1k", "2k"], samples=40, suites=["ruler", "sweep"])
        project.script(reply, FAULTY)
        project.run(f"--gate-out={name}", *options, marker=marker)
    main(["report", "failed", "contamination", "--out=joined"])
    main(["history", "passed", "failed"])
    main(["compare", "b.json", "passed", "failed"])
    pages = {name: project.path / name / "report.html" for name in [*runs, "joined"]}
    return pages | {kind: project.path / f"gate-{kind}/{kind}.html" for kind in ("history", "compare")}
