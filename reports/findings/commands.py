"""The commands that a finding leads to."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from releasegate.reports.record import CaseRecord, Place, RunRecord


@dataclass(frozen=True)
class Commands:
    run: RunRecord
    folder: Path

    def show(self, plan: Place) -> str:
        """Without the sample's index."""
        is_ambiguous = any(other.name == plan.name and other.suite != plan.suite for other in self.run.plans)
        near = os.path.relpath(self.folder)
        folder = str(self.folder) if near.startswith("..") else near
        return shlex.join(["releasegate", "show", folder, f"{plan.suite}/{plan.name}" if is_ambiguous else plan.name])

    def again(self, case: CaseRecord) -> str:
        """pytest heeds the last -k."""
        origin = next((own for own in self.run.parts if case.suite in own.suites), self.run.provenance)
        return (
            f"{origin.command or 'pytest suites'} -k {shlex.quote(case.id.replace(' ', ' and '))} --gate-out=gate-debug"
        )
