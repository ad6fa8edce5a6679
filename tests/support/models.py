"""Tokenizers and small random models, built in place."""

import tokenizers
import torch
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from releasegate.generators.atoms import english
from releasegate.generators.sources import BuiltinCorpus
from releasegate.generators.wording import builtin_text

EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
WINDOW = {"sliding_window": 64, "layer_types": ["sliding_attention", "full_attention"]}
STATES = {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 32, "num_local_experts": 0}
STATES |= {"layer_types": ["mamba", "attention"]}
LLAMA_TEMPLATE = "{{ bos_token }}{% for m in messages %}[INST] {{ m.content | trim }} [/INST]{% endfor %}"


def sentencepiece_style(chat_template=None):
    """Like Llama 2's: a marker for spaces, a dummy prefix, single digits, byte fallback, and a BOS that it adds."""
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(byte_fallback=True))
    splitters = [tokenizers.pre_tokenizers.Metaspace(prepend_scheme="first"), tokenizers.pre_tokenizers.Digits(True)]
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(splitters)
    backend.decoder = tokenizers.decoders.Metaspace(prepend_scheme="first")
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=12_000,
        special_tokens=["<s>", "</s>"],
        initial_alphabet=[chr(code) for code in (10, *range(32, 127))],
        show_progress=False,
    )
    texts = [*BuiltinCorpus().prose.opening(3000), *english("noun", "adjective", "verb")]
    backend.train_from_iterator(texts + [builtin_text("wording.json"), builtin_text("documents.toml")] * 3, trainer)
    backend.post_processor = tokenizers.processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<s>", eos_token="</s>", chat_template=chat_template
    )


def random_model(architecture="llama", vocabulary=300, seed=0, **settings):
    """Weights large enough that the output depends on the whole prompt."""
    torch.manual_seed(seed)
    sizes = {
        "vocab_size": vocabulary,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": 2048,
        "initializer_range": 0.3,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(architecture, **(sizes | settings))).eval()


def greedy(model, tokens, budget):
    """The reference: stock `generate`, with no reuse, drafting or early stop."""
    prompt = torch.tensor([list(tokens)], dtype=torch.long, device=model.device)
    output = model.generate(prompt, attention_mask=torch.ones_like(prompt), do_sample=False, max_new_tokens=budget)
    return output[0, prompt.shape[1] :].tolist()
