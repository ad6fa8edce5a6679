"""A multiple-choice problem's twin: the same options in another order, with the right one under another letter."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from releasegate.generators.atoms import seeded
from releasegate.generators.benchmark_files import lettered
from releasegate.generators.contamination.problem import Problem

_REFERS_TO_OTHERS = re.compile(
    r"\b((?i:above|of these|of the (other|following)|both|neither)|[A-D] (and|or) [A-D]|I{2,3})\b"
)


def reordered(problems: Sequence[Problem], seed: int) -> list[Problem | None]:
    """None where the options have a natural order, which any model would find the likelier one."""
    uses = Counter(frozenset(problem.options) for problem in problems)
    return [
        _twin(problem, seed) if uses[frozenset(problem.options)] == 1 and _has_no_order(problem.options) else None
        for problem in problems
    ]


def _has_no_order(options: Sequence[str]) -> bool:
    are_numbers = sum(bool(re.search("[0-9]", option)) for option in options) >= len(options) - 1
    return len(set(options)) == len(options) > 2 and not (are_numbers or any(map(_REFERS_TO_OTHERS.search, options)))


def _twin(problem: Problem, seed: int) -> Problem:
    rng, places = seeded("options", seed, problem.question), range(len(problem.options))
    order = list(places)
    while any(old == new for old, new in enumerate(order)):
        order = rng.sample(places, len(places))
    stem = problem.question.removesuffix(f"\n{lettered(problem.options)}")
    right = order.index(ascii_uppercase.index(problem.answer[0]))
    return Problem.with_options(problem.id, stem, [problem.options[place] for place in order], right)
