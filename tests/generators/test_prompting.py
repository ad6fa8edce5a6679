import copy

import pytest

from releasegate.generators.inputs import InputError
from releasegate.generators.prompting import PromptFormat, Thinking
from releasegate.generators.turns import fitted
from support.models import LLAMA_TEMPLATE


def with_template(tokenizer, template):
    changed = copy.deepcopy(tokenizer)
    changed.chat_template = template
    return changed


@pytest.mark.parametrize("template", [LLAMA_TEMPLATE, LLAMA_TEMPLATE.replace("{{ bos_token }}", ""), None])
def test_exactly_one_bos_whoever_adds_it(sentencepiece, template):
    tokens = PromptFormat(with_template(sentencepiece, template)).render("Why?", " Because").tokens.tolist()
    assert tokens[0] == sentencepiece.bos_token_id
    assert tokens.count(sentencepiece.bos_token_id) == 1


def test_the_answer_prefix_is_a_prefill_of_the_assistants_turn(tokenizer):
    prompt = PromptFormat(tokenizer).render("Why?", " Because")
    assert tokenizer.decode(prompt.tokens).endswith("user\nWhy?<|im_end|>\n<|im_start|>assistant\n Because")


def test_a_base_model_gets_the_bare_text(tokenizer):
    prompt = PromptFormat(with_template(tokenizer, None)).render("Why?", " Because")
    assert tokenizer.decode(prompt.tokens) == "Why? Because"


def test_a_template_that_prints_the_date_gets_a_fixed_one(sentencepiece):
    dated = with_template(sentencepiece, "{{ strftime_now('%d %b %Y') }} {{ messages[0].content }}")
    assert PromptFormat(dated).render("Why?", "").text == "01 Jan 2025 Why?"


def test_template_arguments_reach_the_template_and_its_digest(sentencepiece):
    switch = with_template(sentencepiece, "{{ messages[0].content }}{% if not enable_thinking %} be brief{% endif %}")
    on, off = (PromptFormat(switch, template_args={"enable_thinking": value}) for value in (True, False))
    assert (on.render("Why?", "").text, off.render("Why?", "").text) == ("Why?", "Why? be brief")
    assert on.digest != off.digest


@pytest.mark.parametrize(
    ("template", "thinking", "message"),
    [
        ("Hello", Thinking(), "drops or alters"),
        ("{{ raise_exception('needs a system turn') }}", Thinking(), "needs a system turn"),
        ("{{ messages[0].content }}<think>\n", Thinking(budget=0), "opens a <think> trace"),
        (LLAMA_TEMPLATE, Thinking(budget=100), "Set `start` and `end`"),
    ],
)
def test_an_unusable_template_is_refused(sentencepiece, template, thinking, message):
    with pytest.raises(InputError, match=message):
        fitted(PromptFormat(with_template(sentencepiece, template), thinking=thinking), None)


def test_a_tokenizer_that_truncates_or_pads_does_not_do_so_to_prompts(tokenizer):
    text = "A long prompt, <|im_end|> and 12345. " * 20
    cutting = copy.deepcopy(tokenizer)
    cutting.backend_tokenizer.enable_truncation(8)
    cutting.backend_tokenizer.enable_padding(length=999)
    assert PromptFormat(cutting).encode(text) == tokenizer.encode(text, add_special_tokens=False)
