"""Tiny random checkpoints of released families, from their real configs and chat templates."""

import copy
import json
import os
import re

import torch
import transformers

# For each template: how its model marks a trace, and whether it answers directly by default.
_THINK = "<think>", "</think>"
_HARMONY = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
PLAIN = "gemma3 granite4 kimi lfm2 llama31 llama4 mistral32 phi4 phi4_mini qwen25 qwen3_instruct".split()
HYBRID = {
    **dict.fromkeys("dsv31 glm45 glm47 nemotron2 nemotron3 qwen3 qwen35 smollm3".split(), _THINK),
    "gemma4": ("<|channel>thought\n", "<channel|>"),
    "gptoss": _HARMONY,
}
THINKING = {
    **dict.fromkeys("dsv3 kimi_thinking phi4_reasoning qwen3_thinking r1".split(), _THINK),
    "ministral_reasoning": ("[THINK]", "[/THINK]"),
}
MARKERS = dict.fromkeys(PLAIN, _THINK) | HYBRID | THINKING
_SPECIAL = re.compile(r"<\|\w+\|?>|<\w+\|>|\[/?(?:THINK|INST)\]")

_SIZES = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "intermediate_size_mlp": 64,
    "moe_intermediate_size": 16,
    "moe_shared_expert_intermediate_size": 16,
    "shared_expert_intermediate_size": 16,
    "num_attention_heads": 4,
    "num_heads": 4,
    "head_dim": 16,
    "global_head_dim": 32,
    "num_experts": 4,
    "num_local_experts": 4,
    "n_routed_experts": 4,
    "n_group": 1,
    "topk_group": 1,
    "experts_per_token": 2,
    "top_k_experts": 2,
    "first_k_dense_replace": 1,
    "num_nextn_predict_layers": 0,
    "q_lora_rank": 16,
    "kv_lora_rank": 16,
    "qk_head_dim": 32,
    "qk_nope_head_dim": 16,
    "qk_rope_head_dim": 16,
    "v_head_dim": 16,
    "index_head_dim": 32,
    "linear_key_head_dim": 16,
    "linear_value_head_dim": 16,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "mamba_num_heads": 8,
    "mamba_head_dim": 16,
    "ssm_state_size": 16,
    "ssm_state_dim": 16,
    "n_groups": 2,
    "attention_chunk_size": 256,
    "depth": 1,
    "deepstack_visual_indexes": [],
    "out_hidden_size": 64,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 2,
    "initializer_range": 0.2,
}
_TOWER = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 4, "num_hidden_layers": 1}


def chosen(names, few):
    """One of each kind, unless `make test-families` asks for all."""
    return list(names) if os.environ.get("RELEASEGATE_ALL_FAMILIES") else few.split()


def written(name, prompt, trace, answer):
    """What the model of this template writes after `prompt`, if it has a trace to write."""
    start, end = MARKERS[name]
    return ("" if prompt.rstrip().endswith(start.strip()) else start) + trace + end + answer


def with_template(tokenizer, source):
    """Its control tokens are special, as in the real tokenizers."""
    changed = copy.deepcopy(tokenizer)
    changed.chat_template = source
    changed.add_special_tokens({"additional_special_tokens": sorted(set(_SPECIAL.findall(source)))})
    return changed


def shrunk(config, vocabulary):
    """The same kinds of layer, small and unquantized."""
    small = {name: _SIZES.get(name, value) for name, value in config.items() if name != "quantization_config"}
    small |= {name: vocabulary for name in small if name.startswith("vocab_size")}
    small |= {name: "float32" for name in ("dtype", "torch_dtype") if name in small}
    for name, value in config.items():
        if name in ("text_config", "vision_config") and value:
            small[name] = shrunk(value, vocabulary)
        elif re.fullmatch("(vt_|vision_|mm_|text_|projector_|intermediate_).*(size|dim)", name) and name not in _SIZES:
            small[name] = 64
    if "text_config" in config:
        # Some configs leave the tower's size to transformers' defaults.
        small["vision_config"] = _TOWER | small.get("vision_config", {})
    small.pop("_attn_implementation", None)
    if "num_key_value_heads" in small:
        is_grouped = config["num_key_value_heads"] < config["num_attention_heads"]
        small["num_key_value_heads"] = 2 if is_grouped else 4
    if "num_experts_per_tok" in small:
        small["num_experts_per_tok"] = min(2, small["num_experts_per_tok"])
    for rope in (small.get("rope_parameters"), small.get("rope_scaling")):
        if rope and "mrope_section" in rope:
            rope["mrope_section"] = [1, 1, 0] if "partial_rotary_factor" in rope else [4, 2, 2]
    return small | _few_layers(config)


def _few_layers(config):
    if pattern := config.get("hybrid_override_pattern"):
        pattern = "".join(dict.fromkeys(pattern)) + "M"
        return {"hybrid_override_pattern": pattern, "num_hidden_layers": len(pattern)}
    if kinds := config.get("layer_types"):
        kinds = list(dict.fromkeys(kinds)) * 2
        return {"layer_types": kinds, "num_hidden_layers": len(kinds)}
    emptied = {name: None for name in ("no_rope_layers", "moe_layers") if name in config}
    return (
        emptied
        | {name: 4 for name in config if name.endswith("num_hidden_layers")}
        | ({"vt_num_attention_heads": 4} if "vt_num_attention_heads" in config else {})
    )


def save_checkpoint(config, tokenizer, folder):
    """With the config as its makers wrote it, and the class that it names."""
    folder.mkdir(exist_ok=True)
    text = json.dumps(shrunk(config, len(tokenizer)))
    (folder / "config.json").write_text(text)
    tokenizer.save_pretrained(folder)
    if config["model_type"] in transformers.CONFIG_MAPPING:
        torch.manual_seed(0)
        loaded = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        is_multimodal = type(loaded) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        kind = transformers.AutoModelForImageTextToText if is_multimodal else transformers.AutoModelForCausalLM
        kind.from_config(loaded, trust_remote_code=False).save_pretrained(folder)
        (folder / "config.json").write_text(text)
    return folder
