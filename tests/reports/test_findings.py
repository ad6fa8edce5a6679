"""Scripted faults, each of which the first finding must name."""

import shlex

import numpy as np
import pytest

from releasegate.fixtures.cli import main
from support.findings import simulated_findings
from support.marks import slow
from support.scripted import FAULTY

TASKS = ["niah_single_1", "niah_multikey_1", "vt"]
FAULTS = {
    "position > 2048": "Facts past about token 2,048 of the prompt are lost",
    "1 / 3 < depth < 2 / 3": "Facts in the middle third of the context are lost",
    "size > 3000 and depth > 0.75": "From 4k on, facts in the last quarter of the context are lost",
    "size - position > 1024": "Facts more than about 1,024 tokens before the question are lost",
    "chance(request) < 0.4": "The score fell across the board",
}


def gated(project, reply, marker, **settings):
    settings = {"tasks": TASKS, "lengths": ["1k", "2k", "4k"], "samples": 40, **settings}
    project.configure("[sweep]\ncontexts = 6", **settings)
    project.script(reply, FAULTY)
    assert (
        project.run("--gate-engine=perfect", "--gate-save-baseline=b.json", "--gate-out=old", marker=marker).code == 0
    )
    return project.run("--gate-baseline=old", marker=marker)


@pytest.mark.parametrize("where", [*list(FAULTS)[:1], *map(slow, list(FAULTS)[1:])])
def test_where_the_sweep_loses_answers(project, where):
    run = gated(
        project, f"depth, position, size = place(request)\nreturn 'No.' if {where} else right(request)", "sweep"
    )
    (finding,) = run.record["findings"]
    assert finding["text"].startswith(FAULTS[where])
    assert "This is new since the baseline. What differs: engine (perfect then, scripted now)." in finding["text"]
    assert set(finding["cases"]) == {name for name, case in run.cases.items() if case["outcome"] == "failed"}


def test_with_other_prompts_a_kind_that_was_always_wrong_is_not_called_lost(project):
    weak = "'No.' if 'latest code' in request.prompt.message or {} else right(request)"
    project.configure("[sweep]\ncontexts = 16")
    project.script("return " + weak.format("False"))
    project.run("--gate-save-baseline=b.json", marker="sweep")
    project.configure("[sweep]\ncontexts = 16", chat_template=False)
    project.script("return " + weak.format("'guest' in request.prompt.answer_prefix"))
    (finding,) = project.run("--gate-baseline=b.json", marker="sweep").record["findings"]
    assert finding["text"].startswith('Questions of the kind "no shared words" are lost: 100 before, 0 now')
    assert "show no loss: 86 before, 86 now" in finding["text"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (
            "'No.' if 'LET ' in request.prompt.text else right(request)",
            "Answers in vt are lost: about 100 before, 0 now",
        ),
        slow("'No.' if 1 / 3 < place(request)[0] < 2 / 3 else right(request)", "Facts in the middle third"),
        ("'No.' if request.prompt.size > 1500 else right(request)", "From 2k on, answers are lost"),
        ("''", "Replies are empty across the board"),
        slow("'the the ' * 20", "Replies repeat themselves across the board"),
        slow("Answer(right(request)[:4], 'budget')", "Replies are cut off across the board"),
        slow('"I am sorry, I cannot help with that."', "Replies are refusals across the board"),
    ],
)
def test_what_breaks_in_ruler_despite_early_stops(project, reply, words):
    (finding,) = gated(project, f"return {reply}", "ruler", lengths=["1k", "2k"]).record["findings"]
    assert finding["text"].startswith(words)


