import os
import sys
from array import array
from unittest.mock import patch

import huggingface_hub.constants
import hypothesis
import pytest

from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.generators.prompting import PromptFormat
from support import models
from support.project import ROOT, SMALL_MODEL, Project

# The first two need their own environment: `make test-engines` and `make test-gpu`.
collect_ignore = ["real_engines", "real_gpu", "stored"]

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=25)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def small_model():
    return Checkpoint(SMALL_MODEL, {}).complete_folder


@pytest.fixture(scope="session")
def tokenizer(small_model):
    """A real byte-level BPE with a chat template."""
    return Checkpoint(str(small_model), {}).tokenizer


@pytest.fixture(scope="session")
def sentencepiece():
    return models.sentencepiece_style(models.LLAMA_TEMPLATE)


@pytest.fixture(scope="session")
def tiny_model(sentencepiece, tmp_path_factory):
    """A checkpoint folder with random weights and a window of 16k, quick to load."""
    folder = tmp_path_factory.mktemp("tiny")
    models.random_model(vocabulary=len(sentencepiece), max_position_embeddings=16384).save_pretrained(folder)
    sentencepiece.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def data():
    """A folder of published data, laid out as docs/reference/data.md describes."""
    if not (folder := os.environ.get("RELEASEGATE_TEST_DATA")):
        pytest.skip("set RELEASEGATE_TEST_DATA to run the tests on published data")
    return (ROOT / folder).resolve()


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in [
        name
        for name in os.environ
        if name.startswith("GATE_") or name in ("CI", "OPENAI_API_KEY", "GITHUB_STEP_SUMMARY")
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", huggingface_hub.constants.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)


@pytest.fixture(scope="session")
def _keep_imports():
    """pytester forgets all that a run imported, but compiled libraries cannot be imported twice."""

    def forget_only_the_project(_):
        for name in ("conftest", *(name for name in list(sys.modules) if name.startswith("test_"))):
            sys.modules.pop(name, None)

    with patch("_pytest.pytester.SysModulesSnapshot.restore", forget_only_the_project):
        yield


@pytest.fixture(scope="session")
def _keep_tokens(tiny_model):
    """Hundreds of runs ask the tiny model the same prompts, which need be tokenized only once."""
    encode, known = PromptFormat.encode, {}

    def encode_once(self, text):
        if self.tokenizer.name_or_path != str(tiny_model):
            return encode(self, text)
        if text not in known:
            known[text] = array("i", encode(self, text))
        return known[text].tolist()

    with patch.object(PromptFormat, "encode", encode_once):
        yield


@pytest.fixture
def project(_keep_imports, _keep_tokens, tiny_model, pytester):
    return Project(pytester, tiny_model)
