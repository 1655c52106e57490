"""Background questions that are coded like the items, known by how they differ from them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mdscale.io import scales
from mdscale.io.cells import words
from mdscale.io.coding import Coding
from mdscale.io.column import Column
from mdscale.io.options import flag
from mdscale.io.privacy import AGE, SEX
from mdscale.io.roles import Roles
from mdscale.summary import Finding

Answers = NDArray[np.floating]
_ABOUT_THE_PERSON = re.compile(
    rf"\b({AGE}|{SEX}|how old|wie alt|alters\w+|region|you live|wohnort|household|haushalts?\w*"
    r"|income|einkommen|revenus?|education|schulabschluss|marital|familienstand|employment|csp)\b"
)
_CODE = re.compile(r"[^\W\d_]{1,3}\d+[a-z]?")
_NAME, _UNRELATED = "is named unlike them", "hardly correlates with any"
_BATTERY = 3
_MOST_ROWS, _MOST_COMPARED = 2000, 200


def leave_out_outsiders(
    values: Answers, roles: Roles, codings: Mapping[Column, Coding]
) -> tuple[list[str], list[Finding]]:
    """Leave out the columns that differ from the items in two ways. Point out the doubtful ones."""
    columns, sample = roles.items, values[:: max(1, len(values) // _MOST_ROWS)]
    if len(columns) <= _BATTERY:
        return [], []
    # A constant has no correlations, and is refused later if it is an item.
    constant = np.fmin.reduce(sample) == np.fmax.reduce(sample)
    other_range = _has_other_range(sample) & ~constant
    signs = {
        _NAME: _is_named_apart(columns, other_range),
        "has another range of codes": other_range,
        "has labels of its own": _has_own_labels(columns, codings),
        "is declared nominal": _few([column.measure == "nominal" for column in columns]),
        "asks about the respondent": _few(list(map(_asks_about_person, columns))),
    }
    n_signs = np.sum(list(signs.values()), axis=0)
    related, unrelated = _relations(sample, n_signs == 0)
    # The rows of one question are items, however weak.
    in_battery = np.array([bool(c.question) or _is_row(c) for c in columns]) & ~signs[_NAME]
    signs[_UNRELATED] = unrelated & ~in_battery
    out = n_signs + (signs[_UNRELATED] | constant) - related >= 2
    notes, findings = [], []
    for i, column in enumerate(columns):
        if out[i] or not (ways := [way for way, marked in signs.items() if marked[i]]):
            continue
        differs = f"Beside the items, {column.name!r} {', and '.join(ways)}"
        if ways == [_NAME] and related[i]:
            notes.append(f"{differs}. It correlates with them, and is mapped.")
        else:
            remedy = f"Name the items with {flag('columns')}, with or without it."
            findings.append(Finding(f"{differs}. It is mapped, but may be background.", remedy))
    left = [column for column, is_out in zip(columns, out, strict=True) if is_out]
    roles.leave_out(left, "unlike the items, and so probably background")
    return notes, findings


def _few(marked: Sequence[bool] | NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A mark tells a column from the items only if most columns lack it."""
    return np.asarray(marked) & (np.mean(marked) <= 0.4)


def _asks_about_person(column: Column) -> bool:
    wording = words(f"{column.item or column.name} {column.description}")
    return not column.question and bool(_ABOUT_THE_PERSON.search(wording))


def _is_named_apart(columns: Sequence[Column], odd: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether a column stands outside the batteries, such as ``Q5_1``, ``Q5_2``, …."""
    stems = [column.question or _stem(column.name) for column in columns]
    sizes = Counter(stem for stem, is_odd in zip(stems, odd, strict=True) if not is_odd)
    # Beside Q5_1, the columns Q6 and Q7 are single questions, and so are those named in words.
    singles = {"", *(_stem(column.name.partition("_")[0]) for column in columns if _is_row(column))}
    for unlike in (singles, {""}):
        if (apart := _few([sizes[stem] < _BATTERY or stem in unlike for stem in stems])).any():
            return apart
    # Among items that are named in words, a code such as D4 stands apart.
    return _few([bool(_CODE.fullmatch(column.name)) for column in columns])


def _is_row(column: Column) -> bool:
    return bool(re.fullmatch(r"[^\W\d_]+\d+_\w+", column.name))


def _stem(name: str) -> str:
    found = re.fullmatch(r"(\S+)[_.][^\s_.]+|(.*?) ?\d+[a-zA-Z]?", name[:100])
    return (found[1] or found[2] or "").lower() if found else ""


def _has_other_range(sample: Answers) -> NDArray[np.bool_]:
    """Whether a column goes past the items' top code, or stops short of it with many answers."""
    tops = np.fmax.reduce(sample)
    uses = Counter[float](tops)
    top, n_usual = uses.most_common(1)[0]
    at_top, answered = (sample == tops).sum(axis=0), (~np.isnan(sample)).sum(axis=0)
    differs = np.where(tops > top, (sample > top).sum(axis=0) > 2, at_top >= answered / 8 + 8)
    is_rare = np.array([uses[own] < _BATTERY for own in tops])
    return (tops != top) & differs & is_rare & (2 * n_usual >= len(tops))


def _has_own_labels(
    columns: Sequence[Column], codings: Mapping[Column, Coding]
) -> NDArray[np.bool_]:
    """Whether a column's codes have labels that are no known scale, and that no other's have."""

    def labels(column: Column) -> frozenset[str]:
        shown = [text for text in codings.get(column, ()) if text in column.sample]
        texts = column.value_labels.values() or shown
        return frozenset(text for text in texts if not scales.is_no_answer(text))

    found = list(map(labels, columns))
    uses = Counter(label for own in found for label in own)
    return _few(
        [
            len(own) > 1
            and all(uses[label] == 1 for label in own)
            and not scales.recognise([re.sub(r"^\d+\W+", "", label) for label in own])
            for own in found
        ]
    )


def _relations(
    sample: Answers, plain: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each column correlates with some item as the items do, and whether with none.

    Neither is said unless the items correlate with each other well beyond chance.
    """
    items = np.flatnonzero(plain)[:_MOST_COMPARED]
    if len(items) < _BATTERY:
        return np.zeros_like(plain), np.zeros_like(plain)
    answered = ~np.isnan(sample)
    means = np.nansum(sample, axis=0) / np.maximum(answered.sum(axis=0), 1)
    scores, present = np.where(answered, sample - means, 0), answered.astype(float)
    squares = (scores.T**2 @ present[:, items]) * (present.T @ scores[:, items] ** 2)
    correlations = np.abs(scores.T @ scores[:, items]) / np.sqrt(np.maximum(squares, 1e-300))
    correlations[items, np.arange(len(items))] = 0
    best = correlations.max(axis=1)
    usual, chance = np.median(best[items]), max(0.12, 3.3 / np.sqrt(len(sample)))
    # Beyond the compared items, a column's partners may simply not have been looked at.
    is_telling = usual > 1.3 * chance and plain.sum() == len(items)
    unrelated = (best < min(chance, usual / 2)) & scores.any(axis=0)
    return is_telling & (best > max(chance, 0.6 * usual)), is_telling & unrelated
