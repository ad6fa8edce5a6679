"""The demo stands in when no model is named. This is for this repository alone: `releasegate init` leaves it out."""

import os
from pathlib import Path

from releasegate import InputError


def pytest_gate_demo_file() -> Path:
    # A pipeline that lost its model's name must not go green on the demo.
    if os.environ.get("CI"):
        raise InputError("No model is named, and CI is set, so the demo does not stand in. Pass --gate-model=NAME.")
    return Path(__file__).parents[1] / "examples" / "demo.toml"
