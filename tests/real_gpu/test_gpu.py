"""The CUDA path, on models built from configs. `make test-gpu` runs this, and needs no network."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.local import load_weights
from releasegate.fixtures.engines.local.attention import causal_attention
from support.decoding import fast, questions, request, requests, run, stock
from support.leaks import CONTROLS, ITEMS, problems, write_problems
from support.models import EXPERTS, STATES, WINDOW, random_model

KINDS = [
    ("llama", {}),
    ("qwen3_moe", EXPERTS),
    ("gemma3_text", WINDOW),
    ("gpt_oss", WINDOW | {"num_local_experts": 4}),
    ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    ("granitemoehybrid", STATES),
]


@pytest.fixture(autouse=True)
def _card():
    assert torch.cuda.is_available(), "These tests need an NVIDIA GPU, and a CUDA build of torch."


@pytest.mark.parametrize(("architecture", "settings"), KINDS)
def test_float32_gives_the_tokens_of_generate(architecture, settings):
    model = random_model(architecture, **settings).cuda()
    asked = [*requests(), *questions()]
    assert stock(model, asked) == run(fast(model), asked)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("count", [1, 9, 512])
def test_attention_has_a_fused_kernel_for_grouped_heads(dtype, count):
    states = torch.randn(8, count, 64), *torch.randn(2, 2, 2000, 64)
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION]):
        output = causal_attention(*(state.to("cuda", dtype) for state in states), None)
    assert torch.allclose(output.float().cpu(), causal_attention(*states, None), atol=0.02)


@pytest.mark.parametrize(("architecture", "settings"), KINDS)
def test_peak_memory_grows_no_faster_than_the_prompt(architecture, settings):
    engine, peaks = fast(random_model(architecture, max_position_embeddings=2**17, **settings).cuda()), []
    for length in (2**15, 2**17):
        torch.cuda.reset_peak_memory_stats()
        run(engine, [request(0, torch.randint(3, 300, (length,)).tolist(), 2)])
        engine.close()
        peaks.append(torch.cuda.max_memory_allocated())
    assert peaks[1] < 5 * peaks[0]


def test_a_small_model_takes_one_card_and_runs_spread_over_all(tiny_model):
    checkpoint = Checkpoint(str(tiny_model), {})
    model, last = load_weights(checkpoint), torch.cuda.device_count() - 1
    assert {weight.device.index for weight in model.parameters()} == {0}
    first_half = dict.fromkeys(["model.embed_tokens", "model.rotary_emb", "model.layers.0"], 0)
    places = first_half | dict.fromkeys(["model.layers.1", "model.norm", "lm_head"], last)
    assert stock(model) == run(fast(load_weights(checkpoint, device_map=places)), requests())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_all_three_suites_run(project, dtype):
    write_problems(project.path / "items.jsonl", problems(ITEMS))
    write_problems(project.path / "controls.jsonl", problems(CONTROLS))
    form = 'original = { items = "items.jsonl", controls = "controls.jsonl" }'
    tables = f"[logittrace]\ngsm8k_forms = []\nsamples = 60\n[logittrace.custom.quiz]\n{form}"
    project.configure(tables, engine="transformers", samples=2)
    gated = project.run("-k", "niah or base or quiz", f"--gate-engine-arg=dtype={dtype}", marker=None)
    *answered, audited = gated.record["cases"]
    assert [case["outcome"] for case in answered] == ["failed", "failed"], gated.text
    assert audited["outcome"] != "error" or "failed its held-out check" in audited["message"]
    assert "plain `generate`" not in gated.text
