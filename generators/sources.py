"""The three data sources: built in, published, or a folder."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random

from releasegate.generators import fiction, formats
from releasegate.generators.corpus import Corpus, Prose, QuestionSet, cut_excerpts
from releasegate.generators.downloads import Download
from releasegate.generators.inputs import InputError

PUBLISHED = {
    "prose": Download(
        "essays.parquet",
        "https://huggingface.co/datasets/baber/paul_graham_essays/resolve/"
        "792d672b77d1a67720f7e9820d646358fc18792e/essays.parquet",
        "825448033be010042ffd6fc77c32bbcab61f2ef63196f0fc4bfbf5b388a1660e",
    ),
    "squad": Download(
        "dev-v2.0.json",
        "https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v2.0.json",
        "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8",
    ),
    "hotpotqa": Download(
        "hotpot_dev_distractor_v1.json",
        "https://huggingface.co/datasets/namlh2004/hotpotqa/resolve/"
        "7e54db4656209750ff487f6fdf8e39a66dba136b/hotpot_dev_distractor_v1.json",
        "e3da074df24e8369009918aa5cdbdd254dadcde4c63f7569d36afd6f2268caa8",
    ),
}


class BuiltinCorpus(Corpus):
    name = "builtin"

    def excerpts(self, rng: Random) -> Iterator[list[str]]:
        return cut_excerpts(fiction.essay_sentences(rng))

    @cached_property
    def prose(self) -> Prose:
        return fiction.essays()

    @cached_property
    def one_hop(self) -> QuestionSet:
        return fiction.one_hop_questions()

    @cached_property
    def two_hop(self) -> QuestionSet:
        return fiction.two_hop_questions()


class _FileCorpus(Corpus):
    @abstractmethod
    def files(self, part: str) -> list[Path]: ...

    def excerpts(self, rng: Random) -> Iterator[list[str]]:
        while True:
            yield from rng.sample(self._excerpts, len(self._excerpts))

    @cached_property
    def prose(self) -> Prose:
        return formats.as_prose(self._texts)

    @cached_property
    def _texts(self) -> list[str]:
        return formats.read_texts(self.files("prose"))

    @cached_property
    def _excerpts(self) -> list[list[str]]:
        if not (excerpts := formats.as_excerpts(self._texts)):
            raise InputError(f"The prose of {self.name} has only headings and very long sentences. Give running text.")
        return excerpts

    @cached_property
    def one_hop(self) -> QuestionSet:
        return formats.read_squad(self._only_file("squad"))

    @cached_property
    def two_hop(self) -> QuestionSet:
        return formats.read_hotpot(self._only_file("hotpotqa"))

    def _only_file(self, part: str) -> Path:
        first, *others = self.files(part)
        if others:
            raise InputError(f"{first.parent} holds both {first.name} and {others[0].name}. Keep one data file there.")
        return first


class FolderCorpus(_FileCorpus):
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"The data source {str(folder)!r} is not `builtin`, `published` or an existing folder.")
        self.name = str(folder)
        self._folder = folder

    def files(self, part: str) -> list[Path]:
        suffixes = (".txt", ".json", ".parquet") if part == "prose" else (".json",)
        found = [path for path in (self._folder / part).glob("[!.]*") if path.suffix.lower() in suffixes]
        if not found:
            raise InputError(f"{self._folder / part} has no {' or '.join(suffixes)} file. Put your copy there.")
        return sorted(found)


class PublishedCorpus(_FileCorpus):
    name = "published"

    def files(self, part: str) -> list[Path]:
        return [PUBLISHED[part].fetch("--gate-data=FOLDER or --gate-data=builtin")]


def open_corpus(source: str) -> Corpus:
    if source == "builtin":
        return BuiltinCorpus()
    return PublishedCorpus() if source == "published" else FolderCorpus(Path(source))
