"""How a suite's results are arranged and summed up. Each record stores this, so a report needs no suite's code."""

from collections.abc import Mapping

from pydantic import BaseModel

from releasegate.generators.inputs import Strict
from releasegate.generators.lengths import K


class BaseCase(BaseModel):
    """A case that pools one task over several short lengths. Other thresholds are shares of its score."""

    task: str
    lengths: list[int]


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
    controls: str | None = None
    """For contamination cases: the suffix that names the plan of a task's controls."""


class Layout(Summary):
    name: str
    title: str
    length_unit: int = K
    """The number of tokens that "1k" stands for."""

    def is_base(self, task: str) -> bool:
        return bool(self.base and self.base.task == task)


Layouts = Mapping[str, Layout]
"""By suite."""


def layout_of(layouts: Layouts, suite: str) -> Layout:
    """A suite that nobody registered, such as one named in `benchmark_case`, gets a plain table."""
    return layouts.get(suite) or Layout(name=suite, title=suite)
