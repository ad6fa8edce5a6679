"""A problem's twin: the same words with one other number, and the answer worked out anew.

No model can have seen a twin, and it is as hard as its problem, in whatever language. The arithmetic comes from the
solution's `<<3*4=12>>` notes, as GSM8K writes them.
"""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from releasegate.generators.atoms import seeded
from releasegate.generators.contamination.problem import Problem

_NOTE = re.compile(r"<<([^<>=]{1,200})=([^<>=]{1,40})>>")
_NUMBER = re.compile(r"[0-9]{0,99}\.[0-9]{1,99}|[0-9]{1,99}")
# A whole number in running text: not part of a decimal, a fraction, a time or an ordinal.
_WHOLE = re.compile(
    r"(?<![0-9/:])(?<![0-9][.,])(?<![\s$]\.)"
    r"(?>[1-9][0-9]{0,2}(?:[,.\s][0-9]{3}){1,9}(?![0-9])|[1-9][0-9]{0,29})(?![/:.,]?[0-9]|st|nd|rd|th)"
)
# A solution also takes these from words ("twice", "a week"), so a repeated one may have two meanings.
_UNSTATED = {1, 2, 3, 4, 5, 7, 10, 12, 24, 60, 100}
_OPERATORS: dict[type, Callable[..., Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_TRIES = 12

Changes = dict[Fraction, Fraction]


@dataclass(frozen=True)
class _Step:
    tree: ast.expr
    operands: list[Fraction]
    result: Fraction


class Twins:
    """Makes a twin for any wording of one problem."""

    def __init__(self, original: Problem, seed: int) -> None:
        self._original, self._seed = original, seed
        self._steps = _steps(original)
        self._uses = Counter(operand for step in self._steps for operand in step.operands)
        self._stated = _numbers(original.question)
        # An equation without a note computes something that a twin would not follow.
        self._in_prose = {
            number
            for line in original.solution.splitlines()
            if line.count("=") > 2 * len(_NOTE.findall(line))
            for number in _numbers(line)
        }

    def of(self, wording: Problem) -> Problem | None:
        """None if no number can be changed with a sure answer."""
        rng = seeded("twin", self._seed, self._original.question)
        written = Counter(_value(match) for match in _WHOLE.finditer(wording.question))
        old, trials = int(self._steps[-1].result) if self._steps else 0, {}
        for number in (number for number in self._uses if written[number] == self._stated[number] == 1 and number != 1):
            others = _like(int(number))
            for other in rng.sample(others, min(_TRIES, len(others))):
                answer = self._answer(number, other)
                if answer and answer != old and len(str(answer)) == len(str(old)):
                    odds = _naturalness(other) / _naturalness(int(number)) * _naturalness(int(answer)) ** 0.5
                    trials[number, other, answer] = odds
        if not trials:
            return None
        (number, other, answer), *_ = rng.choices(list(trials), list(trials.values()))
        question = _WHOLE.sub(
            lambda match: _rewritten(match, other) if _value(match) == number else match[0], wording.question
        )
        return Problem(wording.id, question, str(answer))

    def _answer(self, number: Fraction, other: int) -> Fraction | None:
        values, met = {number: Fraction(other)}, set(self._stated)
        for step in self._steps:
            try:
                result = _evaluate(step.tree, values)
            except ZeroDivisionError:
                return None
            if (result > 0) != (step.result > 0) or step.result.denominator % result.denominator:
                return None
            is_used = self._uses[step.result] > 0
            if is_used and step.result in met and values.get(step.result, step.result) != result:
                return None
            if is_used and result != step.result:
                values[step.result] = result
            met |= {step.result, *step.operands}
        if any(old in self._in_prose or (old in _UNSTATED and self._uses[old] > 1) for old in values):
            return None
        return result


def _steps(problem: Problem) -> list[_Step]:
    """The solution's notes, if they are right and lead to a whole answer; else none."""
    steps = []
    try:
        for expression, written in _NOTE.findall(problem.solution):
            tree = ast.parse(expression.strip(), mode="eval").body
            step = _Step(tree, list(map(Fraction, _NUMBER.findall(expression))), _evaluate(tree, {}))
            if step.result != Fraction(written):
                return []
            # `<<5=5>>` only restates a number.
            if step.operands != [step.result]:
                steps.append(step)
    except SyntaxError, ValueError, ZeroDivisionError:
        return []
    return steps if steps and problem.answer.isdigit() and steps[-1].result == int(problem.answer) else []


def _evaluate(node: ast.expr, values: Changes) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as value):
            number = Fraction(str(value))
            return values.get(number, number)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(left, values), _evaluate(right, values))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand, values))
    raise ValueError("not arithmetic")


def _numbers(text: str) -> Counter[Fraction]:
    return Counter(map(Fraction, _NUMBER.findall(re.sub(r"(?<=[0-9]),(?=[0-9]{3})", "", text))))


def _value(match: re.Match[str]) -> Fraction:
    return Fraction(re.sub(r"[^0-9]", "", match[0]))


def _rewritten(match: re.Match[str], number: int) -> str:
    """Digit by digit, which keeps the language's own thousands separator."""
    digits = iter(str(number))
    return re.sub("[0-9]", lambda _: next(digits), match[0])


def _roundness(number: int) -> tuple[int, bool]:
    significant = str(number).rstrip("0")
    return len(str(number)) - len(significant), len(significant) > 1 and significant.endswith("5")


def _naturalness(number: int) -> float:
    """Writers favour small numbers, fives, and numbers that divide well."""
    significant = rest = int(str(number).rstrip("0"))
    for prime in (2, 3, 5):
        while rest % prime == 0:
            rest //= prime
    return float(significant**-0.5 * rest**-0.3 * (2 if significant == 5 else 1))


@cache
def _like(number: int) -> list[int]:
    """Numbers as long and as round, within a factor of three."""
    unit = 10 ** _roundness(number)[0]
    centre, digits = number // unit, len(str(number))
    near = range(max(centre // 3, centre - 500), min(3 * centre, centre + 500) + 1)
    return [
        other
        for other in (significant * unit for significant in near)
        if other not in (0, 1, number) and len(str(other)) == digits and _roundness(other) == _roundness(number)
    ]
