"""Tokens prefilled to a verdict, against the full plan, for a strong model whose scores are simulated.

python benchmarks/savings.py

The prompts are real, at 4k, and share prefixes as they do in a run. The false-failure risk is split over 84 cases.
"""

import numpy as np
from common import ruler_samples

from releasegate.detectors.sequential import RISK
from releasegate.detectors.verdict import Criterion
from releasegate.fixtures.ruler import RulerSettings
from releasegate.generators.ruler import RULER_TASKS
from releasegate.generators.sample import shared_prefix

PROFILE = dict(zip(RULER_TASKS, [100, 100, 99.5, 99, 98, 95, 97, 99, 95, 78, 90, 80, 58], strict=True))
PLANNED, LENGTH, CASES, RUNS = 500, 4096, 84, 500
plans = [list(ruler_samples(task, LENGTH, PLANNED)) for task in RULER_TASKS]
rng = np.random.default_rng(2027)


def prefilled(plan):
    """After each sample, the tokens computed so far."""
    prompts = [sample.prompt.tokens for sample in plan]
    reused = [
        max((shared_prefix(tokens, other) for other in prompts[:n]), default=0) for n, tokens in enumerate(prompts)
    ]
    return np.cumsum([len(tokens) - known for tokens, known in zip(prompts, reused, strict=True)])


def scores(points, parts):
    """Each sample has `parts` answers to find, and the misses fall at random."""
    found = rng.permutation(PLANNED * parts) < round(PLANNED * parts * points / 100)
    return found.reshape(PLANNED, parts).mean(axis=1)


def gate_rounds(table):
    thresholds = (RulerSettings().threshold(task, LENGTH) for task in PROFILE)
    own = [Criterion(PLANNED, least, CASES).decide(table[:, [n]]).rounds for n, least in enumerate(thresholds)]
    return np.maximum(own, Criterion(PLANNED, 85, CASES).decide(table).rounds)


def oracle_rounds(table):
    """Wald's likelihood ratio test, told the true score: about the fewest samples that the same risks allow."""
    rounds = []
    for task, right in zip(PROFILE, table.T.astype(bool), strict=True):
        needed = np.ceil(RulerSettings().threshold(task, LENGTH) * PLANNED / 100)
        other, risk = (needed - 1, RISK) if right.sum() >= needed else (needed, RISK / CASES)
        found, missed = np.cumsum(right) - right, np.cumsum(~right) - ~right
        true, rival = (np.where(right, total - found, PLANNED - total - missed) for total in (right.sum(), other))
        rounds.append(1 + np.argmax(np.cumsum(np.log(true / rival.clip(min=1e-9))) >= -np.log(risk)))
    return rounds


costs, full = [prefilled(plan) for plan in plans], sum(len(sample.prompt.tokens) for plan in plans for sample in plan)
for name, is_partial, decide in (
    ("every score 0 or 1", False, gate_rounds),
    ("the same, by a test that knows each task's score", False, oracle_rounds),
    ("partial credit, as the tasks give it", True, gate_rounds),
):
    parts = [len(plan[0].references) if is_partial and plan[0].metric == "recall" else 1 for plan in plans]
    tables = (np.column_stack(list(map(scores, PROFILE.values(), parts, strict=False))) for _ in range(RUNS))
    rounds = np.array([decide(table) for table in tables])
    tokens = sum(cost[own - 1].mean() for cost, own in zip(costs, rounds.T, strict=True))
    print(f"{name}: {PLANNED / rounds.mean():.2f}x fewer samples, {full / tokens:.2f}x fewer tokens")
    print(" ", dict(zip(PROFILE, rounds.mean(axis=0).round().tolist(), strict=True)))
