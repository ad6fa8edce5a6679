"""The gate on real vLLM, in process and as a server. `make test-engines` sets up the environment."""

import json
import os
import shutil
from dataclasses import replace

import peft
import psutil
import pytest
import torch
from transformers import AutoModelForCausalLM

from support.leaks import ITEMS, problems, write_problems
from support.real_servers import ENVIRONMENT, vllm_server

TASKS = ["niah_single_2", "niah_multivalue", "qa_1"]
FLOAT32 = "--gate-engine-arg=dtype=float32"
VLLM = "--gate-engine=vllm", FLOAT32, "--gate-engine-arg=enforce_eager=true"


@pytest.fixture(scope="module")
def model(small_model, tmp_path_factory):
    """The small model, with a penalty that a server applies to any request that does not override it."""
    folder = shutil.copytree(small_model, tmp_path_factory.mktemp("model"), dirs_exist_ok=True)
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": 2, "repetition_penalty": 1.8}))
    return folder


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "vllm.log"
    with vllm_server(model, log, "--dtype=float32", "--max-model-len=2000") as url:
        yield url


@pytest.fixture
def server(model, url):
    return f"--gate-url={url}", "--gate-engine=openai", "--gate-model=served", f"--gate-tokenizer={model}"


@pytest.fixture
def gate(project, model, monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    project.configure(model=str(model), engine="transformers", tasks=TASKS, samples=3, exhaustive=True)
    return project


def assert_agrees_with_transformers(gate, run, *options):
    assert "error" not in [case["outcome"] for case in run.record["cases"]], run.text
    samples = run.samples
    for theirs, ours in zip(samples, gate.run(FLOAT32, *options).samples, strict=True):
        # A stream can carry a token more before it is cut off.
        assert theirs["answer"].startswith(ours["answer"])
        assert theirs["score"] == ours["score"]
    return samples


def test_in_process_it_agrees_reuses_prefixes_and_leaves_no_process(gate, monkeypatch):
    monkeypatch.setenv("RUN_MARK", str(gate.path))
    run = gate.run(*VLLM, subprocess=True)
    others = [p for p in psutil.process_iter(["environ"]) if p.pid != os.getpid()]
    left = [p for p in others if (p.info["environ"] or {}).get("RUN_MARK") == str(gate.path)]
    assert not psutil.wait_procs(left, timeout=5)[1]
    assert "engine: vllm" in run.text
    assert run.record["tokens"]["prefilled"] < run.record["tokens"]["prompt"]
    assert "settled" in {sample["finish"] for sample in assert_agrees_with_transformers(gate, run)}


def test_in_process_it_applies_an_adapter_and_refuses_what_it_cannot_hold(gate, model):
    torch.manual_seed(0)
    lora = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False, lora_alpha=32)
    peft.get_peft_model(AutoModelForCausalLM.from_pretrained(model), lora).save_pretrained(gate.path / "adapter")
    only_qa, bfloat16 = ("-k", "qa_1"), ("--gate-engine-arg=dtype=bfloat16", "--gate-engine-arg=max_model_len=1500")
    gate.configure(model="adapter", engine="transformers", tasks=TASKS, samples=3, exhaustive=True, window=8192)
    run = gate.run(*VLLM, *bfloat16, *only_qa, "--gate-lengths=1k,2k", subprocess=True)
    assert [case["outcome"] == "error" for case in run.record["cases"]] == [False, True], run.text
    assert "vLLM holds 1500" in run.record["cases"][1]["message"]
    adapted = [sample["answer"] for sample in run.samples]
    assert adapted != [sample["answer"] for sample in gate.run(f"--gate-model={model}", *only_qa).samples]


def test_a_server_agrees(gate, server):
    assert_agrees_with_transformers(gate, gate.run(*server))
    again = gate.run(*server, "--gate-engine-arg=stream=false", "-k", "single").record["tokens"]
    assert again["prefilled"] < again["prompt"] / 4


def test_a_chat_server_that_continues_the_turn_agrees(gate, server):
    chat = "--gate-engine-arg=api=chat", "--gate-engine-arg=answer_prefix=assistant"
    assert_agrees_with_transformers(gate, gate.run(*server, *chat, "-k", "single"), "-k", "single")


def test_a_server_that_truncates_or_is_too_small_gives_an_error(gate, server):
    truncate = '--gate-engine-arg=body={"truncate_prompt_tokens": 200}'
    gate.run(*server, truncate, "-k", "qa_1").assert_error("counted 200 prompt tokens")
    gate.run(*server, "--gate-lengths=2k", "-k", "single").assert_refused("window", "2000")


def test_a_server_from_its_url_alone(both_verdicts, url):
    found = both_verdicts(url).record["provenance"]["server"]
    assert (found["window"], found["also sent"]) == ("2000", "repetition_penalty")


def test_contamination_is_read_on_the_engine_that_is_loaded_and_agrees(gate, model, url):
    write_problems(gate.path / "items.jsonl", [replace(own, solution="") for own in problems(ITEMS[:25])])
    gate.configure(
        "[logittrace]\ngsm8k_forms = []\ncustom.quiz.original.items = 'items.jsonl'", model=None, engine=None
    )

    def figures(*options, **how):
        run = gate.run(*options, marker="logittrace", **how)
        assert run.code == 0, run.text
        return [value for sample in run.samples for _, value in sorted(sample["familiarity"].items())]

    ours = pytest.approx(figures(f"--gate-model={model}", "--gate-engine=transformers", FLOAT32), abs=0.021)
    assert figures(f"--gate-url={url}") == ours
    assert figures(f"--gate-model={model}", *VLLM, subprocess=True) == ours


def test_a_length_that_only_yarn_reaches_runs(gate, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "short")
    config = json.loads((folder / "config.json").read_text()) | {"max_position_embeddings": 512}
    (folder / "config.json").write_text(json.dumps(config))
    gate.configure(model=str(folder), engine="transformers", samples=1, exhaustive=True)
    yarn = '--gate-engine-arg=rope_scaling={"rope_type": "yarn", "factor": 4.0}'
    assert_agrees_with_transformers(gate, gate.run(*VLLM, yarn, subprocess=True), yarn)


def test_the_sweep_s_questions_come_from_the_prefix_cache_in_process(gate, model):
    gate.configure("[sweep]\ncontexts = 1\nbase_floor = 25", model=str(model), lengths=["2k"])
    run = gate.run(*VLLM, "-k", "length", marker="sweep", subprocess=True)
    assert (run.code, run.record["tokens"]["prefilled"] < 0.1 * run.record["tokens"]["prompt"]) == (0, True), run.text


def test_the_sweep_s_questions_come_from_a_server_s_prefix_cache(gate, model, server):
    gate.configure("[sweep]\ncontexts = 1\nbase_floor = 25", model=str(model), lengths=[1900])
    run = gate.run(*server, "--gate-engine-arg=stream=false", "-k", "length", marker="sweep")
    assert (run.code, run.record["tokens"]["prefilled"] < 0.1 * run.record["tokens"]["prompt"]) == (0, True), run.text
