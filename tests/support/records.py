"""The record of a full exhaustive run, made up, for the size and speed of reports."""

import uuid
from random import Random

from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.generators.atoms import english
from releasegate.generators.nolima.samples import ALL_DEPTHS, DEPTH_TASKS
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.record import CaseRecord, Plan, RunRecord, SampleRecord, Tokens, read_record
from support.project import ROOT

SUITES = [
    ("ruler", list(RULER_TASKS), MEAN, [4096 << doubling for doubling in range(6)]),
    ("nolima", list(DEPTH_TASKS), ALL_DEPTHS, [1000 << doubling for doubling in range(6)]),
]


def full_run(planned=500):
    rng, words, plans, cases, samples = Random(0), english("noun"), [], [], []
    for suite, tasks, mean, lengths in SUITES:
        for step, length in enumerate(lengths):
            for task in [*tasks, mean]:
                score, own = 100 - step * rng.uniform(0, 9), tasks if task == mean else [task]
                where = {"suite": suite, "task": task, "length": length}
                place = where | {"length_unit": LAYOUTS[suite].length_unit}
                figures = {
                    "score": score,
                    "low": score,
                    "high": score,
                    "threshold": 70,
                    "base": 100 if suite == "nolima" else None,
                }
                counts = dict.fromkeys(["samples", "planned"], planned * len(own))
                outcome = "passed" if score >= 70 else "failed"
                cases.append(
                    CaseRecord(id=f"{task}-{length}", tasks=own, outcome=outcome, **place, **figures, **counts)
                )
                if task != mean:
                    plans.append(Plan(**place, planned=planned, inputs={}))
                    samples += [_sample(rng, words, where, index, score) for index in range(planned)]
    provenance = read_record(ROOT / "tests/stored/format-1/run", LAYOUTS).provenance
    return RunRecord(
        complete=True,
        provenance=provenance,
        layouts={suite: LAYOUTS[suite] for suite, *_ in SUITES},
        tokens=Tokens(prompt=sum(sample.prompt_tokens for sample in samples)),
        plans=plans,
        cases=cases,
    ), samples


def _sample(rng, words, where, index, score):
    is_ruler = where["suite"] == "ruler"
    expected = str(uuid.UUID(int=rng.getrandbits(128))) if is_ruler else rng.choice(words[:30])
    return SampleRecord(
        **where,
        index=index,
        prompt="0" * 32,
        prompt_tokens=where["length"],
        depth=rng.random(),
        expected=[expected],
        answer=" ".join([expected, *rng.choices(words, k=8 if is_ruler else 1)]),
        finish="end",
        score=float(100 * rng.random() < score),
        unfinished=False,
        traits={} if is_ruler else {"hops": rng.choice("12"), "order": "default"},
    )
