"""Finding an answer in a free reply: as whole words, or as the option that the reply chooses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

# Thai, Lao, Khmer, kana, Han and Hangul: these scripts put no space between a word and its neighbour or particle.
_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_OPPOSITES = ({"yes", "no"}, {"true", "false"})

_MARKUP = re.compile(r"[*_`$]|\\text(bf)?")
_ALONE = re.compile(r"[(\[]?([A-Za-z])[)\]]?[.:]?")
_LABEL = re.compile(r"^[ \t-]*\(?([A-Z])[.):]\s", re.MULTILINE)
# Not an initial, the pronoun in "I think", or the article in "A good guess".
_CAPITAL = (
    rf"(?<!{_LETTER})(?<![A-Za-z][.'\u2019-])(?![AI] (?!(?:is|or|and|because)\b)[a-z0-9])"
    rf"([A-Z])(?!{_LETTER}|[.'\u2019-][A-Za-z])"
)
_STATED = re.compile(
    r"(?i:answer(?: is| would be|:)|(?:correct|right|best) (?:option|choice)(?: is|:)|\\boxed)"
    r"[\s:]*(?i:option |choice )?[(\[{]*"
    rf"(?:{_CAPITAL}|([a-z])(?=[)\]}}]|\.?\s*$))(?![)\]]?,? (?:or |and )?\(?[A-Z]\b(?! [a-z]))"
)
# In "no idea" the word is no answer, and "yes or no" chooses neither.
_VERDICT = re.compile(
    r"(?<!\bor )(?<!\bnot )(?<![\w/])"
    r"(yes|true|false|no(?![ -](?!(?:it|he|she|they|we|there|th[ei]s?|that|because|since|as)\b)\w))(?![\w/]| or )"
)


def is_choice(references: Sequence[str]) -> bool:
    """Whether the answers name options: single letters, yes or no, true or false."""
    options = set(map(_folded, references))
    return all(re.fullmatch("[a-z]", option) for option in options) or any(options <= pair for pair in _OPPOSITES)


def chooses(references: Sequence[str], reply: str) -> bool:
    options, reply = set(map(_folded, references)), _MARKUP.sub("", reply).strip()
    if all(len(option) == 1 for option in options):
        return _chosen_letter(reply).lower() in options
    pair = next(pair for pair in _OPPOSITES if options <= pair)
    return next((word for word in _VERDICT.findall(reply.casefold()) if word in pair), "") in options


def choice_is_final(reply: str) -> bool:
    """Whether the reply has chosen a letter in a way that nothing after it can change."""
    first_line, has_ended, _ = (reply := _MARKUP.sub("", reply).lstrip()).partition("\n")
    if has_ended and _ALONE.fullmatch(first_line.strip()):
        return True
    # What follows a stated letter may still turn it into a list, such as "A or B".
    return bool((stated := _STATED.search(reply)) and len(reply[stated.end() :].strip()) > 16)


def _chosen_letter(reply: str) -> str:
    """Empty if the reply chooses no option, or several."""
    first_line, labels = reply.partition("\n")[0].strip(), _LABEL.findall(reply)
    if alone := _ALONE.fullmatch(first_line):
        return alone[1]
    if stated := _STATED.search(reply):
        return stated[1] or stated[2]
    if len(labels) == 1 and _LABEL.match(reply):
        return str(labels[0])
    letters = set(re.findall(_CAPITAL, reply))
    return str(letters.pop()) if len(letters) == 1 else ""


def holds_words(reference: str, reply: str) -> bool:
    """In any letter case and spacing, but not inside a longer word or number."""
    words = _folded(reference)
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    after = rf"(?!{_LETTER}|['\u2019]t\b)" if re.match(_LETTER, words[-1]) else ""
    if words[0].isdigit():
        before += r"(?<![0-9][./])(?<!(?<![\w-])[-\N{MINUS SIGN}])(?!(?<=[0-9],)[0-9]{3}\b)"
    if words[-1].isdigit():
        after += r"(?!\.0*[1-9]|/[0-9]|,[0-9]{3}\b)"
    return bool(re.search(before + re.escape(words) + after, _folded(reply)))


def token_f1(reference: str, reply: str) -> float:
    """SQuAD's measure of shared words, which ignores letter case, punctuation and English articles."""
    wanted, given = _tokens(reference), _tokens(reply)
    if not wanted:
        return float(_folded(reference) == _folded(reply))
    return 2 * (wanted & given).total() / (wanted.total() + given.total())


def _tokens(text: str) -> Counter[str]:
    bare = "".join(character for character in _folded(text) if unicodedata.category(character)[0] not in "PS")
    return Counter(
        word for word in re.findall(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+", bare) if word not in ("a", "an", "the")
    )


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())
