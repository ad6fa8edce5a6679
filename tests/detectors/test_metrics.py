from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasegate.detectors.metrics import is_settled, score_answer
from releasegate.generators.sample import Metric, NameMetric, NumberMetric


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
        ("own_turn_number", ["4821"], "\n\n**4821**", 1),
        ("own_turn_number", ["4821"], "What is the code of the lantern? It is 4821.", 1),
        ("own_turn_number", ["4821"], "is it 4821?", 1),
        ("own_turn_number", ["4821"], "?\n\nAnswer: 4821", 0),
        ("own_turn_number", ["4821"], " in the text? 4821", 0),
        ("own_turn_number", ["4821"], "It is 4822.", 0),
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
    st.sampled_from(get_args(Metric)[0].__args__ + get_args(NameMetric) + get_args(NumberMetric)),
    st.sampled_from([[], ["2"]]),
    st.text("12, a.-e/?", max_size=6),
    st.text("12, a.-e/?", max_size=4),
)
def test_no_continuation_changes_a_settled_score(metric, rivals, answer, more):
    references = ["a"] if metric == "choice" else ["1", "12"]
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


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("16 - 7 = 9 eggs, and 9 * 2 = 18.", "18"),
        ("So she makes $1,250.00.", "1250"),
        ("**Answer:** 18 dollars in 1 day", "18"),
        ("The answer is **18**, not 20.", "18"),
        ("The answer is 9 * 2 = 18", "18"),
        ("Answer: 16. No, wait. The answer is 18. Check: 9 + 9", "18"),
        ("Answer: She has 16 eggs, so 18.", "18"),
        ("#### 1. Eggs\nShe sells 18", "18"),
        ("9 * 2\n#### 18\nThat took 2 steps", "18"),
        (r"\boxed{\$1{,}800} in 2 days", "1800"),
        (r"\boxed{\frac{1}{2}}", "0.5"),
        ("Answer: -5", "-5"),
    ],
)
def test_number_reads_the_final_answer(reply, number):
    others = ["1", "2", "5", "9", "16", "20"]
    assert (score_answer("number", [number], reply), score_answer("number", others, reply)) == (1, 0)


@pytest.mark.parametrize(("reply", "score"), [("That leaves 18 and", 0), ("Answer: 18", 0), ("Answer: 18\nSo 3", 1)])
def test_a_cut_off_reply_counts_only_a_number_that_it_stated_in_full(reply, score):
    assert score_answer("number", ["18"], reply, is_cut_off=True) == score


@pytest.mark.parametrize(
    ("references", "reply", "score"),
    [
        (["The Eiffel Tower"], "eiffel tower!", 1),
        (["Paris", "in Paris, France"], "Paris, in Texas", 2 / 3),
        (["New York"], "", 0),
        (["A"], "B", 0),
        (["北京大学"], "北京", 2 / 3),
    ],
)
def test_token_f1(references, reply, score):
    assert score_answer("f1", references, reply) == pytest.approx(score)


CHOICE_PIECES = st.lists(
    st.sampled_from(["A", "B", "b", " ", "\n", ".", "The answer is ", " or ", "**", "so it goes on"])
)


@settings(max_examples=500)
@given(CHOICE_PIECES, CHOICE_PIECES)
def test_no_continuation_changes_a_settled_choice(reply, more):
    scores = {score_answer("choice", ["B"], "".join(pieces)) for pieces in (reply, reply + more)}
    assert len(scores) == 1 or not is_settled("choice", ["B"], "".join(reply))
