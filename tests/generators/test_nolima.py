import json
import math
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasegate.generators.corpus import split_sentences
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.nolima.needles import builtin_data, load_needles
from releasegate.generators.nolima.overlap import OVERLAP_LIMIT, Conflicts, overlap, stems
from releasegate.generators.nolima.samples import DEPTHS, GENERATOR_VERSION, Benchmark, NolimaSamples
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sources import open_corpus
from support.marks import slow

NEEDLES = load_needles()
BY_ID = {needle.id: needle for needle in NEEDLES}


def benchmark(tokenizer, variant="standard", source="builtin", needles=NEEDLES):
    return Benchmark(needles, variant, "contains", open_corpus(source), PromptFormat(tokenizer), 42, None)


@pytest.fixture(scope="module", params=["builtin", "books"])
def source(request):
    return "builtin" if request.param == "builtin" else str(request.getfixturevalue("data"))


@pytest.fixture(scope="module")
def standard(tokenizer, source):
    return benchmark(tokenizer, source=source)


def parts(sample):
    """The haystack without its needle, the needle, and the question."""
    _, haystack, *_, question = sample.prompt.message.split("\n\n")
    needle = BY_ID[sample.traits["needle"]].sentence.replace("{CHAR}", sample.references[0])
    assert haystack.count(needle) == 1
    return haystack.replace(" " + needle, "").replace(needle, ""), needle, question.removeprefix("Question: ")


def test_the_built_in_set_is_broad_and_shares_no_words():
    pairs = [(n, kind, text) for n in NEEDLES for kind, text in n.questions.items() if kind != "direct"]
    assert len({(needle.sentence, text) for needle, _, text in pairs}) == 180
    assert len({(needle.inverted, kind) for needle, kind, _ in pairs}) == 4
    assert Counter(theme["knowledge"] for theme in builtin_data()["themes"]) == {
        "world_knowledge": 11,
        "commonsense_knowledge": 4,
    }
    assert [(text, n.sentence) for n, _, text in pairs if overlap(text, n.sentence)[0] >= OVERLAP_LIMIT] == []
    for needle in NEEDLES:
        assert (
            needle.sentence.lower().index(needle.keywords[0].lower()) < needle.sentence.index("{CHAR}")
        ) == needle.inverted


def test_overlap_counts_stems_and_skips_stop_words():
    assert overlap("Who is painting the fences?", "Ada painted it.") == (0.5, ["painting"])


@given(length=st.sampled_from([250, 500, 1000, 4000]), depth=st.sampled_from(DEPTHS), index=st.integers(0, 99))
def test_a_needle_sits_at_its_depth_in_a_clean_haystack_of_its_length(standard, length, depth, index):
    sample = NolimaSamples("t", length, [depth], 100, standard)[index]
    haystack, needle, _ = parts(sample)
    encode = standard.format.encode
    assert len(encode(haystack)) == pytest.approx(length, rel=0.02, abs=8)
    assert 100 * sample.depth == pytest.approx(depth, abs=2)
    lead = sample.prompt.message.split("\n\n")[1].split(needle)[0].strip()
    assert len(encode(lead)) == pytest.approx(sample.depth * length, abs=6 + 0.01 * length)
    assert not lead or not lead[-1].isalnum()
    assert not [name for name in builtin_data()["names"] if name in haystack]
    assert any(name in haystack for name in builtin_data()["bystanders"]["names"])


def test_the_shortest_length_has_26_distinct_placements(standard):
    for haystack in standard.haystacks:
        assert len({sum(piece.tokens for piece in haystack.window(250, depth)[0]) for depth in DEPTHS}) == 26


def test_no_sentence_of_a_haystack_holds_a_keyword(standard):
    haystack, _, _ = parts(NolimaSamples("t", 32_000, [48], 1, standard)[0])
    assert not re.search(r"\b(Italy|Germany|December|gold|swan|deer|birthday|Africa)\b", haystack)
    assert Conflicts(NEEDLES).found_in("She had lived in Japan as a girl.") == ["Japan"]


def test_a_sample_does_not_depend_on_what_was_built_before(tokenizer, source, standard):
    alone = NolimaSamples("t", 1000, [48], 20, benchmark(tokenizer, source=source))[7]
    assert list(NolimaSamples("t", 1000, [48], 20, standard))[7].prompt.text == alone.prompt.text


def test_prompts_change_only_with_the_generator_version(tokenizer):
    prompts = [sample.prompt.digest for sample in NolimaSamples("t", 1000, DEPTHS, 10, benchmark(tokenizer))]
    assert (GENERATOR_VERSION, digest(*prompts)) == (1, "e42b40dcd1bfc3950f4da10ddfe25aec")


