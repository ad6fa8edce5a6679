"""What every rendering says of a run as a whole."""

from collections import Counter

from releasegate.reports.record import CaseRecord, Provenance, RunRecord

COMPARABLE = "Only official prompts (--gate-replay) give figures comparable with a leaderboard."
DEMO = "DEMO: a small model with its failures accepted. Gate your own with --gate-model=NAME."


def may_ship(run: RunRecord) -> bool:
    return run.complete and not (run.problems or broken_cases(run)) and any(c.outcome == "passed" for c in run.cases)


def broken_cases(run: RunRecord) -> list[CaseRecord]:
    """Errors first, then failures by how far they miss."""
    broken = [case for case in run.cases if case.outcome in ("failed", "error")]
    return sorted(broken, key=lambda case: (case.outcome == "failed", (case.score or 0) - case.threshold))


def answer(run: RunRecord) -> str:
    """Can it ship?"""
    if may_ship(run):
        return "Demo passed" if run.provenance.demo else "Ready to ship"
    if any(case.outcome == "failed" for case in run.cases):
        return "Do not ship"
    return "Do not ship: not everything was measured"


def counts(run: RunRecord) -> str:
    outcomes = Counter(case.outcome for case in run.cases) + Counter({"not run": len(run.not_run)})
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "none finished"


def scope(run: RunRecord) -> str:
    return f"{counts(run)} ({', '.join(dict.fromkeys(plan.suite for plan in run.plans))})"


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
        f"data: {provenance.data}; wording: {provenance.wording}; seed: {provenance.seed}; {provenance.prompt_style}",
        *([f"needles: {provenance.needles}"] if provenance.needles else []),
        COMPARABLE,
    ]


def commands(run: RunRecord) -> list[str]:
    return [part.command for part in run.parts or [run.provenance] if part.command]
