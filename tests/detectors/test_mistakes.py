import numpy as np
import pytest

from releasegate.detectors.mistakes import mistake
from releasegate.generators.sample import Prompt, Sample

SAMPLE = Sample(Prompt("The codes are 4821907 and 5530162.", "", "", np.zeros(0)), ("4821907",), "recall", 32)


@pytest.mark.parametrize(
    ("reply", "out_of_budget", "kind"),
    [
        (" \n", False, "empty"),
        ("", True, "cut off"),
        ("It is 4821", False, "cut off"),
        ("Let me look through the text for", True, "cut off"),
        ("It is 5530162.", False, "another value"),
        ("It is 5530162. " * 9, True, "another value"),
        ("It is 4821970.", False, "near miss"),
        ("It is 482190.", False, "near miss"),
        ("the code is " * 9, True, "repeating"),
        ("!" * 30, True, "repeating"),
        ("I can't help with that.", False, "refusal"),
        ("It is 1234.", False, None),
        ("The text does not say.", False, None),
    ],
)
def test_kinds(reply, out_of_budget, kind):
    assert mistake(SAMPLE, reply, out_of_budget) == kind
