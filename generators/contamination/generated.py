"""Arithmetic problems made from a seed. No model has seen them, so they can calibrate a detector but clear no model."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from releasegate.generators.atoms import seeded
from releasegate.generators.contamination.problem import Form, Problem

_WORDINGS: dict[Form, int] = {"original": 0, "rephrased": 1, "translated": 2, "perturbed": 0}


@cache
def _parts() -> dict[str, Any]:
    return tomllib.loads((files("releasegate.generators.data") / "problems.toml").read_text(encoding="utf-8"))


def generated_problem(purpose: str, seed: int, index: int, form: Form = "original") -> Problem:
    """The forms of one problem share its people, things, numbers and answer."""
    parts, rng = _parts(), seeded("problem", purpose, seed, index)
    wording, language = _WORDINGS[form], int(form == "translated")
    who, *others = rng.sample(parts["names"].split(), 4)
    things, place, times = rng.choice(parts["things"]), rng.choice(parts["places"]), rng.sample(parts["times"], 2)
    slots = {"who": who, "things": things[language], "place": place[language]}
    total = rng.randint(*rng.choice([(12, 40), (12, 99), (100, 400)]))
    sentences, notes = [rng.choice(parts["openings"])[wording].format(n=total, **slots)], []
    for sign, other, time in zip(rng.sample("++--*", 2), others, times, strict=False):
        number = rng.randint(2, {"+": 60, "-": total // 2, "*": 6}[sign])
        result = {"+": total + number, "-": total - number, "*": total * number}[sign]
        template = rng.choice(parts["steps"][sign])[wording]
        sentences.append(template.format(n=number, other=other, time=time[language], **slots))
        notes.append(f"{total}{sign}{number} = <<{total}{sign}{number}={result}>>{result}")
        total = result
    sentences.append(rng.choice(parts["questions"])[wording].format(**slots))
    if form == "perturbed":
        sentences.insert(rng.randint(1, 3), rng.choice(parts["asides"]).format(n=rng.randint(8, 70), other=others[-1]))
    return Problem(str(index), " ".join(sentences), str(total), "\n".join([*notes, f"#### {total}"]))