def bm25_ranks_the_needle_first(sample):
    """1, or a share of 1 in a tie. Okapi BM25 over stemmed words, with the usual k1 = 1.5 and b = 0.75."""
    haystack, needle, question = parts(sample)
    documents = [stems(sentence).keys() for sentence in (needle, *split_sentences(haystack))]
    frequency, mean_size = Counter(stem for d in documents for stem in d), sum(map(len, documents)) / len(documents)
    idf = {
        stem: math.log(1 + (len(documents) - frequency[stem] + 0.5) / (frequency[stem] + 0.5))
        for stem in stems(question)
    }
    scores = [
        sum(idf[stem] for stem in idf.keys() & d) * 2.5 / (1 + 1.5 * (0.25 + 0.75 * len(d) / mean_size))
        for d in documents
    ]
    return (scores[0] == max(scores)) / scores.count(max(scores))


@pytest.mark.parametrize("length", [1000, slow(4000)])
def test_matching_words_solves_only_the_direct_questions(tokenizer, source, standard, length):
    rates = [
        sum(map(bm25_ranks_the_needle_first, NolimaSamples("t", length, DEPTHS, 180, chosen))) / 180
        for chosen in (standard, benchmark(tokenizer, "direct", source))
    ]
    print(length, source, rates)
    assert rates[0] < 0.05
    assert rates[1] > 0.9


def test_the_variants(tokenizer):
    def samples(variant):
        return list(NolimaSamples("t", 2000, DEPTHS, 100, benchmark(tokenizer, variant)))

    assert {(sample.traits["hops"], sample.traits["order"]) for sample in samples("hard")} == {("twohop", "inverted")}
    assert all("on a last line" in sample.prompt.message for sample in samples("chain_of_thought"))
    places = set()
    for sample in samples("multiple_choice"):
        options = parts(sample)[2].split("Choose one of: ")[1].rstrip(".").split(", ")
        assert len({option for option in options if option in sample.prompt.message.split("\n\n")[1]}) == 4
        places.add(options.index(sample.references[0]))
    assert places == {0, 1, 2, 3}
    for sample in samples("distractor"):
        haystack, distractor = parts(sample)[0], BY_ID[sample.traits["needle"]].distractors[sample.traits["question"]]
        assert abs(haystack.index(distractor) / len(haystack) - sample.depth) > 0.15


OFFICIAL_FORMAT = [
    {
        "id": "0901Inv",
        "reasoning_type": "world_knowledge",
        "system_prompt": "",
        "task_template": "Text: {haystack}\n{{Q}}: {question}",
        "needle": "Between {1} and {2} stands the hut of {CHAR}.",
        "questions": {"onehop": "Who lives near {3}?", "twohop2": "Who lives in {3} or {4}?"},
        "character_set": ["Omar", "Zed"],
        "tests": {"T1": {"input_args": ["the quay", "the dunes", "the sea", "a port"]}},
    },
    {
        "id": "0902",
        "system_prompt": "",
        "needle": "The vault opens with {1}.",
        "questions": {"onehop": "What unlocks the strongroom?"},
        "tests": {"T1": {"input_args": ["cre\u0300me"], "gold_answers": "cre\u0300me"}},
    },
]


def test_the_official_format_loads_as_it_is(tmp_path, tokenizer):
    path = tmp_path / "needles.json"
    path.write_text(json.dumps(OFFICIAL_FORMAT))
    samples = {
        s.traits["needle"] + s.traits["question"]: s
        for s in NolimaSamples("t", 4000, [48], 3, benchmark(tokenizer, needles=load_needles(path)))
    }
    two_slots, given_answer = samples["0901Inv_T1twohop2"], samples["0902_T1onehop"]
    assert f"Between the quay and the dunes stands the hut of {two_slots.references[0]}." in two_slots.prompt.message
    assert two_slots.prompt.message.endswith("{Q}: Who lives in the sea or a port?")
    assert len(re.findall("Omar|Zed", two_slots.prompt.message)) == 1
    assert (two_slots.traits["order"], two_slots.traits["hops"], given_answer.references) == (
        "inverted",
        "twohop",
        ("cr\u00e8me",),
    )
    path.write_text(json.dumps(OFFICIAL_FORMAT).replace("{4}", "{5}"))
    with pytest.raises(InputError, match=r"0901Inv_T1 uses \{5\}"):
        load_needles(path)
