"""Column names made of two labels, such as ``Cola_Tea`` or ``Cola - Sweet``."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from mdscale.errors import InputError, name_list
from mdscale.io.column import Column
from mdscale.io.options import flag

_JOINT = re.compile(r" (?:-|–|vs\.?|versus|x|×|and|&|/|\|) |: ?|__|[_|./ -]", re.IGNORECASE)
_CODE = re.compile(r"[^\W\d_]+[\d_.]+")
_ROW_AND_COLUMN = re.compile(r"\w+?(r\d+)(c\d+)")
_QUESTION = re.compile(r"^.*\?( -)? ")
Parts = tuple[str, str]


def split_names(columns: Sequence[Column], one_set: bool) -> dict[Column, Parts]:
    """Each name in two, cut where both parts recur most; a name with no such cut is left out.

    With ``one_set`` both parts are objects of one kind, so either may stand on either side.
    """
    cuts = {column: _cuts(column, one_set) for column in columns}
    side = 0 if one_set else 1
    sides = [{p for a, b in options for p in ((0, a), (side, b))} for options in cuts.values()]
    distinct = {parts for options in cuts.values() for parts in options}
    # A part must recur with other partners, or "Good value" under every brand would be cut in two.
    counts = Counter(chain(*sides)) & Counter(p for a, b in distinct for p in ((0, a), (side, b)))

    def support(parts: Parts) -> int:
        return min(counts[0, parts[0]], counts[side, parts[1]])

    best = {column: max(options, key=support) for column, options in cuts.items() if options}
    return {column: parts for column, parts in best.items() if support(parts) > 1}


def check_distinct(parts: dict[Column, Parts]) -> None:
    first: dict[Parts, Column] = {}
    for column, own in parts.items():
        if (other := first.setdefault(own, column)) is not column:
            raise InputError(
                f"Two columns hold {name_list(own)}: {other.name!r} and {column.name!r}. Keep one, "
                f"or choose one question's with {flag('columns')}."
            )


def _cuts(column: Column, one_set: bool) -> list[Parts]:
    if column.question and not one_set:
        # A looped Qualtrics question reads "brand - question - attribute".
        return [(column.question, column.item), *_cut(column.item)]
    # Decipher starts each variable's label with its name.
    texts = [column.item or column.name, column.description.removeprefix(f"{column.name}: ")]
    if not one_set and (cell := _ROW_AND_COLUMN.fullmatch(column.name)):
        return [*_cut(texts[1]), (cell[1], cell[2])]
    if _CODE.fullmatch(texts[0]):
        texts.reverse()
    if one_set:
        texts += [column.full_name, re.sub(r"^[^\W\d_]+\d*_", "", column.name)]
        texts[:0] = [
            _QUESTION.sub("", text)
            for text in (column.description, column.full_name)
            if "?" in text
        ]
    return [parts for text in texts for parts in _cut(text)]


def _cut(text: str) -> list[Parts]:
    # Of cuts that recur equally, the one at a dash or a colon beats that at a space.
    joints = sorted(_JOINT.finditer(text[:300]), key=lambda joint: len(joint[0]) == 1)
    parts = [(text[: joint.start()], text[joint.end() :]) for joint in joints]
    return [(a, b) for a, b in parts if a and b]


def without_shared_words(labels: Sequence[str]) -> list[str]:
    """Labels without a question number or wording that they all carry."""
    shortened = list(labels)
    for pattern in (r"^[Qq]\d+[a-z]?[_. ]+", r"^.* - ", r" - .*$", r"^.*: "):
        found = {match[0] if (match := re.search(pattern, text)) else None for text in shortened}
        if len(found) == 1 and len(shortened) > 1:
            shortened = [re.sub(pattern, "", text) or text for text in shortened]
    if len(shortened) > 1 and all(text.endswith("?") for text in shortened):
        return _differing_words([text[:-1].split() for text in shortened])
    return shortened


def _differing_words(questions: list[list[str]]) -> list[str]:
    """The brand in each of "How good is Cola for you?" and "How good is Tea for you?"."""
    while all(len(words) > 1 for words in questions):
        end = next((i for i in (0, -1) if len({words[i] for words in questions}) == 1), None)
        if end is None:
            break
        for words in questions:
            del words[end]
    return [" ".join(words) for words in questions]
