import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasegate.detectors.metrics import is_settled, score_answer


@pytest.mark.parametrize(
    ("metric", "references", "answer", "score"),
    [
        ("recall", ["ABC", "def", "12", "99"], " abc,DEF and 3124", 0.75),
        ("recall", ["a b"], "a\tb", 0),
        ("recall", ["1"], "", 0),
        ("any_of", ["Seine", "Epte"], "the epte river", 1),
        ("any_of", ["Seine", "Epte"], "the Loire", 0),
        ("first_number", ["7"], " 7 times, not 8", 1),
        ("first_number", ["7"], " 17 or 7", 0),
        ("first_number", ["48213"], " 48,213.", 1),
    ],
)
def test_scores(metric, references, answer, score):
    assert score_answer(metric, references, answer) == score


@settings(max_examples=500)
@given(
    st.sampled_from(["recall", "any_of", "first_number", "contains", "exact", "last_line_contains"]),
    st.sampled_from([[], ["2"]]),
    st.text("12, a", max_size=6),
    st.text("12, a", max_size=4),
)
def test_no_continuation_changes_a_settled_score(metric, rivals, answer, more):
    references = ["1", "12"]
    scores = {score_answer(metric, references, text, rivals) for text in (answer, answer + more)}
    assert len(scores) == 1 or not is_settled(metric, references, answer, rivals)


def test_a_score_settles_as_soon_as_it_can():
    assert is_settled("recall", ["1", "2"], "2 1")
    assert not is_settled("recall", ["1", "2"], "2")
    assert is_settled("first_number", ["7"], "8 ")
    assert not is_settled("first_number", ["7"], "7")
