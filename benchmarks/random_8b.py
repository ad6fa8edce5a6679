"""A model with Llama 3.1 8B's layers and random weights, to time a GPU that has no weights to hand.

python benchmarks/random_8b.py FOLDER
"""

import sys

import common  # noqa: F401
import torch
from transformers import AutoModelForCausalLM, LlamaConfig

from support.models import LLAMA_TEMPLATE, sentencepiece_style

TOKENS_A_REPLY = 8


def random_8b(**settings):
    shape = {"intermediate_size": 14_336, "num_key_value_heads": 8, "max_position_embeddings": 2**17}
    with torch.device("cuda"):
        return AutoModelForCausalLM.from_config(LlamaConfig(**shape, **settings), dtype=torch.bfloat16).eval()


def end_replies_early(model):
    """A real model's reply is over after a few tokens, while a random one's would always use up its budget."""
    model.generation_config.eos_token_id = list(range(1, model.config.vocab_size, TOKENS_A_REPLY))


if __name__ == "__main__":
    torch.manual_seed(0)
    tokenizer = sentencepiece_style(LLAMA_TEMPLATE)
    model = random_8b(vocab_size=len(tokenizer))
    end_replies_early(model)
    model.save_pretrained(sys.argv[1])
    tokenizer.save_pretrained(sys.argv[1])
