"""Answers the sweep's prompts from their text alone, and simulates releases whose questions share contexts."""

import re
from functools import cache

import numpy as np

from releasegate.fixtures import sweep
from releasegate.fixtures.sweep.settings import SweepSettings
from releasegate.generators.nolima.needles import load_needles
from releasegate.reports.reference import Reference
from support.retraining import MARGINS

LENGTHS, PER_CONTEXT = [4096 << doubling for doubling in range(6)], 64
LAYOUT = sweep.SUITE.layout
COMPARISONS = len(LENGTHS) + len(LAYOUT.pooling.tasks)


@cache
def _guests():
    return {
        needle.questions["onehop"].replace("character", "guest"): re.escape(needle.sentence).replace(
            r"\{CHAR\}", r"[Gg]uest (\d+)"
        )
        for needle in load_needles()
        if not needle.inverted
    }


def find(message):
    """The answer, and how deep in the context it stands, from 0 to 1."""
    *_, context, _, asked = message.split("\n\n")
    # A question without its mark ends where the template goes on.
    question = re.match(r"Question: ([^?<\[\n]*)", asked)[1].strip() + "?"
    if pattern := _guests().get(question):
        (found,) = re.finditer(pattern, context)
    else:
        key = re.fullmatch(r"What is the (?:latest )?code of the (.+)\?", question)[1]
        if alias := re.search(rf"The {key} has the same code as the (\w+)\.", context):
            key = alias[1]
        *_, found = re.finditer(rf"The code of the {key} (?:is|has now been changed to) (\d+)\.", context)
    return found[1], found.start() / len(context)


def releases(rng, differing, correlation, drop=0.0):
    """Old and new scores at each length. `drop` is a share for each length, and may be a function of the band too.

    In the share `correlation / differing` of contexts, all the answers that differ go the same way. Above that, they
    do so in every context, and contexts also differ in how many answers change.
    """
    old, new = [], []
    for number, length in enumerate(LENGTHS):
        shape = SweepSettings().contexts_at(length), PER_CONTEXT
        # A beta distribution with mean `differing`, in which two answers of a context change together often enough.
        together = max(0, (correlation - differing) / (1 - differing))
        size = 1 / together - 1 if together else None
        rate = rng.beta(differing * size, (1 - differing) * size, (shape[0], 1)) if size else differing
        is_one_way = rng.random((shape[0], 1)) < correlation / differing
        is_loss = np.where(is_one_way, rng.random((shape[0], 1)), rng.random(shape)) < 0.5
        differs, is_right = rng.random(shape) < rate, rng.random(shape) < 0.9
        before, after = np.where(differs, is_loss, is_right), np.where(differs, ~is_loss, is_right)
        share = drop(number, np.arange(PER_CONTEXT) % 4) if callable(drop) else drop
        after &= rng.random(shape) >= share / after.mean()
        old.append(before.ravel().astype(float))
        new.append(after.ravel().astype(float))
    return old, new


def failures(old, new):
    """The cases that the gate's own criterion fails."""
    firsts = np.cumsum([0, *map(len, old)])
    contexts = [np.arange(first, first + len(own)) // PER_CONTEXT for first, own in zip(firsts, old, strict=False)]
    cases = {length: ("sweep", slice(n, n + 1)) for n, length in enumerate(LENGTHS)}
    failed = []
    for name, (task, part) in (cases | {task: (task, slice(None)) for task in LAYOUT.pooling.tasks}).items():
        before, after, numbers = (LAYOUT.arranged(task, values[part]) for values in (old, new, contexts))
        reference = Reference(before, [], contexts=numbers[:, 0] - numbers.min(), is_mean=LAYOUT.is_mean(task, 1))
        if not reference.criterion(MARGINS, COMPARISONS, COMPARISONS, exhaustive=True).decide(after).passed:
            failed.append(name)
    return failed


DAMAGE = {
    "5 points everywhere": 0.05,
    "20 points at 128k": lambda length, band: 0.2 * (length == len(LENGTHS) - 1),
    "a blind last quarter": lambda length, band: 1.0 * (band == 3),
}
