"""Headless Chromium, with no network."""

import os
import shutil

from selenium import webdriver

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
]


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS + (["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []):
        options.add_argument(flag)
    browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    browser.set_network_conditions(offline=True, latency=0, throughput=0)
    browser.implicitly_wait(10)
    return browser


def visit(browser, page, width=1200, height=800, is_dark=False):
    scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.get(page.resolve().as_uri())


def violations(browser, axe_script):
    found = browser.execute_async_script(f"{axe_script};axe.run().then(arguments[0])")["violations"]
    return [(rule["id"], rule["nodes"][0]["html"][:120]) for rule in found]
