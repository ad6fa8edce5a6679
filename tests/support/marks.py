"""Keeping `make test` short."""

import pytest


def slow(*values):
    """Parameters that only `make test-slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)
