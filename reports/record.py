"""The run record: `run.json` and `samples.jsonl`."""

import re
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from releasegate.generators.inputs import InputError, read_rows, read_text, reading
from releasegate.generators.lengths import K, length_label
from releasegate.reports.layout import Layout, Layouts, layout_of

RUN_FILE, SAMPLES_FILE = "run.json", "samples.jsonl"
_QUESTION_TOKENS = 24
Outcome = Literal["passed", "failed", "error", "xfailed"]


class Provenance(BaseModel):
    model: str
    tokenizer: str
    window: int | None
    engine: str
    engine_settings: dict[str, Any]
    data: str
    wording: str
    seed: int
    needles: str | None = None
    """The set of facts hidden in the prompts, for a suite that lets users choose one."""
    prompt_format: str
    """Identifies the tokenizer, the chat template and the system prompt."""
    prompt_style: str
    lacks_template: bool = False
    """Whether the model has no chat template, while the gate file would have had one applied."""
    demo: bool
    version: str
    started: str
    weights: str | None = None
    """A hash of the checkpoint's files, where the engine has them."""
    argument_files: str | None = None
    """A hash of the files that engine arguments name."""
    command: str = ""
    gate_file: str | None = None
    suites: list[str] = []
    """Those that this job ran."""
    gate_file_lengths: list[str] = []
    """Those that --gate-lengths replaced."""
    server: dict[str, str] = {}
    """What the handshake found."""
    fingerprints: list[str] = []
    """Each `system_fingerprint` in a server's replies."""
    is_greedy: bool = True


class Place(BaseModel):
    """One task of a suite at one length: a cell of its table. The length is 0 for a task that has none."""

    suite: str
    task: str
    length: int
    length_unit: int = K

    @property
    def key(self) -> tuple[str, str, int]:
        return self.suite, self.task, self.length

    @property
    def label(self) -> str:
        return f"{self.task} at {length_label(self.length, self.length_unit)}" if self.length else self.task

    @property
    def name(self) -> str:
        """As `releasegate show` takes it."""
        return f"{self.task}-{length_label(self.length, self.length_unit)}" if self.length else self.task


class Plan(Place):
    """The samples of one task at one length."""

    planned: int
    inputs: dict[str, str]
    tokens: int = 0
    """About as many as all its prompts hold."""
    per_context: int = 1
    """The number of consecutive samples that share a context."""

    @property
    def to_prefill(self) -> int:
        """About how many tokens an engine computes for the whole plan, if it computes each context once."""
        if self.per_context == 1:
            return self.tokens
        return self.tokens // self.per_context + self.planned * _QUESTION_TOKENS


def merge_plans(plans: Iterable[Plan], fix: str) -> list[Plan]:
    """Each plan once. Cases share scores by a plan's key, so two different plans must never have the same one."""
    merged: dict[tuple[str, str, int], Plan] = {}
    for plan in plans:
        if merged.setdefault(plan.key, plan) != plan:
            raise InputError(
                f"Two cases of the {plan.suite} suite are named {plan.label}, but their samples or scoring differ. "
                + fix
            )
    return list(merged.values())


class SampleRecord(BaseModel):
    suite: str
    task: str
    length: int
    index: int
    prompt: str
    """The hash of the prompt's token ids."""
    prompt_tokens: int
    depth: float | None
    expected: list[str]
    answer: str
    finish: str
    score: float
    unfinished: bool
    traits: dict[str, str] = {}
    question: str = ""
    """Shortened, if it is long."""
    mistake: str | None = None
    """The kind of wrong answer, if it is a known one."""
    before: float | None = None
    """The baseline's score on this sample."""
    familiarity: dict[str, float] = {}
    """Of a problem in a contamination case, by reading."""

    @property
    def is_lost(self) -> bool:
        return self.before is not None and self.score < self.before - 1e-6

    @property
    def plan_key(self) -> tuple[str, str, int]:
        return self.suite, self.task, self.length


def merge_samples(known: dict[tuple[str, str, int, int], SampleRecord], samples: Iterable[SampleRecord]) -> None:
    """Cases share samples, but only a regression case knows the baseline's score."""
    for sample in samples:
        if (key := (*sample.plan_key, sample.index)) not in known or sample.before is not None:
            known[key] = sample


