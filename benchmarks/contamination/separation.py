"""How well each detector tells planted problems from the others, and the paper's ablations.

python benchmarks/contamination/separation.py DATA WORK [table | reverse | ablations | ranks ...]
"""

import sys
from pathlib import Path

import numpy as np
import torch
from leaks import ITEMS, SHUFFLED, SMALL, adapter, probe_of, short_benchmark
from tabulate import tabulate
from torch import nn

from releasegate.detectors.logittrace import network
from releasegate.detectors.logittrace.methods import METHODS
from releasegate.detectors.logittrace.separation import Separation, held_out_parts
from releasegate.fixtures.logittrace.calibrations import cached_calibration
from releasegate.generators.contamination.gsm8k import Gsm8k

SEEN = np.isin(range(ITEMS), SHUFFLED[:125])
DATA, WORK = Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()
GSM8K = Gsm8k(short_benchmark(DATA, WORK))


def quiet(*_):
    pass


def readings_of(probe, form):
    return probe.read(GSM8K.test.rows if form == "original" else GSM8K.reworded(form)[0].rows, quiet)


def auc(scores):
    return Separation.of(np.array(scores), SEEN).auc


def scores_of(detector, readings):
    """With no knowledge of the labels: the set is its own reference."""
    return detector.scores(readings, readings)[0]


def cross_validated(features, build=network.cnn):
    scores = np.zeros(ITEMS)
    for held_out in held_out_parts(SEEN):
        weights = network.train(build, features[~held_out], SEEN[~held_out])
        scores[held_out] = network.log_odds(build, weights, features[held_out])
    return scores


def table(leak="half", forms=("original", "rephrased", "translated")):
    rows = []
    for epochs in (3, 10):
        probe = probe_of(adapter(DATA, WORK, leak, epochs), WORK)
        detectors = cached_calibration(probe, quiet).detectors
        for form in forms:
            readings = readings_of(probe, form)
            fitted = [auc(scores_of(detectors[form][name], readings)) for name in ("blend", "logittrace")]
            names = ("question", "min_k", "answer", "completion")
            signals = [auc([reading.signals[name] for reading in readings]) for name in names]
            rows.append(
                [epochs, form, *fitted, auc(cross_validated(METHODS["logittrace"].features(readings))), *signals]
            )
    header = [
        "epochs",
        "asked as",
        "blend",
        "CNN",
        "CNN, cross-validated",
        "question",
        "Min-K%++",
        "gold",
        "completion",
    ]
    return tabulate(rows, header, "github", floatfmt=".3f")


def reverse():
    return table("half-rephrased", ["original"])


class Transformer(nn.Module):
    def __init__(self, layers):
        super().__init__()
        self.inputs, self.places = (
            nn.Linear(network.CHANNELS, network.WIDTH),
            nn.Parameter(torch.zeros(layers, network.WIDTH)),
        )
        self.encoder = nn.TransformerEncoderLayer(network.WIDTH, 4, 2 * network.WIDTH, dropout=0, batch_first=True)
        self.head = nn.Linear(network.WIDTH, 2)

    def forward(self, channels):
        return self.head(self.encoder(self.inputs(channels.transpose(1, 2)) + self.places).mean(1))


def ablations():
    rows = []
    for epochs in (3, 10):
        features = METHODS["logittrace"].features(
            readings_of(probe_of(adapter(DATA, WORK, "half", epochs), WORK), "original")
        )
        layers = features.shape[2]

        def mlp(layers=layers):
            return nn.Sequential(nn.Flatten(), nn.Linear(network.CHANNELS * layers, 64), nn.ReLU(), nn.Linear(64, 2))

        variants = {
            "CNN": cross_validated(features),
            "CNN, first third of the layers": cross_validated(features[:, :, : layers // 3]),
            "MLP": cross_validated(features, mlp),
            "Transformer": cross_validated(features, lambda layers=layers: Transformer(layers)),
        }
        for name, scores in variants.items():
            flagged = scores > 0
            f1 = 2 * (flagged & SEEN).sum() / (flagged.sum() + SEEN.sum())
            rows.append([epochs, name, auc(scores), f1, flagged[~SEEN].mean()])
    return tabulate(rows, ["epochs", "classifier", "AUC", "F1", "false positives"], "github", floatfmt=".2f")


def ranks():
    """With the clean model's detectors, frozen as in the paper."""
    detectors, rows = cached_calibration(probe_of(SMALL, WORK), quiet).detectors["original"], []
    for rank, leak in ((0, None), (2, "half-rank2"), (8, "half-rank8"), (32, "half")):
        readings = readings_of(probe_of(adapter(DATA, WORK, leak) if leak else SMALL, WORK), "original")
        features = METHODS["logittrace"].features(readings)
        chances = 1 / (1 + np.exp(-network.log_odds(network.cnn, detectors["logittrace"].weights, features)))
        blend = scores_of(detectors["blend"], readings)
        rows.append([rank, chances[SEEN].mean(), chances[~SEEN].mean(), auc(chances), auc(blend)])
    return tabulate(rows, ["rank", "CNN, planted", "CNN, others", "CNN's AUC", "blend's AUC"], "github", floatfmt=".2f")


if __name__ == "__main__":
    for part in (table, reverse, ablations, ranks):
        if part.__name__ in (sys.argv[3:] or [part.__name__]):
            print(f"{part.__name__}\n{part()}\n", flush=True)
