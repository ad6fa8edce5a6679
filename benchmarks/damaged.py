"""A pytest plugin with the engine `damaged`: a model that is harmed as `--gate-engine-arg=damage=NAME` says."""

from functools import wraps

import torch
from torch.nn.functional import linear, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode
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


class ProductsInFloat32(TorchFunctionMode):
    """What bfloat16 hardware does: sum in float32, and round the result. Without it, torch is seven times slower."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function not in (linear, scaled_dot_product_attention):
            return function(*arguments, **keywords or {})
        widened = (each.float() if getattr(each, "dtype", None) == torch.bfloat16 else each for each in arguments)
        return function(*widened, **keywords or {}).bfloat16()


def in_other_dtype(folder, dtype):
    if dtype != "float32":
        return AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    # float32 is the default only on a CPU without bfloat16.
    model = AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16")
    plain_forward = model.forward

    @wraps(plain_forward)
    def forward(*arguments, **keywords):
        with ProductsInFloat32():
            return plain_forward(*arguments, **keywords)

    model.forward = forward
    return model


@torch.no_grad()
def load(folder, dtype, damage, longest):
    if damage == "other dtype":
        return in_other_dtype(folder, dtype)
    if damage == "half attention":
        return MistralForCausalLM.from_pretrained(folder, dtype=dtype, sliding_window=longest // 2)
    settings = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4}} if damage == "RoPE base 10,000" else {}
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, **settings)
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
