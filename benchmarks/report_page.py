"""The size of a full exhaustive run's page, and the time to write and to open it. The record is made up.

python benchmarks/report_page.py
"""

import tempfile
import time
from pathlib import Path

import common  # noqa: F401
from selenium.webdriver.common.by import By

from releasegate.fixtures.cli import main
from releasegate.reports.record import write_run
from support.browser import open_browser, visit
from support.records import full_run

with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
    run, samples = full_run()
    write_run(Path(folder), run, samples)
    page, times = Path(folder, "report.html"), [time.monotonic()]
    main(["report", folder])
    times.append(time.monotonic())
    visit(browser, page)
    browser.find_element(By.CSS_SELECTOR, ".legendtext")
    times.append(time.monotonic())
    browser.find_element(By.CSS_SELECTOR, 'td [data-case="mean-4096"]').click()
    browser.find_element(By.CSS_SELECTOR, "dialog[open] li")
    times.append(time.monotonic())
    written, opened, clicked = (times[step + 1] - times[step] for step in range(3))
    print(f"{len(samples):,} samples, {page.stat().st_size / 1e6:.1f} MB: written in {written:.1f} s, ", end="")
    print(f"open with its first chart in {opened:.2f} s, a cell of 6,500 samples in {clicked:.2f} s")