class Best(BaseModel):
    """A case's highest score in any release, and that release."""

    suite: str
    task: str
    length: int
    score: float
    model: str
    started: str

    @property
    def key(self) -> tuple[str, str, int]:
        return self.suite, self.task, self.length


class Regression(BaseModel):
    baseline: float
    paired: bool
    lost: int = 0
    gained: int = 0
    margin: float | None = None
    """None until it is judged, and for a contamination case, which has its own."""
    detectable: float | None = None
    """The drop, in points, that the plan catches 9 times in 10. None if it can show no drop."""
    chance_explains: bool = False
    """It passed with a drop over the margin."""
    best: Best | None = None
    drift: float = 0
    """The points under `best`, if a release before the baseline set that."""


class DetectorResult(BaseModel):
    name: str
    flagged: int
    controls_flagged: int
    p_value: float
    held_out_auc: float | None = None
    """Of a calibrated detector."""
    reliable: bool = True


class Contamination(BaseModel):
    excess: float
    """The items' flagged share less the controls', or less the baseline's, in points."""
    low: float
    high: float
    p_value: float
    margin: float
    controls: int
    paired: bool
    """Whether the controls are the items' twins."""
    controls_capped: bool
    """Whether so many controls were flagged that their share counted only up to the ceiling."""
    text_auc: float | None
    left_out: dict[str, list[str]]
    detectors: list[DetectorResult]
    """The deciding one first."""
    trajectories: dict[str, dict[str, list[float]]]
    """For each group and by layer, the mean probability of the `gold` answer and of the `top` first digit."""
    by_reading: dict[str, list[int]] = {}
    """How many items and controls each reading flags."""
    allowance: float = 0
    """The flagged share that is put down to chance where no controls show it, in points."""
    rules_out: float | None = None
    """The percentage of leaked items that a pass rules out."""
    rests_on: list[str] = []


class CaseRecord(Place):
    id: str
    tasks: list[str]
    """The tasks whose samples it scores."""
    outcome: Outcome = "error"
    score: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float
    samples: int = 0
    planned: int
    unfinished: int = 0
    base: float | None = None
    """The score that the threshold is a share of."""
    regression: Regression | None = None
    accepted: str | None = None
    floor: float | None = None
    """The least score at which a failure is accepted."""
    message: str = ""
    contamination: Contamination | None = None

    def takes(self, plan: tuple[str, str, int], layout: Layout) -> bool:
        """Whether it scores samples of the plan with this key."""
        suite, task, length = plan
        return suite == self.suite and task in self.tasks and (length == self.length or layout.spans_lengths(self.task))

    @property
    def is_exact(self) -> bool:
        """Whether its score is that of the whole plan, and not an estimate from an early stop."""
        return self.samples == self.planned

    def with_contamination(self, found: Contamination, flagged: float) -> Self:
        """Scored by the share not flagged, so that here too a higher score is better."""
        no_excess = 100 - flagged + found.excess
        below = {"score": found.excess, "low": found.high, "high": found.low, "threshold": found.margin}
        figures = {name: round(min(100, max(0, no_excess - points)), 6) for name, points in below.items()}
        return self.model_copy(update={**figures, "samples": self.planned, "contamination": found})


class Tokens(BaseModel):
    planned: int = 0
    prompt: int = 0
    prefilled: int = 0
    generated: int = 0


class Versioned(BaseModel):
    format: int = 1


class Results(Versioned):
    """What a run record and a baseline have in common."""

    format: int = 4
    provenance: Provenance
    layouts: dict[str, Layout] = {}

    def layout(self, suite: str) -> Layout:
        return layout_of(self.layouts, suite)

    def fill_layouts(self, known: Layouts, places: Sequence[Place]) -> None:
        """The migration from formats 1 and 2, which left layouts and length units to the installed suites."""
        if not self.layouts:
            self.layouts = {place.suite: layout_of(known, place.suite) for place in places}
            for place in places:
                place.length_unit = self.layouts[place.suite].length_unit


