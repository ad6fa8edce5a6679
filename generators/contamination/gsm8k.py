"""GSM8K's test set in four forms, from the published files."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from releasegate.generators.contamination.files import ProblemFile, pairs_without_header, plain_problem, read_problems
from releasegate.generators.contamination.fixture import Fixture, with_peers, with_twins
from releasegate.generators.contamination.problem import Form, Problem
from releasegate.generators.downloads import Download
from releasegate.generators.inputs import InputError, reading
from releasegate.generators.tables import read_table

NAME = "gsm8k"
Language = Literal["de", "es", "fr", "zh"]
_GITHUB = "https://raw.githubusercontent.com"
_OPENAI = f"{_GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data"
_MGSM = f"{_GITHUB}/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm"
_LMSYS = f"{_GITHUB}/lm-sys/llm-decontaminator/931834aa0990d9558a06c5d34daf4ad3852a72ae/data/rephrase"
_PLUS = f"{_GITHUB}/qtli/GSM-Plus/3474129ec12fcd3e8ac08cb037aca1928efca98c/dataset"
PUBLISHED = {
    name: Download(name, url, sha256)
    for name, url, sha256 in [
        (
            "gsm8k_test.jsonl",
            f"{_OPENAI}/test.jsonl",
            "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
        ),
        (
            "gsm8k_train.jsonl",
            f"{_OPENAI}/train.jsonl",
            "17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465",
        ),
        (
            "gsm8k_test_rephrased.jsonl",
            f"{_LMSYS}/rephrase_gsm8k.jsonl",
            "5d1d8de893fa6e6f2f45aac7a7562c7546a653d44f3fe2dbff6a24a002e75781",
        ),
        (
            "gsmplus_testmini.jsonl",
            f"{_PLUS}/gsmplus_testmini.jsonl",
            "6653b4b941956da12ba0af2eae660800db13a901123553b163b77be2d20eb7d5",
        ),
        ("mgsm_de.tsv", f"{_MGSM}/mgsm_de.tsv", "4dfea30fede44b813e2e496f5f0534049e83c7cc8aed6e00600b30ec62053626"),
        ("mgsm_es.tsv", f"{_MGSM}/mgsm_es.tsv", "5bd27ebdf00140cec845c5298dc17715f5cd57d8edda6df1976db40bf3f0750a"),
        ("mgsm_fr.tsv", f"{_MGSM}/mgsm_fr.tsv", "36207c1c03fd7cd3ea491441eb755408199f94e4a647851df531bbaedc99d606"),
        ("mgsm_zh.tsv", f"{_MGSM}/mgsm_zh.tsv", "b2fa63151022370a0de1f4211c8c284eae74b0f5a3b003b1d5982c0d4a73f661"),
    ]
}


class Gsm8k:
    def __init__(self, folder: Path | None, language: Language = "es") -> None:
        """Without a data folder, the files are downloaded."""
        self._folder, self._language = folder, language

    def fixture(self, form: Form, most: int | None, seed: int) -> Fixture:
        if form == "original":
            return with_peers(NAME, form, self.test, self.train, most, seed)
        return with_twins(NAME, form, *self.reworded(form), most, seed)

    @cached_property
    def test(self) -> ProblemFile:
        return read_problems(self._path("gsm8k_test.jsonl"))

    @cached_property
    def train(self) -> ProblemFile:
        return read_problems(self._path("gsm8k_train.jsonl"))

    def reworded(self, form: Form) -> tuple[ProblemFile, list[Problem]]:
        """The form's problems, and the original of each. Those of rows that the test file lacks are left out."""
        if form == "perturbed":
            return self._perturbed(self._path("gsmplus_testmini.jsonl"))
        if form == "rephrased":
            path = self._path("gsm8k_test_rephrased.jsonl")
            texts = (str(cells.get("text")) for _, cells in read_table(path, {"text": ("text",)}))
            rows = [text.removeprefix("Question: ").split("\nAnswer:") for text in texts]
        else:
            path = self._path(f"mgsm_{self._language}.tsv")
            rows = pairs_without_header(path)
        if odd := [number for number, cells in enumerate(rows, 1) if len(cells) != 2]:
            raise InputError(f"{path}, row {odd[0]} is not a question and its answer. Use the file as published.")
        problems = [plain_problem("", *cells) for cells in rows[: len(self.test.rows)]]
        return ProblemFile(str(path), problems), self.test.rows[: len(problems)]

    def _perturbed(self, path: Path) -> tuple[ProblemFile, list[Problem]]:
        """Of GSM-Plus's eight kinds, the one that changes the problem but keeps its answer."""
        columns = {name: (name,) for name in ("question", "answer", "seed_question", "perturbation_type")}
        originals, pairs = {problem.question: problem for problem in self.test.rows}, []
        for place, cells in read_table(path, columns):
            with reading(f"{path}, {place}"):
                if missing := [name for name in columns if not isinstance(cells.get(name), str)]:
                    raise ValueError(f"there is no {missing[0]}; use the file as published")
            original = originals.get(plain_problem("", cells["seed_question"], "").question)
            if original and cells["perturbation_type"] == "distraction insertion":
                pairs.append((replace(plain_problem("", cells["question"], cells["answer"]), id=original.id), original))
        return ProblemFile(str(path), [problem for problem, _ in pairs]), [original for _, original in pairs]

    def _path(self, name: str) -> Path:
        if self._folder is None:
            return PUBLISHED[name].fetch(f"--gate-data=FOLDER with it as FOLDER/math/{name}")
        if not (path := self._folder / "math" / name).is_file():
            raise InputError(
                f"{path} is missing. Copy it from {PUBLISHED[name].url}, or set `gsm8k_forms` under [logittrace]."
            )
        return path
