"""Wires this repository's suites. The options and fixtures come from the installed plugin."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from releasegate.fixtures.model import Model
from releasegate.generators.inputs import InputError


@pytest.fixture(scope="session")
def model(model: Model) -> Iterator[Model]:
    """To gate a model that you build yourself, yield it here instead: `with Model(load_my_engine) as mine`."""
    with model:
        yield model


def pytest_gate_demo_file() -> Path:
    # A pipeline that lost its model's name must not go green on the demo.
    if os.environ.get("CI"):
        raise InputError("No model is named, and CI is set, so the demo does not stand in. Pass --gate-model=NAME.")
    return Path(__file__).parent / "examples" / "demo.toml"