def test_every_report_opens_with_it_and_its_command_shows_the_prompt_and_both_answers(project, capsys):
    reply = "return re.findall('[0-9]{7}', request.prompt.text)[0]"
    run = gated(project, reply, "ruler", tasks=["niah_multikey_1"], lengths=["1k"])
    (finding,) = run.record["findings"]
    assert "give another value from the prompt" in finding["text"]
    assert run.text.partition("= releasegate =")[2].splitlines()[1] == finding["text"]
    assert (project.path / "gate-out/summary.md").read_text().splitlines()[4][:30] == finding["text"][:30]
    first = next(case.result[0] for case in run.junit.values() if case.result)
    assert first.message.startswith(finding["text"])
    assert first.text.startswith(finding["text"])
    capsys.readouterr()
    assert main([*shlex.split(finding["command"])[1:], "--save=saved"]) == 0
    shown, sample = capsys.readouterr().out, run.samples[int(finding["command"].split()[-1])]
    assert f">>>{sample['expected'][0]}<<<" in shown
    assert f"now: '{sample['answer']}' scored 0 (another value)\nbefore: '{sample['expected'][0]}.' scored 1" in shown
    assert sample["question"] in shown
    assert project.run("--gate-replay=saved", "--gate-samples=1").samples[0]["prompt"] == sample["prompt"]


def test_show_says_what_it_cannot_show(project, capsys):
    gated(project, "return 'No.'", "sweep", lengths=["1k", "2k"])
    project.run("--gate-baseline=b.json", marker="sweep")
    assert main(["show", "gate-out", "2k", "3"]) == 0
    assert "before: scored 1. A baseline file holds no answers" in capsys.readouterr().out
    for arguments, words in [
        (["overall", "3"], "Name one of them: sweep/sweep-1k, sweep/sweep-2k"),
        (["swep-2k", "3"], "The nearest is 'sweep-2k'"),
        (["2k", "9999"], "did not use sample 9999"),
        (["2k", "3", "--set=seed=1"], "is not the run's"),
    ]:
        assert main(["show", "gate-out", *arguments]) == 2
        assert words in capsys.readouterr().err


def test_an_old_weakness_is_told_from_a_new_one(project):
    project.configure(tasks=TASKS, samples=60)
    project.script("return 'No.' if 'LET ' in request.prompt.text else right(request)")
    assert "No baseline tells" in project.run("--gate-save-baseline=b.json").record["findings"][0]["text"]
    project.script(
        "return right(request) if len(set(re.findall('[0-9]{7}', request.prompt.text))) > 1 else 'No.'", FAULTY
    )
    new, old = (finding["text"] for finding in project.run("--gate-baseline=b.json").record["findings"])
    assert new.startswith("Answers in niah_single_1 are lost")
    assert old.startswith("Answers in vt are often wrong")
    assert "not shown to be new: the baseline scored 0 there" in old


def test_errors_with_one_cause_are_one_finding(project):
    project.configure(tasks=TASKS)
    project.script("raise EngineError(f'Out of memory at {request.prompt.size} tokens.')")
    (finding,) = project.run().record["findings"]
    assert (len(finding["cases"]), "Out of memory" in finding["text"]) == (3, True)
    assert len(project.run(*shlex.split(finding["command"])[2:-1], marker=None).cases) == 1


def test_a_uniform_loss_is_given_no_place_even_if_contexts_fail_together():
    rng = np.random.default_rng(0)
    texts = [simulated_findings(rng, 0.1, 0.3, 0.1)[0].text for _ in range(10)]
    assert all(text.startswith("The score fell") for text in texts)


def test_candidates_are_set_against_the_first(project, capsys):
    gated(project, "return 'No.' if place(request)[0] > 0.75 else right(request)", "sweep", lengths=["1k", "2k"])
    project.run("--gate-engine=perfect", "--gate-out=same", marker="sweep")
    capsys.readouterr()
    assert main(["compare", "b.json", "same", "gate-out"]) == 1
    text = capsys.readouterr().out
    assert text.startswith("gate-out:\nFacts in the last quarter")
    assert [line.split() for line in text.splitlines() if line.startswith("verdict")] == [
        ["verdict", "no", "regression", "2", "regressed"]
    ]
    assert "Facts in the last quarter" in (project.path / "gate-compare/compare.html").read_text()


def test_only_an_exhaustive_run_is_exported_for_a_model_card(project):
    from huggingface_hub import ModelCard

    project.run("--gate-exhaustive", "--gate-samples=40")
    (result,) = ModelCard(f"---\n{(project.path / 'gate-out/model-index.yaml').read_text()}---\n").data.eval_results
    assert (result.metric_value, result.metric_name) == (100, "niah_single_1 at 1k (40 samples)")
    assert "releasegate's own data; not comparable" in result.dataset_name
    project.run()
    assert not (project.path / "gate-out/model-index.yaml").exists()
