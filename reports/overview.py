"""What every rendering says of a run as a whole."""

from collections import Counter

from releasegate.reports import coverage
from releasegate.reports.explain import drift
from releasegate.reports.record import CaseRecord, Provenance, RunRecord
from releasegate.reports.setups import differences

COMPARABLE = "Only official prompts (--gate-replay) give figures comparable with a leaderboard."
DEMO = "DEMO: a small model with its failures accepted. Gate your own with --gate-model=NAME."
SAMPLED = (
    "This model samples its answers, so another run would score a little differently, and a case near its threshold "
    "may go either way. Regression cases allow for that."
)
_LISTED = 12


def may_ship(run: RunRecord) -> bool:
    return passed(run) and not coverage.shortfalls(run)


def passed(run: RunRecord) -> bool:
    """Whether what ran is green, be it the whole gate or a part."""
    return run.complete and not (run.problems or broken_cases(run)) and any(c.outcome == "passed" for c in run.cases)


def broken_cases(run: RunRecord) -> list[CaseRecord]:
    """Errors first, then failures by how far they miss."""
    broken = [case for case in run.cases if case.outcome in ("failed", "error")]
    return sorted(broken, key=lambda case: (case.outcome == "failed", (case.score or 0) - case.threshold))


def answer(run: RunRecord) -> str:
    """Can it ship?"""
    if any(case.outcome == "failed" for case in run.cases):
        return "Do not ship"
    if not passed(run):
        return "Do not ship: not everything was measured"
    if run.coverage is None:
        return "Passed what it ran"
    if coverage.gaps(run):
        return "Partial result: " + ("smoke test passed" if coverage.is_smoke_test(run) else "passed what it ran")
    if run.provenance.demo:
        return "Demo passed"
    return (
        f"Passed {' and '.join(run.suites)}, not yet the whole gate"
        if coverage.missing_suites(run)
        else "Ready to ship"
    )


def remarks(run: RunRecord) -> list[str]:
    """What a reader must know beside the answer: what is missing, and the drops that did not fail."""
    judged = [(case, case.regression) for case in run.cases if case.regression and case.regression.margin is not None]
    excused = [
        f"{case.label} ({(case.score or 0) - found.baseline:+.1f})" for case, found in judged if found.chance_explains
    ]
    drifted = [
        f"{case.label} is {drift(case)}"
        for case, found in sorted(judged, key=lambda pair: -pair[1].drift)
        if found.drift > (found.margin or 0)
    ]
    lines = [*coverage.shortfalls(run), *([] if run.provenance.is_greedy else [SAMPLED]), *changes(run)]
    if excused:
        lines.append(f"Drops over the margin that chance explains: {coverage.named(excused, _LISTED)}.")
    if drifted:
        lines.append(f"Drift over the margin, across releases: {coverage.named(drifted, _LISTED)}.")
    if judged:
        lines.append(_reach([found.detectable for _, found in judged]))
    return lines


def _reach(drops: list[float | None]) -> str:
    if not (known := sorted(filter(None, drops))):
        return "No regression case is large enough to tell a drop from chance."
    span = f"{known[0]:g}" + (f" to {known[-1]:g}" if known[-1] > known[0] else "")
    blind = f" {len(drops) - len(known)} are too small to catch any." if len(known) < len(drops) else ""
    return f"Regression cases catch a drop of {span} points 9 times in 10.{blind}"


def counts(run: RunRecord) -> str:
    outcomes = Counter(case.outcome for case in run.cases) + Counter({"not run": len(run.not_run)})
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "none finished"


def scope(run: RunRecord) -> str:
    return f"{counts(run)} ({', '.join(run.suites)})"


def outcome(case: CaseRecord) -> str:
    """A failure says whether the model fell behind the baseline, or short of a threshold."""
    if case.outcome != "failed":
        return case.outcome
    return "leaked" if case.contamination else "regressed" if case.regression else "under threshold"


def first_line(case: CaseRecord) -> str:
    return case.message.strip().partition("\n")[0] or case.id


def cost(run: RunRecord) -> str:
    tokens = run.tokens
    return (
        f"{tokens.prompt:,} in the prompts used, of {tokens.planned:,} planned; "
        f"{tokens.prefilled:,} prefilled and {tokens.generated:,} generated in this run"
    )


def describe(provenance: Provenance) -> list[str]:
    settings = ", ".join(f"{name}={value}" for name, value in provenance.engine_settings.items())
    return [
        *([DEMO] if provenance.demo else []),
        f"model: {provenance.model}; engine: {provenance.engine}" + (f" ({settings})" if settings else ""),
        *([f"server: {found}"] if (found := _server(provenance)) else []),
        *([f"gate file: {provenance.gate_file}"] if provenance.gate_file else []),
        f"data: {provenance.data}; wording: {provenance.wording}; seed: {provenance.seed}; {provenance.prompt_style}",
        *([f"needles: {provenance.needles}"] if provenance.needles else []),
        COMPARABLE,
    ]


def _server(provenance: Provenance) -> str:
    seen = {"fingerprint": ", ".join(provenance.fingerprints)} if provenance.fingerprints else {}
    return "; ".join(f"{name}: {fact}" for name, fact in (provenance.server | seen).items())


def changes(run: RunRecord) -> list[str]:
    changed = differences(run.baseline, run.provenance) if run.baseline else []
    return [f"Changed since the baseline: {'; '.join(changed)}."] if changed else []


def commands(run: RunRecord) -> list[str]:
    return [part.command for part in run.parts or [run.provenance] if part.command]
