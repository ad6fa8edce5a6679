"""Users' and models' text, kept as text in each kind of output."""

import re

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
# An underscore inside a word, as in a task's name, is no emphasis. Hosts link mentions, issues and addresses.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_MENTION = re.compile(r"[@#](?=\w)")


def visible(text: str) -> str:
    """With control characters spelt out, so that none can move a cursor or break a file. Line breaks stay."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def markdown(text: str) -> str:
    """For a table's cell, or the rest of a line."""
    return _MENTION.sub("\\g<0>&#8288;", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def code_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{visible(text)}\n{fence}"


def spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return ("'" if text.lstrip().startswith(tuple("=+-@")) else "") + one_line(text)
