"""What broke, in a few sentences, from a run's samples."""

from collections.abc import Sequence

from releasegate.reports.findings.commands import Commands
from releasegate.reports.findings.losses import loss_findings
from releasegate.reports.findings.others import error_findings, leak_findings
from releasegate.reports.record import Finding, RunRecord, SampleRecord

__all__ = ["Commands", "find"]


def find(run: RunRecord, samples: Sequence[SampleRecord], commands: Commands) -> list[Finding]:
    """The worst first. Only a red case leads to one, so a finding is no likelier by chance than a red run."""
    failed = [case for case in run.cases if case.outcome == "failed" and case.score is not None]
    fallen, weak = loss_findings(run, samples, [case for case in failed if not case.contamination], commands)
    leaks = leak_findings(run, samples, [case for case in failed if case.contamination], commands)
    return [*fallen, *leaks, *weak, *error_findings(run, commands)]
