"""Servers that teams run, each gated from its URL alone. `make test-engines` installs them."""

import pytest

from support.gguf_file import write_gguf
from support.real_servers import llama_server, ollama_server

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
