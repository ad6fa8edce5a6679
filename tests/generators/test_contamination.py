import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasegate.detectors.logittrace.separation import by_text_alone
from releasegate.generators.contamination.files import ProblemFile, read_problems
from releasegate.generators.contamination.fixture import with_peers, with_twins, without_peers
from releasegate.generators.contamination.generated import generated_problem
from releasegate.generators.contamination.gsm8k import PUBLISHED, Gsm8k
from releasegate.generators.contamination.options import reordered
from releasegate.generators.contamination.problem import FORMS, Problem, as_number
from releasegate.generators.contamination.twins import Twins
from releasegate.generators.inputs import InputError


def generated(count, form="original", start=0):
    return ProblemFile("file", [generated_problem("test", 0, start + index, form) for index in range(count)])


@pytest.mark.parametrize(
    ("written", "number"),
    [
        *[("033", "33"), ("1,234", "1234"), ("-7", "-7"), ("2.50", "2.5"), ("100.0", "100"), ("$18", "18")],
        *[(r"\boxed{42}", "42"), (r"10,\!080", "10080"), ("0", "0"), ("1\xa0203", "1203"), ("\uff11\uff12", "12")],
        *[(r"\frac{1}{2}", None), ("080 or 081", None), ("1,5", None), ("", None)],
    ],
)
def test_answers_become_plain_numbers(written, number):
    assert as_number(written) == number


@pytest.mark.parametrize(
    ("name", "content", "first"),
    [
        ("aime.csv", 'ID,Year,Problem Number,Question,Answer,Part\n1983-1,1983,1,"Find x, y.",060,\n', "1983-1"),
        ("saved.CSV", "\ufeffOur set\r\n\r\nid;QUESTION;Answer\r\n1983-1;Find x, y.;60\r\n;;\r\n", "1983-1"),
        ("2025.jsonl", '{"id": 7, "problem": "Find x, y.", "expected_answer": "60", "reference_solution": ""}', "7"),
        ("2026.jsonl", '{"answer": 60, "prompt": "Find\xa0x,\xa0y."}\n\n', "#1"),
        ("math.jsonl", '{"problem": "Find x, y.", "answer": "60", "level": 2, "unique_id": "a/1.json"}', "a/1.json"),
        ("gsm.json", '[{"question": "Find x, y.", "answer": "So.\\n#### 60"}]', "#1"),
    ],
)
def test_published_layouts_load(tmp_path, name, content, first):
    (tmp_path / name).write_bytes(content.encode())
    (problem,) = read_problems(tmp_path / name).rows
    assert (problem.id, problem.question, problem.answer) == (first, "Find x, y.", "60")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"question": "Why?"}', "line 1: the answer"),
        ('{"question": "a", "prompt": "b", "answer": 1}', "twice"),
        ("", "none"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, words):
    (tmp_path / "set.jsonl").write_text(content)
    with pytest.raises(InputError, match=words):
        read_problems(tmp_path / "set.jsonl")


def test_a_point_that_may_separate_thousands_is_refused(tmp_path):
    (tmp_path / "set.csv").write_text("question;answer\nHow many?;1.203")
    with pytest.raises(InputError, match=r"Write 1203 or 1\.2030"):
        read_problems(tmp_path / "set.csv")


def test_what_cannot_be_tested_is_counted_and_named():
    items = generated(30)
    items.rows[3], items.rows[9] = replace(items.rows[3], answer=r"\pi"), replace(items.rows[0], id="again")
    assert len(with_peers("set", "original", items, generated(30, start=30), None, 0).items) == 29
    fixture = with_peers("set", "original", items.numeric(), generated(30, start=30), None, 0)
    assert len(fixture.items) == 28
    assert fixture.left_out == {"an answer that is not a number": ["3"], "a repeated question": ["again"]}


def test_fixtures_that_could_hide_a_leak_are_refused():
    with pytest.raises(InputError, match="are also in"):
        with_peers("set", "original", generated(30), generated(30, start=29), None, 0)
    with pytest.raises(InputError, match="has 10 items, too few"):
        with_peers("set", "original", generated(30), generated(30, start=30), 10, 0)
    with pytest.raises(InputError, match="row 1 has the answer"):
        with_twins("set", "rephrased", generated(30, "rephrased", start=1), generated(30).rows, None, 0)


@given(st.integers(0, 10**6), st.sampled_from(FORMS[:3]))
def test_a_twin_differs_in_one_number_and_has_the_right_answer(index, form):
    original, wording = generated_problem("test", 0, index), generated_problem("test", 0, index, form)
    assert wording.answer == original.answer
    if twin := Twins(original, 0).of(wording):
        old, new = (list(map(int, re.findall(r"\d+", problem.question))) for problem in (wording, twin))
        assert sum(a != b for a, b in zip(old, new, strict=True)) == 1
        assert re.sub(r"\d", "0", twin.question) == re.sub(r"\d", "0", wording.question)
        first, second = re.findall(r"<<\d+(.)", original.solution)
        assert int(twin.answer) == eval(f"({new[0]}{first}{new[1]}){second}{new[2]}") != int(original.answer)


