"""A sweep of one 4k context on sliding-window and hybrid models, in batches and one question at a time.

python benchmarks/sweep_batches.py
"""

from tempfile import TemporaryDirectory

from common import SMALL_MODEL, run_gate
from random_8b import end_replies_early
from transformers import AutoTokenizer, MistralForCausalLM

from support.models import random_model

tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)


def sliding():
    """Real weights, with a window."""
    return MistralForCausalLM.from_pretrained(SMALL_MODEL, sliding_window=2048)


def hybrid():
    """Random weights in Qwen3.5's layers."""
    sizes = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 12, "head_dim": 64}
    heads = {"num_attention_heads": 8, "linear_num_key_heads": 4, "linear_num_value_heads": 4}
    settings = {"max_position_embeddings": 8192, "initializer_range": 0.05}
    model = random_model("qwen3_5_text", len(tokenizer), **sizes, **heads, **settings)
    end_replies_early(model)
    return model


for build in (sliding, hybrid):
    with TemporaryDirectory() as folder:
        build().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        options = f"--gate-model={folder}", "--gate-lengths=4k", "-k", "length"
        # With no memory to spare for caches, the engine takes one question at a time.
        (_, alone, before), (_, batched, after) = (
            run_gate(["vt"], *options, *more, suite="sweep", tables="[sweep]\ncontexts = 1")
            for more in (["--gate-engine-arg=cache_gb=0"], [])
        )
    same = sum(first.answer == second.answer for first, second in zip(alone, batched, strict=True))
    print(f"{build.__name__}: {before:.0f} s one at a time, {after:.0f} s in batches: {before / after:.1f}x; ", end="")
    print(f"{same} of {len(alone)} answers agree", flush=True)
