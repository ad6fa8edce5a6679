"""How a suite's results are arranged and summed up. Each record stores this, so a report needs no suite's code."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from releasegate.generators.inputs import Strict
from releasegate.generators.lengths import K


class BaseCase(BaseModel):
    """A case that pools one task over several short lengths. Other thresholds are shares of its score."""

    task: str
    lengths: list[int]


class Pooling(BaseModel):
    """Cases that pool the plans of all lengths, in a suite whose questions share contexts."""

    bands: list[str]
    """Case number i takes every sample whose index is i, modulo the number of these."""
    overall: str
    """The case that takes every sample."""

    @property
    def tasks(self) -> list[str]:
        return [*self.bands, self.overall]

    def part(self, task: str) -> slice:
        """Which samples of each plan a case takes."""
        return slice(self.bands.index(task), None, len(self.bands)) if task in self.bands else slice(None)


class Summary(Strict):
    """What a suite's section of a report shows, beside a row for each task and a column for each length."""

    rows: list[str] = []
    """Tasks in the order of the table. Those not listed follow in running order."""
    averages: dict[str, list[str]] = {}
    """Extra rows: a name, and the tasks that it averages."""
    notes: list[str] = []
    """Lines of text under the table."""
    mean: str | None = None
    """The task name of the cases that pool the samples of `mean_of` at one length."""
    mean_of: list[str] = []
    gaps: dict[str, list[str]] = {}
    """Extra rows: the average of some tasks, less the mean."""
    over_lengths: bool = False
    """Whether to average the mean over the lengths, and give the effective length."""
    base: BaseCase | None = None
    reaches: dict[str, float] = {}
    """A name and a percentage of the base score: gives the greatest length at which the mean still keeps that."""
    splits: list[str] = []
    """Traits of the samples by which the mean is broken down."""
    pooling: Pooling | None = None
    controls: str | None = None
    """For contamination cases: the suffix that names the plan of a task's controls."""


class Layout(Summary):
    name: str
    title: str
    length_unit: int = K
    """The number of tokens that "1k" stands for."""

    def is_base(self, task: str) -> bool:
        return bool(self.base and self.base.task == task)

    def is_pooled(self, task: str) -> bool:
        return bool(self.pooling and task in self.pooling.tasks)

    def spans_lengths(self, task: str) -> bool:
        return self.is_base(task) or self.is_pooled(task)

    def band(self, task: str) -> tuple[int, int]:
        """A case has the samples whose index is the first number, modulo the second."""
        part = self.pooling.part(task) if self.pooling else slice(None)
        return part.start or 0, part.step or 1

    def is_mean(self, task: str, plans: int) -> bool:
        """Whether a case is held to the margin for means, which is the narrower one."""
        return task == self.pooling.overall if self.pooling else plans > 1

    def arranged(self, task: str, by_plan: Sequence[ArrayLike]) -> NDArray[Any]:
        """A value for each sample of a case's plans, as the matrix of rounds by columns that its criterion takes."""
        if not self.pooling:
            return np.column_stack(by_plan)
        return np.column_stack([np.concatenate([np.asarray(values)[self.pooling.part(task)] for values in by_plan])])


Layouts = Mapping[str, Layout]
"""By suite."""


def layout_of(layouts: Layouts, suite: str) -> Layout:
    """A suite that nobody registered, such as one named in `benchmark_case`, gets a plain table."""
    return layouts.get(suite) or Layout(name=suite, title=suite)