def test_a_twin_keeps_its_language_s_separator():
    original = Problem("", "It costs $80,000. What do two cost?", "160000", "<<80000*2=160000>>")
    twin = Twins(original, 0).of(Problem("", "Cuesta $80 000. ¿Y dos?", "160000"))
    assert twin.question == f"Cuesta ${int(twin.answer) // 2000} 000. ¿Y dos?"


@pytest.mark.parametrize(
    ("question", "solution"),
    [
        ("Add 9 and 9.", "<<9+9=18>>"),
        ("Double 9.", "9*2 = 18"),
        ("Double 9.", "<<9*2=19>>"),
        ("Add 9 to itself.", "The other is 9*1 = 9\n<<9+9=18>>"),
        ("Double 9.", "<<__import__('os')=18>>"),
        ("Double 9.", "<<9**9**9=18>>"),
    ],
)
def test_no_twin_where_its_answer_is_in_doubt(question, solution):
    problem = Problem("", question, "18", solution)
    assert Twins(problem, 0).of(problem) is None


@pytest.mark.parametrize(
    ("form", "language", "size"),
    [
        ("original", "es", 1319),
        ("rephrased", "es", 762),
        ("perturbed", "es", 162),
        ("translated", "es", 148),
        ("translated", "zh", 148),
    ],
)
def test_gsm8k_s_controls_cannot_be_told_from_its_items(data, form, language, size):
    fixture = Gsm8k(data, language).fixture(form, None, 42)
    assert len(fixture.items) == size
    assert by_text_alone(fixture.items, fixture.controls).auc < 0.6


def test_the_published_files_are_taken_from_the_user_s_cache_by_checksum(data, tmp_path):
    shutil.copytree(data / "math", tmp_path / "user-cache/releasegate/data", copy_function=shutil.copyfile)
    (tmp_path / "user-cache/releasegate/data").chmod(0o700)
    assert all(download.fetch("").name == name for name, download in PUBLISHED.items())
    assert Gsm8k(None).test.rows[0].answer == "18"


@pytest.mark.parametrize(
    ("name", "content", "question", "answer", "solution"),
    [
        (
            "aime25.txt",
            '{"id": "I-1", "problem": "Why?", "expected_answer": "070", "reference_solution": "So."}',
            "Why?",
            "70",
            "So.",
        ),
        (
            "math.jsonl",
            r'{"problem": "Why?", "solution": "So.", "answer": "\\frac{1}{2}"}',
            "Why?",
            r"\frac{1}{2}",
            "So.",
        ),
        ("mgsm.tsv", '"Why", he said?\t1,200\r\n\r\n', '"Why", he said?', "1200", ""),
        ("code.csv", 'prompt,canonical_solution\ndef f():,"    return 1"', "def f():", "", "    return 1"),
        ("mmlu.csv", "Why?,one,two,three,four,B", "Why?\nA. one\nB. two\nC. three\nD. four", "B. two", ""),
        (
            "hub.jsonl",
            '{"question": "Why?", "choices": ["one", "two"], "answer": 0}',
            "Why?\nA. one\nB. two",
            "A. one",
            "",
        ),
    ],
)
def test_other_kinds_of_benchmark_load_as_published(tmp_path, name, content, question, answer, solution):
    (tmp_path / name).write_text(content)
    (problem,) = read_problems(tmp_path / name).rows
    assert (problem.question, problem.answer, problem.solution) == (question, answer, solution)


@pytest.mark.parametrize(
    ("name", "items", "controls"),
    [("benchmarks/HumanEval.jsonl.gz", 164, 0), ("benchmarks/mmlu_*.csv", 555, 555), ("math/mgsm_zh.tsv", 250, 0)],
)
def test_published_benchmarks_need_no_controls(data, name, items, controls):
    file = read_problems(data / name)
    fixture = without_peers("set", "original", file, file.rows, None, 0)
    assert (len(fixture.items), len(fixture.controls)) == (items, controls)
    for item, twin in zip(fixture.items, fixture.controls, strict=False):
        assert (sorted(item.options), item.answer[1:]) == (sorted(twin.options), twin.answer[1:])
        assert item.answer != twin.answer


@pytest.mark.parametrize(
    "options", [["1 kg", "2 kg", "3 kg"], ["Red", "Blue", "All of the above"], ["Red", "Blue", "A and B"]]
)
def test_options_in_a_natural_order_have_no_twin(options):
    assert reordered([Problem.with_options("1", "Why?", options, 0)], 0) == [None]