Gap = Literal["left out", "fewer samples", "smoke test", "not judged"]


class Covered(BaseModel):
    """How far a run covers one case that the gate file asks for, or that it ran beyond those."""

    id: str
    suite: str
    asked: int | None = None
    """Samples. None if the case is left out, or is not asked for."""
    planned: int = 0
    gap: Gap | None = None


class Finding(BaseModel):
    """One cause of failures, in words."""

    text: str
    command: str
    """What to run next."""
    cases: list[str]
    """The ids of those that it explains."""


class RunRecord(Results):
    complete: bool = False
    """False if the run was stopped or killed, or a case was not run."""
    tokens: Tokens
    plans: list[Plan]
    cases: list[CaseRecord] = []
    not_run: list[str] = []
    problems: list[str] = []
    """What else makes the run red."""
    parts: list[Provenance] = []
    """Of each job, if the run was joined from several."""
    needed_suites: list[str] = []
    """What a release needs."""
    coverage: list[Covered] | None = None
    """Of the suites that ran. None if that is not known: format 1 did not record it."""
    comparisons: int = 0
    """The cases that share the chance of a false regression. A part counts those of the whole."""
    baseline: Provenance | None = None
    """Of the release that it was compared with."""
    findings: list[Finding] = []
    """The worst first."""

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(plan.suite for plan in self.plans))


def read_versioned[Stored: Versioned](path: Path, kind: type[Stored]) -> Stored:
    text = read_text(path)
    with reading(path):
        found, known = Versioned.model_validate_json(text).format, kind.model_fields["format"].default
        if not 1 <= found <= known:
            raise InputError(f"{path} has format {found}, but this releasegate reads up to {known}. Upgrade it.")
        # Each format so far only adds fields, whose defaults describe an older file.
        return kind.model_validate_json(text).model_copy(update={"format": known})


def write_whole(path: Path, pieces: Iterable[str | bytes]) -> None:
    """Replace `path` in one step, so that a fault midway leaves the old file."""
    # Not the process id: jobs in containers that share a volume often have the same one.
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not write {path}: {error}. Free some space or choose another place.") from None


def write_run(folder: Path, run: RunRecord, samples: Iterable[SampleRecord]) -> None:
    write_whole(folder / SAMPLES_FILE, (sample.model_dump_json() + "\n" for sample in samples))
    write_whole(folder / RUN_FILE, [run.model_dump_json(indent=2), "\n"])


def is_record_in(path: Path, folder: Path) -> bool:
    """Whether `path` names the record of the run in `folder`."""
    return path.resolve() in (folder.resolve(), folder.resolve() / RUN_FILE)


def run_folder(path: Path) -> Path | None:
    """The folder of the run that `path` names. None for any other file, such as a baseline."""
    return path if path.is_dir() else path.parent if path.name == RUN_FILE else None


def read_record(folder: Path, known: Layouts) -> RunRecord:
    """`known` has the layouts for a record of an older format."""
    if not (folder / RUN_FILE).is_file():
        raise InputError(f"{folder} has no {RUN_FILE}. Name a folder that a run wrote with --gate-out.")
    run = read_versioned(folder / RUN_FILE, RunRecord)
    run.fill_layouts(known, [*run.plans, *run.cases])
    return run


def read_run(folder: Path, known: Layouts) -> tuple[RunRecord, list[SampleRecord]]:
    run, samples = read_record(folder, known), read_rows(folder / SAMPLES_FILE, SampleRecord)
    if sum(sample.prompt_tokens for sample in samples) != run.tokens.prompt:
        raise InputError(
            f"{folder / SAMPLES_FILE} lacks samples of its {RUN_FILE}, or is another run's. Copy both again."
        )
    return run, samples


def read_sample(folder: Path, plan: Place, index: int) -> SampleRecord | None:
    """Only lines that may be the one are parsed, since a run can have 100,000."""
    path = folder / SAMPLES_FILE
    with reading(path), path.open("rb") as lines:
        near = (SampleRecord.model_validate_json(line) for line in lines if re.search(rb'"index": ?%d,' % index, line))
        return next((sample for sample in near if (sample.plan_key, sample.index) == (plan.key, index)), None)
