import re
from bisect import bisect
from collections import Counter
from contextlib import suppress

import pytest

from releasegate.generators.inputs import InputError, digest
from releasegate.generators.prompting import PromptFormat, Thinking
from releasegate.generators.sources import BuiltinCorpus
from releasegate.generators.sweep.samples import GENERATOR_VERSION, SweepSamples
from releasegate.generators.turns import fitted
from support.families import MARKERS, chosen, with_template
from support.marks import slow
from support.sweep import find


def sweep(prompt_format, length=4096, contexts=2, seed=1):
    return SweepSamples(length, contexts, seed, BuiltinCorpus(), prompt_format)


@pytest.mark.parametrize("length", [1024, slow(2048), slow(4096)])
@pytest.mark.parametrize("style", [{}, {"use_template": False}, {"prefix_place": "user"}, {"prefix_place": "none"}])
@pytest.mark.parametrize("name", ["tokenizer", "sentencepiece"])
def test_a_spliced_prompt_is_the_one_that_the_tokenizer_gives_and_fills_its_length(request, name, style, length):
    prompt_format = PromptFormat(request.getfixturevalue(name), **style)
    samples = sweep(prompt_format, length, contexts=1)
    for sample in map(samples.__getitem__, range(0, len(samples), 5)):
        prompt = sample.prompt
        whole = prompt_format.render(prompt.message, prompt.answer_prefix)
        assert (whole.text, whole.digest) == (prompt.text, prompt.digest)
        assert 0.94 * length < len(prompt.tokens) + sample.budget <= length
        assert len(prompt.tokens) - prompt.shared < 60


def test_each_question_has_one_answer_of_its_own_in_its_band(tokenizer):
    plan = sweep(PromptFormat(tokenizer), contexts=6)
    samples = [plan[index] for index in range(len(plan))]
    for index, sample in enumerate(samples):
        answer, depth = find(sample.prompt.message)
        assert (answer,) == sample.references
        assert sample.short_question == f"Question: {sample.traits['question']}"
        assert len(re.findall(rf"\b{answer}\b", sample.prompt.text)) == 1
        assert abs(depth - (index % 4 + 0.5) / 4) < 0.125 + 0.07
    assert len({(sample.prompt.context, sample.references) for sample in samples}) == 6 * 64
    assert set(Counter(sample.prompt.context for sample in samples).values()) == {64}
    assert len({sample.traits["kind"] for sample in samples}) == 7


def test_a_sample_depends_on_the_seed_and_not_on_the_size_of_the_plan(tokenizer):
    digests = [sweep(PromptFormat(tokenizer), 1024, *plan)[20].prompt.digest for plan in ((2, 1), (5, 1), (2, 2))]
    assert digests[0] == digests[1] != digests[2]


def test_prompts_change_only_with_the_generator_version(tokenizer):
    plan = sweep(PromptFormat(tokenizer), 1024, contexts=1)
    assert (GENERATOR_VERSION, digest(*(plan[index].prompt.digest for index in range(len(plan))))) == (
        2,
        "2fb70389c87194816a1dc1ac351d178c",
    )


@pytest.mark.parametrize("style", [{}, {"use_template": False}, {"prefix_place": "user"}])
def test_nothing_of_the_sweep_s_follows_an_own_turn_question(tokenizer, style):
    plan = sweep(PromptFormat(tokenizer, **style), 1024, contexts=1)
    prompts = [plan[index].prompt for index in range(len(plan)) if plan[index].traits["kind"] == "own turn"]
    assert [prompt.answer_prefix for prompt in prompts] == ["", ""]
    assert all(re.search(r"What is the code of the \w+\Z", prompt.message) for prompt in prompts)


def test_the_shortest_length_that_is_accepted_can_be_built(tokenizer):
    def is_accepted(length):
        with suppress(InputError):
            sweep(PromptFormat(tokenizer), length).check()
            return True
        return False

    plan = sweep(PromptFormat(tokenizer), length := bisect(range(1024), False, key=is_accepted))
    assert all(plan[index].prompt.size + plan[index].budget <= length for index in range(len(plan)))


def test_a_length_that_cannot_hold_the_facts_is_refused(tokenizer):
    with pytest.raises(InputError, match="1k is too short for the sweep"):
        sweep(PromptFormat(tokenizer, thinking=Thinking(budget=800)), 1024).check()


@pytest.mark.parametrize("name", chosen(MARKERS, "gptoss r1"))
def test_released_templates_share_a_context(data, tokenizer, name):
    source = (data / f"models/templates/{name}.jinja").read_text(encoding="utf-8")
    prompt_format = fitted(PromptFormat(with_template(tokenizer, source)), 32768)
    sample = sweep(prompt_format, 8192, contexts=1)[7]
    assert prompt_format.render(sample.prompt.message, sample.prompt.answer_prefix).digest == sample.prompt.digest
    assert len(sample.prompt.tokens) - sample.prompt.shared < 100
    assert len(sample.prompt.tokens) + sample.budget <= 8192
