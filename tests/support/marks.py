"""Keeping `make test` short."""

import pytest


def slow(*values):
    """Parameters that only `make test-slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


with_and_without_workers = pytest.mark.parametrize("workers", [(), slow(("-n", "2"))])
