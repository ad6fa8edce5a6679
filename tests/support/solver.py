"""Answers built-in prompts from their text alone. It shares no code with the generators."""

import re
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files


def solve(text):
    """The answers to the prompt's last question."""
    if asked := re.search(r"secret code [a-z ]+? for (.+) given in the passage above\?", text):
        needles = re.findall(r"secret code [a-z ]+? for (\S+) is: ([\w-]+)\.", text)
        return [value for key in re.split(r", (?:and )?", asked[1]) for found, value in needles if found == key]
    if values := re.findall(r"that is assigned the value (\d+)", text):
        held = {}
        for name, source in re.findall(r"^LET (\w+) = (?:LET )?(\w+)", text, re.MULTILINE):
            held[name] = held.get(source, source)
        return [name for name, value in held.items() if value == values[-1]]
    if asked := re.search(r"What value does (\w+) hold", text):
        return re.findall(rf"LET {asked[1]} = (\d+)", text)[-1:]
    if asked := re.search(r'How many times does "(\w+)"', text):
        return [str(text.split("occurs in it.\n")[1].split("\nQuestion")[0].count(asked[1]))]
    if counts := re.findall(r"Which (\d+) words recur", text):
        return _most_common(re.findall(r"\d+\. (\w+)", text.split("Keep track")[-1]), int(counts[-1]))
    if "coded words" in text:
        return _most_common(re.findall(r"[a-z]{6}", text.split("occur most. ")[1].split("\n")[0]), 3)
    return [_answer(re.findall(r"Question: (.+?\?)", text)[-1], _entries(text))]


def _most_common(words, count):
    ranked = Counter(words).most_common(count + 1)
    assert ranked[count - 1][1] > ranked[count][1], "the answer has a tie"
    return [word for word, _ in ranked[:count]]


@cache
def _kinds():
    return tomllib.loads((files("releasegate.generators.data") / "documents.toml").read_text())["kinds"].values()


@cache
def _pattern(template):
    """A sentence of the grammar, read backwards."""
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^.]+?)", re.escape(template)), re.IGNORECASE)


def _entries(text):
    entries = {}
    for document in re.findall(r"Document \d+:\n(?:.+\n)??(.+\.)\n\n", text):
        sentences = re.split(r"(?<=\.) ", document)
        for kind in _kinds():
            for opening in filter(None, (_pattern(form).fullmatch(sentences[0]) for form in kind["opening"])):
                entries[opening["name"].lower()] = kind, sentences
    return entries


def _lookup(entry, slot):
    kind, sentences = entry
    says = next(fact["says"] for fact in kind["facts"] if fact["answer"] == slot)
    return next(filter(None, map(_pattern(says).fullmatch, sentences)))[slot]


def _resolve(description, entries):
    for kind in _kinds():
        for slot, link in kind["links"].items():
            if described := _pattern(link["describe"]).fullmatch(description):
                return entries[_lookup(entries[described["name"].lower()], slot).lower()]
    return entries.get(description.lower())


def _answer(question, entries):
    if compared := re.fullmatch(r"Which came first, (.+) or (.+)\?", question):
        first = min(compared.groups(), key=lambda name: _lookup(entries[name.lower()], "year"))
        return first.removeprefix("the ")
    for kind in _kinds():
        for fact in kind["facts"]:
            for asked in filter(None, (_pattern(form).fullmatch(question) for form in fact["asks"])):
                if (entry := _resolve(asked["name"], entries)) and entry[0] is kind:
                    return _lookup(entry, fact["answer"]).removeprefix("the ")
    raise AssertionError(f"no document answers {question!r}")
