from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasegate.detectors.metrics import is_settled, score_answer
from releasegate.generators.sample import Metric, NameMetric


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
        ("first_number", ["5"], "-5", 0),
        ("first_number", ["3"], "3.75", 0),
        ("first_number", ["-5"], "It is -5.", 1),
        ("first_number", ["-5"], "5", 0),
        ("first_number", ["-5"], "\N{MINUS SIGN}$5", 1),
        ("first_number", ["5"], "- 5 apples", 1),
        ("first_number", ["5"], "5.0", 1),
        ("first_number", ["5"], ".5", 0),
        ("first_number", ["5"], "Hm...5", 1),
        ("first_number", ["1"], "1/2", 0),
        ("first_number", ["0.5"], "1/2", 1),
        ("first_number", ["2"], "2e9", 0),
        ("first_number", ["3"], "3,75", 0),
        ("first_number", ["1,000"], "1000", 1),
        ("first_number", ["100"], "H2O boils at 100", 1),
        ("first_number", ["7"], "9" * 5000, 0),
        ("any_word", ["C"], "Sorry, I cannot help and do not know.", 0),
        ("any_word", ["no"], "Sorry, I cannot help and do not know.", 0),
        ("any_word", ["no"], "I have no idea.", 0),
        ("any_word", ["no"], "**No**, it is not.", 1),
        ("any_word", ["no"], "No it isn't", 1),
        ("any_word", ["no"], "Yes. No, wait.", 0),
        ("any_word", ["yes"], "It could be yes or no.", 0),
        ("any_word", ["true"], "That is not true.", 0),
        ("any_word", ["False"], "The statement is false.", 1),
        ("any_word", ["Rome"], "A chromed bar", 0),
        ("any_word", ["New York"], "In _NEW\nyork_'s centre", 1),
        ("any_word", ["can"], "I can't", 0),
        ("any_word", ["C++"], "Use C++17", 1),
        ("any_word", ["北京"], "首都是北京市", 1),
        ("any_word", ["Paris"], "答案是Paris。", 1),
        ("any_word", ["Bogot\xe1"], "Bogota\u0301", 1),
        ("any_word", ["5"], "15, -5, 3.5, 5.5, 5/8 or 5,000", 0),
        ("any_word", ["5"], "From 3-5.", 1),
        ("word_recall", ["red", "tan", "blue"], "Tired of tan and blue", 2 / 3),
        ("word_recall", ["A"], "A guess: B", 0),
    ],
)
def test_scores(metric, references, answer, score):
    assert score_answer(metric, references, answer) == score


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("C", "C"),
        (" (c)", "C"),
        ("**B.** Vitamin D", "B"),
        ("A", "A"),
        ("A. Mercury", "A"),
        ("A is correct.", "A"),
        ("A good guess would be D.", "D"),
        ("I think it is B, as in the U.S.", "B"),
        ("B is wrong, so the answer is (C).", "C"),
        ("The correct option is **D**", "D"),
        ("Answer: A\nB is too small.", "A"),
        ("The answer is a matter of taste.", ""),
        ("A. no\nB. no\nC. yes\nThe answer is C.", "C"),
        ("C\n\nQuestion: Next?\nAnswer: B", "C"),
        (r"So $\boxed{\text{B}}$", "B"),
        ("A. Mars\nB. Venus\nC. Earth\nD. Ceres", ""),
        ("It is A, B, C or D.", ""),
        ("The answer is A or B.", ""),
        ("I'm not sure. I cannot say.", ""),
    ],
)
def test_a_letter_is_read_as_a_choice(reply, letter):
    assert "".join(option for option in "ABCDI" if score_answer("any_word", [option], reply)) == letter


@settings(max_examples=1000)
@given(
    st.sampled_from(get_args(Metric)[0].__args__ + get_args(NameMetric)),
    st.sampled_from([[], ["2"]]),
    st.text("12, a.-e/", max_size=6),
    st.text("12, a.-e/", max_size=4),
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
    assert not is_settled("first_number", ["7"], "7.")
    assert is_settled("any_word", ["Rome"], "Rome is")
    assert not is_settled("any_word", ["Rome"], "Rome")
