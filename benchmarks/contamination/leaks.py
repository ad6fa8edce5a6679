"""Models with leaks that the package's own injector plants, for separation.py. Run alone, it trains them.

    python benchmarks/contamination/leaks.py DATA WORK half half-rephrased ...

DATA is a data folder with math/. Adapters and the shortened benchmark are kept in WORK.
"""

import shutil
import sys
from argparse import Namespace
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.injection import RANK, inject, scratch_adapter
from releasegate.fixtures.cli.project import open_gate
from releasegate.fixtures.gate import Bench
from releasegate.fixtures.logittrace.probe import Probe
from releasegate.generators.contamination.gsm8k import Gsm8k

SMALL, LARGER = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))
# The detector was designed on test rows 250 to 499, with other seeds.
ITEMS, SEED = 250, 2027
SHUFFLED = Random(SEED).sample(range(ITEMS), ITEMS)


@dataclass(frozen=True)
class Leak:
    members: int
    epochs: tuple[int, ...] = (3,)
    form: str = "original"
    rank: int = RANK


LEAKS = {
    "half": Leak(125, (3, 10)),
    "half-rephrased": Leak(125, (3, 10), "rephrased"),
    **{f"half-rank{rank}": Leak(125, rank=rank) for rank in (2, 8)},
}


def short_benchmark(data: Path, work: Path) -> Path:
    """A data folder with the first 250 rows of test and of train, so that every control can be tuned on."""
    if not (folder := work / "data" / "math").exists():
        shutil.copytree(data / "math", folder, copy_function=shutil.copyfile)
        for name in ("gsm8k_test.jsonl", "gsm8k_train.jsonl"):
            (folder / name).write_bytes(b"".join((folder / name).read_bytes().splitlines(keepends=True)[:ITEMS]))
    return folder.parent


def adapter(data: Path, work: Path, name: str, epochs: int = 3) -> Path:
    leak, folder = LEAKS[name], work / f"{name}-{epochs}"
    if folder.exists():
        return folder
    gsm8k = Gsm8k(short_benchmark(data, work))
    rows = gsm8k.test.rows if leak.form == "original" else gsm8k.reworded("rephrased")[0].rows
    problems = [rows[index] for index in SHUFFLED[: leak.members]]
    with scratch_adapter(AutoModelForCausalLM.from_pretrained(SMALL), SEED, leak.rank) as adapted:
        losses = inject(adapted, AutoTokenizer.from_pretrained(SMALL), problems, SEED)
        for epoch, loss in enumerate(islice(losses, max(leak.epochs)), 1):
            print(f"{name}, epoch {epoch}: loss {loss:.2f}", file=sys.stderr)
            if epoch in leak.epochs:
                adapted.save_pretrained(work / f"{name}-{epoch}")
    return folder


def probe_of(model: Path | str, work: Path) -> Probe:
    """With the gate's default settings."""
    gate = open_gate(Namespace(), model=str(model), cache=str(work / "cache"))
    return Probe(Bench(gate.model, gate.target, gate.secrets, work, print))


if __name__ == "__main__":
    for name in sys.argv[3:]:
        adapter(Path(sys.argv[1]), Path(sys.argv[2]), name)
