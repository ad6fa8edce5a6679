"""report.html, in a real browser."""

import os

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from releasegate.fixtures.cli import main
from releasegate.reports.page import report_page
from support.browser import is_installed, open_browser, violations, visit
from support.pages import write_pages
from support.project import HOSTILE, ROOT
from support.records import full_run


@pytest.fixture(scope="module")
def browser():
    if not is_installed():
        pytest.skip("install chromium and chromedriver to test the pages")
    with open_browser() as opened:
        yield opened
        assert not opened.get_log("browser")


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def open_case(browser, name):
    browser.find_element(By.CSS_SELECTOR, f'td [data-case="{name}"]').click()
    return texts(browser, "dialog[open] li")


def test_the_first_screen_says_what_broke_and_a_cell_lists_newly_lost_samples_first(project, browser):
    project.configure(tasks=["niah_single_1", "vt"], lengths=["1k", "2k"], samples=40)
    project.script("return 'never' if chance(request) < 0.1 else right(request)")
    project.run("--gate-save-baseline=old.json")
    project.script("return 'never' if chance(request) < 0.1 else 'lost' if chance(request) < 0.6 else right(request)")
    run = project.run("--gate-baseline=old.json", "--gate-exhaustive")
    visit(browser, project.path / "gate-out/report.html", width=360, height=740)
    assert texts(browser, "h1") == ["✗ Do not ship"]
    worst = browser.find_element(By.CSS_SELECTOR, "header li")
    assert worst.text.startswith("The score fell across the board")
    assert worst.rect["y"] + worst.rect["height"] < 740
    assert {"threshold", "baseline"} <= set(texts(browser, ".legendtext"))
    assert "Accuracy by needle depth" in texts(browser, "figcaption")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    kinds = [text.split()[0] for text in open_case(browser, "test_task[niah_single_1-2k]")]
    assert kinds == sorted(kinds, key=["newly", "wrong", "right"].index)
    assert len(kinds) == 40
    assert kinds.count("newly") == run.cases["test_task[niah_single_1-2k-regression]"]["regression"]["lost"] > 0


@pytest.mark.parametrize(
    ("marker", "case", "kind"),
    [("nolima", "test_base[short]", "question: "), ("sweep", "test_sweep_length[1k]", "kind: ")],
)
def test_a_sample_shows_its_question_once_and_its_kind_beside_it(project, browser, marker, case, kind):
    project.configure("[sweep]\ncontexts = 1", samples=2)
    project.script("return 'Nobody.'")
    project.run("-k", case, marker=marker)
    visit(browser, project.path / "gate-out/report.html")
    shown = open_case(browser, case)[0]
    asked = shown.split("asked: ")[1].splitlines()[0]
    assert len(asked.split()) > 4
    assert shown.count(asked.removeprefix("Question: ")) == 1
    assert kind in shown


def test_hostile_text_stays_text(project, browser):
    project.configure(model=HOSTILE, tokenizer=str(project.model), window=2048, url="http://127.0.0.1:1/v1")
    project.script(f"return {HOSTILE!r}")
    project.run()
    assert main(["history", "gate-out"]) == 0
    shown = HOSTILE.replace("\0", r"\x00").replace("\x1b", r"\x1b")
    visit(browser, project.path / "gate-out/report.html")
    assert texts(browser, "#model") == [shown]
    assert open_case(browser, "test_task[niah_single_1-1k]")[0].splitlines()[-2] == shown
    assert browser.execute_script("return window.broken") is None
    visit(browser, project.path / "gate-history/history.html")
    assert shown in texts(browser, "td")
    assert texts(browser, ".legendtext") == ["gate-out"]


@pytest.mark.slow
def test_a_full_exhaustive_run_fits_and_keeps_every_wrong_answer(browser, tmp_path):
    run, samples = full_run()
    (page := tmp_path / "report.html").write_text(report_page(run, samples, tmp_path), encoding="utf-8")
    assert page.stat().st_size < 10**7
    visit(browser, page)
    wrong = sum(not sample.score for sample in samples if (sample.task, sample.length) == ("vt", 16384))
    assert sum(text.startswith("wrong") for text in open_case(browser, "vt-16384")) == wrong > 0
    assert "Share of the base score that is kept, %" in texts(browser, "figcaption")


@pytest.mark.slow
def test_every_kind_of_page_is_accessible_and_history_leads_to_the_case(project, browser):
    if not (checker := os.environ.get("RELEASEGATE_AXE")):
        pytest.skip("set RELEASEGATE_AXE to axe-core's axe.min.js, as `make test` does")
    script, pages = (ROOT / checker).read_text(encoding="utf-8"), write_pages(project)
    for number, (name, page) in enumerate(pages.items()):
        # Each page gets one of the two looks, and the fullest gets both.
        for is_small in (True, False) if name == "failed" else [number % 2]:
            visit(browser, page, width=360 if is_small else 1200, is_dark=is_small)
            assert (name, violations(browser, script)) == (name, [])
            assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"), name
    visit(browser, pages["history"])
    assert texts(browser, "h2") == ["▼ First worse in failed"]
    browser.find_element(By.CSS_SELECTOR, "section p a").send_keys(Keys.ENTER)
    assert "releasegate show failed " in browser.find_element(By.CSS_SELECTOR, "dialog[open] li").text
    assert violations(browser, script) == []
    browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert not browser.find_element(By.CSS_SELECTOR, "dialog").is_displayed()
