import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasegate.generators.aggregation import CommonWords, FrequentWords
from releasegate.generators.atoms import INVENTED_WORDS, invented_word
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.niah import Niah
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import EXTRA_TASKS, GENERATOR_VERSION, RULER_TASKS, RulerSamples
from releasegate.generators.sources import BuiltinCorpus
from releasegate.generators.tracking import VariableTracking
from releasegate.generators.wording import load_wording
from support.solver import solve

TASKS = {
    **RULER_TASKS,
    **EXTRA_TASKS,
    "many_needles": Niah(keys=3, values=2, queries=2, value_type="words", haystack="needles"),
    "many_chains": VariableTracking(chains=3, hops=2),
    "few_words": CommonWords(words=3, common_count=6, rare_count=1),
    "flat_frequencies": FrequentWords(alpha=1.5),
}
CORPUS, WORDING = BuiltinCorpus(), load_wording()


@pytest.fixture(scope="module")
def formats(tokenizer, sentencepiece):
    return [PromptFormat(kind, use_template) for kind in (tokenizer, sentencepiece) for use_template in (True, False)]


def plan(task, length, prompt_format, seed=42, planned=500, corpus=CORPUS):
    return RulerSamples(task, TASKS[task], length, planned, seed, corpus, WORDING, prompt_format)


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=15)
@given(extra=st.integers(0, 5000), seed=st.integers(0, 99), index=st.integers(0, 499), style=st.integers(0, 3))
def test_a_sample_fills_its_length_and_holds_its_answer(formats, task, extra, seed, index, style):
    length, prompt_format = extra + (4096 if task == "cwe" else 1024), formats[style]
    sample = plan(task, length, prompt_format, seed)[index]
    prompt = sample.prompt

    slack = length - len(prompt.tokens) - sample.budget
    if task.startswith("qa"):
        longest = max(map(len, map(prompt_format.encode, prompt.message.split("\n\n"))))
        assert 0 <= slack <= max(0.03 * length, 1.3 * longest)
        assert solve(prompt.text)[0] in sample.references
    else:
        assert 0 <= slack <= 0.03 * length
        assert sorted(solve(prompt.text)) == sorted(sample.references)
    assert prompt.tokens.tolist()[-len(prompt_format.encode(prompt.text)) :] == prompt_format.encode(prompt.text)


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=3)
@given(seed=st.integers(0, 99), index=st.integers(1, 99), style=st.integers(0, 3))
def test_a_sample_depends_on_its_seed_and_index_alone(formats, task, seed, index, style):
    after_another = plan(task, 4096, formats[style], seed)
    before = after_another[index - 1].prompt.text
    alone = plan(task, 4096, formats[style], seed, planned=index + 1, corpus=BuiltinCorpus())[index].prompt.text
    assert after_another[index].prompt.text == alone != before
    assert alone != plan(task, 4096, formats[style], seed + 1)[index].prompt.text


@given(task=st.sampled_from(["niah_multikey_2", "niah_multikey_3", "many_needles"]), index=st.integers(0, 499))
def test_decoys_repeat_no_key_or_value(formats, task, index):
    needles = re.findall(r"for (\S+) is: (\S+)\.", plan(task, 16384, formats[0])[index].prompt.message)
    keys, values = Counter(key for key, _ in needles), [value for _, value in needles]
    assert len(set(values)) == len(values) > 100
    assert len(needles) - len(keys) == TASKS[task].keys * (TASKS[task].values - 1)


def test_prompts_change_only_with_the_generator_version(formats):
    prompts = [plan(task, 4096, formats[0])[3].prompt.digest for task in (*RULER_TASKS, *EXTRA_TASKS)]
    assert (GENERATOR_VERSION, digest(*prompts)) == (1, "7fd14095c77b7ffc5da81d26db0c85f4")


def test_the_gold_document_moves_and_questions_do_not_repeat(formats):
    samples = list(plan("qa_1", 2048, formats[0], planned=40))
    assert {int(sample.depth * 4) for sample in samples} == {0, 1, 2, 3}
    assert len({sample.prompt.message.splitlines()[-1] for sample in samples}) == 40


@pytest.mark.parametrize("length", [3600, 4096, 32768, 262144])
def test_cwe_has_one_difficulty_at_every_length(formats, length):
    sample = plan("cwe", length, formats[0])[0]
    counts = Counter(re.findall(r"\d+\. (\w+)", sample.prompt.message.split("Keep track")[-1]))
    assert {counts.pop(word) for word in sample.references} == {30}
    assert set(counts.values()) == {3}


def test_a_length_too_short_names_a_minimum_that_works(formats):
    with pytest.raises(InputError, match="2k is too short for cwe") as refusal:
        plan("cwe", 2048, formats[0], planned=30).check()
    minimum = int(re.search(r"at least (\d+)", str(refusal.value))[1])
    plan("cwe", minimum, formats[0], planned=30).check()
    assert (
        0.98 * minimum
        < max(len(s.prompt.tokens) + s.budget for s in plan("cwe", minimum, formats[0], planned=30))
        <= minimum
    )
    with pytest.raises(InputError, match="too short"):
        plan("cwe", int(0.95 * minimum), formats[0], planned=30).check()


def test_invented_words_are_distinct():
    assert len(set(map(invented_word, range(INVENTED_WORDS)))) == INVENTED_WORDS
