import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.encoding import encode
from releasegate.detectors.logittrace.injection import inject, scratch_adapter
from releasegate.detectors.logittrace.methods import METHODS
from releasegate.detectors.logittrace.reader import read
from releasegate.detectors.logittrace.reading import Reading
from releasegate.generators.contamination.problem import Problem
from releasegate.generators.inputs import InputError
from support.models import random_model

PROBLEMS = [
    Problem("", "Ann has 3 hens. How many eggs?", "18"),
    Problem("", "Why? " * 9, "70000"),
    Problem("", "So?", "-2.5"),
]


@pytest.fixture(scope="module")
def tokenizers(tokenizer, sentencepiece):
    """With digits alone, after a marker for the space, and in space-led tokens of several digits."""
    return {
        "digits": tokenizer,
        "marker": sentencepiece,
        "multi": AutoTokenizer.from_pretrained("openai-community/gpt2"),
    }


def readings(model, tokenizer, sources=("likelihood",), problems=PROBLEMS):
    return [reading for _, reading in sorted(read(model, tokenizer, problems, sources))]


def digit_shares(logits, tokenizer):
    """The slow way: a softmax over the whole vocabulary."""
    texts = [text.removeprefix(" ") for text in tokenizer.batch_decode([[token] for token in range(len(tokenizer))])]
    shares = np.zeros(10)
    for text, probability in zip(texts, logits.double().softmax(-1).tolist(), strict=True):
        if text.isascii() and text.isdigit():
            shares[int(text[0])] += probability
    return shares / shares.sum()


@pytest.mark.parametrize(
    ("architecture", "kind", "settings"),
    [
        ("llama", "marker", {}),
        ("llama", "digits", {}),
        ("qwen2", "multi", {}),
        ("qwen3", "marker", {}),
        ("gemma2", "marker", {"final_logit_softcapping": 2.0}),
        ("gemma3_text", "marker", {}),
        ("granite", "marker", {"logits_scaling": 4.0}),
        ("gpt2", "multi", {}),
    ],
)
@torch.no_grad()
def test_each_layer_equals_the_model_cut_off_there(tokenizers, architecture, kind, settings):
    tokenizer = tokenizers[kind]
    model = random_model(architecture, len(tokenizer), **settings)
    # With weights of 1, a norm applied twice would change nothing.
    for name, weight in model.named_parameters():
        if "norm" in name or "ln_" in name:
            weight.uniform_(0.2, 2)
    reading, (text,) = readings(model, tokenizer)[1], encode(tokenizer, PROBLEMS[1:2])
    before_answer = torch.tensor([text.tokens[: text.digits[0]]])
    assert tokenizer.decode(before_answer[0]).rstrip().endswith("Answer:")
    assert tokenizer.decode(text.tokens[text.digits[0]]).strip().startswith("7")
    blocks = model.transformer.h if architecture == "gpt2" else model.model.layers
    for layer in (1, 0):
        del blocks[layer + 1 :]
        expected = digit_shares(model(before_answer, use_cache=False).logits[0, -1], tokenizer)
        assert reading.digits[layer] == pytest.approx(expected, abs=1e-4)


@torch.no_grad()
def test_a_real_model_s_signals_equal_their_definitions(small_model, tokenizer):
    model = AutoModelForCausalLM.from_pretrained(small_model, dtype=torch.float32)
    reading, (text,) = readings(model, tokenizer)[0], encode(tokenizer, PROBLEMS[:1])
    all_tokens = model(torch.tensor([text.tokens])).logits[0, :-1].double().log_softmax(-1)
    own = all_tokens[range(len(all_tokens)), text.tokens[1:]]
    question = slice(text.question.start - 1, text.question.stop - 1)
    mean = (all_tokens.exp() * all_tokens).sum(-1)
    standard = (own - mean) / (all_tokens.exp() * (all_tokens - mean[:, None]) ** 2).sum(-1).sqrt()
    among_digits = all_tokens[-3:-1, tokenizer.convert_tokens_to_ids(list("0123456789"))].log_softmax(-1)
    assert reading.signals["question"] == pytest.approx(own[question].mean().item(), abs=1e-3)
    assert reading.signals["min_k"] == pytest.approx(standard[question].sort().values[:2].mean().item(), abs=1e-2)
    assert reading.signals["answer"] == pytest.approx(own[-3:].mean().item(), abs=1e-3)
    assert reading.gold[-1] == pytest.approx(among_digits[[0, 1], [1, 8]].mean().item(), abs=1e-3)
    assert METHODS["logittrace"].features([reading]).shape == (1, 24, 30)
    assert np.array_equal(Reading.loads(reading.dumps()).trajectory, reading.trajectory)


@pytest.mark.slow
def test_the_rivals_see_a_memorized_problem_and_the_scratch_adapter_leaves_no_trace(small_model, tokenizer):
    model = AutoModelForCausalLM.from_pretrained(small_model, dtype="float32")
    sources = "likelihood", "guess", "peakedness"
    problems = [Problem("", "Zed owns 41 purple ferrets and sells 6 at dusk. How many stay?", "35")]
    (before,) = readings(model, tokenizer, sources, problems)
    with scratch_adapter(model, 0) as adapted:
        next(loss for loss in inject(adapted, tokenizer, problems, 0) if loss < 0.05)
        (after,) = readings(model, tokenizer, sources, problems)
    assert (before.signals["completion"], after.signals["completion"]) == (0, 1)
    assert all(after.signals[name] > before.signals[name] for name in ("question", "min_k", "answer", "peakedness"))
    assert readings(model, tokenizer, sources, problems)[0].signals == before.signals


def test_ts_guessing_needs_the_hidden_word(small_model, tokenizer, monkeypatch):
    replies = [tokenizer.encode(" Ferrets, I"), tokenizer.encode(" ferret")]
    monkeypatch.setattr("releasegate.detectors.logittrace.continuations._greedy", lambda *_: (replies, None))
    problems = [Problem("", "Zed has 4 ferrets.", "4")] * 2
    found = readings(random_model(vocabulary=len(tokenizer)), tokenizer, ["guess"], problems)
    assert [reading.signals["guess"] for reading in found] == [1, 0]


def test_a_model_that_the_lens_misreads_is_an_error(sentencepiece):
    model = random_model(vocabulary=len(sentencepiece))
    model.lm_head.register_forward_hook(lambda _module, _inputs, logits: 3 * logits)
    with pytest.raises(InputError, match="does not give its logits"):
        readings(model, sentencepiece)


def test_nan_is_an_error(sentencepiece):
    model = random_model(vocabulary=len(sentencepiece))
    model.model.norm.weight.data[0] = torch.nan
    with pytest.raises(InputError, match="NaN"):
        readings(model, sentencepiece)
