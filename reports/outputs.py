"""The renderings of a run record, as files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from releasegate.generators.inputs import reading
from releasegate.reports.model_card import model_index
from releasegate.reports.page import PAGE_FILE as PAGE_FILE
from releasegate.reports.page import report_page
from releasegate.reports.record import RunRecord, SampleRecord, write_whole
from releasegate.reports.summary import summary

SUMMARY_FILE, CARD_FILE = "summary.md", "model-index.yaml"


def write_renderings(folder: Path, run: RunRecord, samples: Sequence[SampleRecord]) -> None:
    text = summary(run, samples)
    write_whole(folder / SUMMARY_FILE, [text])
    write_whole(folder / PAGE_FILE, [report_page(run, samples, folder)])
    if index := model_index(run):
        write_whole(folder / CARD_FILE, [index])
    if step := os.environ.get("GITHUB_STEP_SUMMARY"):
        with reading("GITHUB_STEP_SUMMARY"), Path(step).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")


def remove(folder: Path, *names: str) -> None:
    """An earlier run's files must not pass for those of a refused or killed one."""
    for name in (SUMMARY_FILE, PAGE_FILE, CARD_FILE, *names):
        with suppress(OSError):
            (folder / name).unlink()
