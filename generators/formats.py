"""Essays, SQuAD and HotpotQA in their published formats."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from releasegate.generators.corpus import Prose, Question, QuestionSet, cut_excerpts, split_sentences
from releasegate.generators.inputs import InputError, digest, read_text, reading
from releasegate.generators.tables import parquet_rows
from releasegate.generators.wording import Words

_HEADING = re.compile(r"^[ \t]*(?:(?:Chapter|Part|Book|Volume) [\dIVXLC]+\b.{0,80}|[^a-z\n]{0,80})$", re.MULTILINE)
_LONGEST_SENTENCE = 600


class _Text(BaseModel):
    text: Words


class _SquadQuestion(BaseModel):
    question: Words
    answers: list[_Text]
    is_impossible: bool = False


class _SquadParagraph(BaseModel):
    context: Words
    qas: list[_SquadQuestion]


class _SquadArticle(BaseModel):
    paragraphs: list[_SquadParagraph]


class _Squad(BaseModel):
    data: list[_SquadArticle]


class _HotpotQuestion(BaseModel):
    question: Words
    answer: Words
    supporting_facts: list[tuple[str, int]]
    context: list[tuple[str, list[str]]]


def read_texts(paths: Sequence[Path]) -> list[str]:
    texts = [text for path in paths for text in _read_texts(path)]
    if not any(text.strip() for text in texts):
        raise InputError(f"{paths[0]} holds no text. Give essays or books to hide the needles in.")
    return texts


def as_excerpts(texts: Sequence[str]) -> list[list[str]]:
    """Without headings, and without sentences too long to leave a choice of depths."""
    books = (split_sentences(_HEADING.sub("", text)) for text in texts)
    return [excerpt for book in books for excerpt in cut_excerpts(s for s in book if len(s) <= _LONGEST_SENTENCE)]


def as_prose(texts: Sequence[str]) -> Prose:
    return Prose(chain.from_iterable(map(split_sentences, texts)), digest(*(" ".join(text.split()) for text in texts)))


def _read_texts(path: Path) -> list[str]:
    with reading(path):
        if path.suffix.lower() == ".json":
            return [_Text.model_validate_json(read_text(path)).text]
        if path.suffix.lower() != ".parquet":
            return [read_text(path)]
        return [_Text.model_validate(row).text for row in parquet_rows(path, ["text"])]


def read_squad(path: Path) -> QuestionSet:
    with reading(path):
        articles = _Squad.model_validate_json(read_text(path)).data
    documents: dict[str, int] = {}
    questions = []
    for article in articles:
        numbers = [documents.setdefault(paragraph.context, len(documents)) for paragraph in article.paragraphs]
        for gold, paragraph in zip(numbers, article.paragraphs, strict=True):
            related = tuple(sorted(set(numbers) - {gold}))
            questions += [
                Question(asked.question, tuple(dict.fromkeys(a.text for a in asked.answers)), (gold,), related)
                for asked in paragraph.qas
                if asked.answers and not asked.is_impossible
            ]
    return _question_set(questions, list(documents))


def read_hotpot(path: Path) -> QuestionSet:
    with reading(path):
        rows = TypeAdapter(list[_HotpotQuestion]).validate_json(read_text(path))
    documents: dict[str, int] = {}
    questions = []
    for row in rows:
        own = {title: documents.setdefault(f"{title}\n{''.join(text)}", len(documents)) for title, text in row.context}
        needed = {title for title, _ in row.supporting_facts}
        if not needed or needed - own.keys():
            raise InputError(f"{path}: {row.question!r} lacks its supporting documents. Use the distractor setting.")
        gold = {own[title] for title in needed}
        related = set(own.values()) - gold
        questions.append(Question(row.question, (row.answer,), tuple(sorted(gold)), tuple(sorted(related))))
    return _question_set(questions, list(documents))


def _question_set(questions: list[Question], documents: list[str]) -> QuestionSet:
    content = digest(*documents, *(part for question in questions for part in (question.text, *question.answers)))
    return QuestionSet(len(questions), questions.__getitem__, len(documents), documents.__getitem__, content)
