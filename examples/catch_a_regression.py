"""Record a release, pass it against itself, and catch two damaged copies.

.venv/bin/python examples/catch_a_regression.py
"""

import subprocess
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROOT = Path(__file__).parents[1]
WORK = ROOT / "build" / "regression-example"
BASELINE = WORK / "release.json"


def wrong_rope_base(model):
    """What a conversion does when it loses the setting and falls back on the default."""
    model.config.rope_parameters["rope_theta"] = 10_000.0


@torch.no_grad()
def three_bit_weights(model):
    for name, weight in model.named_parameters():
        if name.endswith("_proj.weight"):
            groups = weight.view(-1, 32)
            low, high = groups.aminmax(dim=1, keepdim=True)
            step = (high - low).clamp(min=1e-8) / 7
            groups.copy_(((groups - low) / step).round() * step + low)


def damaged_copy(damage):
    model, folder = AutoModelForCausalLM.from_pretrained(MODEL), WORK / damage.__name__
    damage(model)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    return folder


def gate(title, model, option, expected):
    print(f"\n### {title}\n", flush=True)
    command = [sys.executable, "-m", "pytest", "suites", "-m", "ruler", "-q", "--show-capture=no"]
    command += [
        "--gate-config=examples/regression.toml",
        f"--gate-model={model}",
        f"--gate-out={WORK / 'report'}",
        option,
    ]
    if (code := subprocess.run(command, cwd=ROOT).returncode) != expected:
        sys.exit(f"The gate exited with {code}, not {expected}.")


gate("Record the release", MODEL, f"--gate-save-baseline={BASELINE}", expected=0)
gate("The same model passes", MODEL, f"--gate-baseline={BASELINE}", expected=0)
for damage in (wrong_rope_base, three_bit_weights):
    gate(f"A copy with {damage.__name__} fails", damaged_copy(damage), f"--gate-baseline={BASELINE}", expected=1)
