"""The LogitTrace paper's CNN, which classifies a logit-lens trajectory as seen or unseen."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from releasegate.detectors.logittrace.reading import Labels, Values, Weights

CHANNELS, WIDTH = 24, 32
_STEPS = 80


def cnn() -> nn.Module:
    convolutions = (nn.Conv1d(inputs, WIDTH, 3, padding=1) for inputs in (CHANNELS, WIDTH, WIDTH))
    layers = [layer for convolution in convolutions for layer in (convolution, nn.ReLU())]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(WIDTH, 2))


def train(build: Callable[[], nn.Module], features: Values, seen: Labels) -> Weights:
    scaling = {"mean": features.mean(axis=(0, 2))[:, None], "spread": features.std(axis=(0, 2))[:, None] + 1e-6}
    weights = {name: value.astype(np.float32) for name, value in scaling.items()}
    inputs, labels = _inputs(weights, features), torch.tensor(seen, dtype=torch.long)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network = build()
        optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3, weight_decay=0.1)
        for _ in range(_STEPS):
            nn.functional.cross_entropy(network(inputs), labels, weight=1 / labels.bincount()).backward()
            optimizer.step()
            optimizer.zero_grad()
    return weights | {name: value.numpy() for name, value in network.state_dict().items()}


def log_odds(build: Callable[[], nn.Module], weights: Weights, features: Values) -> Values:
    network = build().eval()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    with torch.no_grad():
        return np.asarray(network(_inputs(weights, features)).diff(dim=1)[:, 0].double().numpy())


def _inputs(weights: Weights, features: Values) -> torch.Tensor:
    return torch.tensor((features - weights["mean"]) / weights["spread"], dtype=torch.float32)
