"""Other servers than vLLM's, each gated from its URL alone. `make test-engines` installs them."""

import secrets

import pytest

from support.gguf_file import write_gguf
from support.real_servers import litellm_proxy, llama_server, ollama_server, vllm_server

WINDOW = 1024


@pytest.fixture(scope="module")
def gguf(small_model, tmp_path_factory):
    return write_gguf(small_model, tmp_path_factory.mktemp("gguf") / "smol.gguf")


def test_llama_cpp_with_prompts_that_fill_its_window(both_verdicts, gguf, tmp_path):
    with llama_server(gguf, tmp_path / "llama.log", WINDOW) as url:
        run = both_verdicts(url)
    assert run.record["provenance"]["server"]["sized by"] == "the server's tokenize endpoint"
    assert max(sample["prompt_tokens"] for sample in run.samples) > 0.93 * WINDOW


def test_ollama(both_verdicts, project, gguf, tmp_path):
    with ollama_server(gguf, tmp_path / "ollama.log", WINDOW) as url:
        run = both_verdicts(url)
        assert run.record["provenance"]["server"]["window"] == str(WINDOW)
        project.configure(model=None, engine=None, url=url, window=4096, lengths=["2k"], samples=1)
        project.run().assert_error(f"window is {WINDOW} tokens")


def test_litellm_in_both_modes(both_verdicts, small_model, tmp_path, monkeypatch):
    key, providers = f"sk-{secrets.token_hex()}", ["hosted_vllm", "openai"]
    for variable in ("LITELLM_MASTER_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, key)
    with (
        vllm_server(small_model, tmp_path / "vllm.log", f"--max-model-len={WINDOW}") as backend,
        litellm_proxy(backend, tmp_path / "litellm.log", providers) as url,
    ):
        for provider in providers:
            run = both_verdicts(url, f"--gate-model={provider}")
            assert run.record["provenance"]["server"]["window"] == str(WINDOW)
