"""A pytest plugin with the engine `damaged`: a model that is harmed as `--gate-engine-arg=damage=NAME` says."""

import torch
from transformers import AutoModelForCausalLM, MistralForCausalLM

from releasegate import Model, transformers_engine
from releasegate.fixtures.engines.dtypes import default_dtype

GROUP = 64


def rounded(values, bits):
    """To the nearest level, in groups."""
    groups = values.float().reshape(-1, GROUP)
    low, high = groups.aminmax(dim=1, keepdim=True)
    step = (high - low).clamp(min=1e-8) / (2**bits - 1)
    return (((groups - low) / step).round() * step + low).reshape(values.shape).to(values.dtype)


@torch.no_grad()
def load(folder, dtype, damage, longest):
    if damage == "half attention":
        return MistralForCausalLM.from_pretrained(folder, dtype=dtype, sliding_window=longest // 2)
    settings = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4}} if damage == "RoPE base 10,000" else {}
    model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32" if damage == "float32" else dtype, **settings)
    for name, module in model.named_modules():
        if damage.endswith("-bit weights") and name.endswith("_proj"):
            module.weight.copy_(rounded(module.weight, int(damage[0])))
    return model


def engine(target):
    damage = target.settings.engine_args["damage"]
    model = load(target.checkpoint.complete_folder, default_dtype(target.checkpoint), damage, target.longest_length)
    checked = transformers_engine(model, target.format)
    # Added after the engine's check of its fast path, which rounding in steps would fail.
    for name, module in model.named_modules():
        if damage == "4-bit cache" and name.endswith(("k_proj", "v_proj")):
            module.register_forward_hook(lambda _, __, states: rounded(states, 4))
    return checked


def pytest_gate_engine(target):
    if target.engine == "damaged":
        return Model(lambda: engine(target), name="damaged")
