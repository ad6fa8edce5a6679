import functools
import hashlib
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pyarrow
import pyarrow.parquet
import pytest

from releasegate.generators import sources
from releasegate.generators.corpus import split_sentences
from releasegate.generators.inputs import InputError
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import RULER_TASKS, RulerSamples
from releasegate.generators.wording import load_wording

SQUAD = {
    "data": [
        {
            "paragraphs": [
                {
                    "context": "The mill is red.",
                    "qas": [
                        {"question": "Which colour?", "answers": [{"text": "red"}, {"text": "is red"}]},
                        {"question": "How old?", "answers": [], "is_impossible": True},
                    ],
                },
                {"context": "The barn is grey.", "qas": []},
            ]
        }
    ]
}
HOTPOT = [
    {
        "question": "Who owns the mill?",
        "answer": "Ada",
        "supporting_facts": [["Mill", 0]],
        "context": [["Barn", ["It is grey."]], ["Mill", ["It is red.", " Ada owns it."]]],
    }
]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The published files' stand-ins, served on loopback."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    pyarrow.parquet.write_table(pyarrow.table({"text": ["One day. It rained.", "The end."]}), folder / "essays.parquet")
    (folder / "dev-v2.0.json").write_text(json.dumps(SQUAD))
    (folder / "hotpot_dev_distractor_v1.json").write_text(json.dumps(HOTPOT))
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for part, real in list(sources.PUBLISHED.items()):
            checksum = hashlib.sha256((folder / real.name).read_bytes()).hexdigest()
            url = f"http://127.0.0.1:{server.server_port}/{real.name}"
            monkeypatch.setitem(sources.PUBLISHED, part, sources.Download(real.name, url, checksum))
        yield folder
        server.shutdown()


def test_published_data_is_downloaded_once(mirror):
    for _ in range(2):
        corpus = sources.open_corpus("published")
        assert corpus.prose.opening(7) == ["One day.", "It rained.", "The end.", "One"]
        assert (corpus.one_hop.size, corpus.one_hop.question(0).answers) == (1, ("red", "is red"))
        assert corpus.two_hop.document(corpus.two_hop.question(0).gold[0]) == "Mill\nIt is red. Ada owns it."
        for path in mirror.iterdir():
            path.unlink()


def test_a_download_that_is_altered_or_missing_is_an_error(mirror):
    (mirror / "dev-v2.0.json").write_text("{}")
    (mirror / "essays.parquet").unlink()
    with pytest.raises(InputError, match="SHA256 hash"):
        _ = sources.open_corpus("published").one_hop
    with pytest.raises(InputError, match=r"404.*Copy the file to"):
        _ = sources.open_corpus("published").prose


def test_a_folder_never_falls_back_to_another_source(tmp_path):
    with pytest.raises(InputError, match=r"squad has no \.json file"):
        _ = sources.open_corpus(str(tmp_path)).one_hop


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"One day.\nIt rained.\n"),
        ("A.TXT", b"\xef\xbb\xbfOne day.\r\n\r\nIt rained."),
        ("a.json", b'{"text": "One day. It rained."}'),
    ],
)
def test_prose_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / "prose").mkdir()
    (tmp_path / "prose" / name).write_bytes(content)
    prose = sources.open_corpus(str(tmp_path)).prose
    assert prose.opening(4) == ["One day.", "It rained."]
    assert prose.digest == sources.formats.digest("One day. It rained.")


def test_sentences_do_not_end_at_titles_or_initials():
    text = 'Mr. J. Mill wrote it. "Did he?" She was not sure, e.g. of the date. So was I. The end'
    assert list(split_sentences(text)) == [
        "Mr. J. Mill wrote it.", '"Did he?"', "She was not sure, e.g. of the date.", "So was I.", "The end",
    ]  # fmt: skip


@pytest.mark.parametrize("task", RULER_TASKS)
def test_real_data_and_official_wording_give_sound_samples(data, tokenizer, task):
    corpus, wording = real_inputs(data)
    samples = RulerSamples(task, RULER_TASKS[task], 4096, 8, 42, corpus, wording, PromptFormat(tokenizer))
    samples.check()
    for sample in samples:
        assert (3500 if task.startswith("qa") else 3974) <= len(sample.prompt.tokens) + sample.budget <= 4096
        assert sample.references[0] in sample.prompt.message or sample.references in [("yes",), ("no",)]


def test_more_samples_than_questions_are_refused(data, tokenizer):
    samples = RulerSamples("qa_2", RULER_TASKS["qa_2"], 4096, 500, 42, *real_inputs(data), PromptFormat(tokenizer))
    with pytest.raises(InputError, match="--gate-samples=296"):
        samples.check()


@functools.cache
def real_inputs(data):
    return sources.open_corpus(str(data)), load_wording(data / "ruler" / "wording.json")


@pytest.mark.parametrize(
    ("template", "message"),
    [("{query}", "add the slot {context}"), ("{context}{query}{key}", "unknown slot {key}"), ("{context}{", "Single")],
)
def test_a_wording_with_wrong_slots_is_refused(tmp_path, template, message):
    path = tmp_path / "wording.json"
    path.write_text(json.dumps({"qa": {**load_wording().qa.model_dump(), "template": template}}))
    with pytest.raises(InputError, match=f"qa.template: {message}"):
        load_wording(path)
