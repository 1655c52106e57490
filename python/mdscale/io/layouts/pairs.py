"""A pair list: two objects and a value in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.resources import require_memory
from mdscale.errors import InputError, name_list
from mdscale.io.cells import is_number, key, number_text, to_number, words
from mdscale.io.coding import holds_answers, read_numbers
from mdscale.io.column import Column, Levels
from mdscale.io.layouts.labels import check_spellings, filled_labels
from mdscale.io.layouts.proximities import as_dissimilarities, named_kind
from mdscale.io.layouts.result import Reading
from mdscale.io.missing_codes import check_pooled_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import why_not_data
from mdscale.io.table import Table

_SIDES = [
    tuple(pair.split())
    for pair in ("row col", "row column", "from to", "i j", "source target", "first second")
] + [("origin", "destination"), ("left", "right")]
_STEMS = r"(item|object|var|stimulus|stim|brand|product|node|sample|id|name|city) ?"
_VALUE = re.compile(r"(.* )?(value|rating|score|answer|response|proximity|judge?ment|freq)s?")


@dataclass(frozen=True)
class Pairs:
    """Each row's two objects, as positions in ``names``."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    names: list[str]

    def keys(self) -> list[Levels]:
        return [Levels(self.first, self.names), Levels(self.second, self.names)]

    def cells(self) -> NDArray[np.intp]:
        return self.first.astype(np.intp) * len(self.names) + self.second


def read_pairs(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    first, second, value = _roles(table, options)
    pairs = object_pairs(table, first, second)
    n_objects = len(pairs.names)
    require_memory(24.0 * n_objects**2, f"A matrix of {n_objects:,} objects", "List fewer.")
    numbers = read_numbers(table, [value], options)
    values = numbers.values[:, 0]
    check_pooled_codes(values, value.name or "the values", options, one_scale=False)
    square, n_repeats = _square(table, pairs, values, options)
    notes = [*table.notes, f"Read a list of pairs of {n_objects:,} objects.", *numbers.notes]
    if unused := table.without([first, second, value]):
        notes.append(f"Columns left out: {len(unused)}.")
    if n_repeats:
        notes.append("Rows that repeat a pair with the same value count once.")
    stated = table.values or named_kind(value.name)
    return Reading("pairs", as_dissimilarities(square, pairs.names, options, stated, notes))


def pair_columns(table: Table, options: ReadOptions) -> tuple[Column, Column] | None:
    """The two columns that name the same objects, by their cells or else by their headers."""
    if len(table.columns) < 3:
        return None
    ends = list(dict.fromkeys([*table.columns[:8], *table.columns[-4:]]))
    texts = [c for c in ends if not holds_answers(c, options) and not why_not_data(c, table)]
    for first, second in combinations(texts, 2):
        a, b = set(first.levels.texts), set(second.levels.texts)
        if len(a | b) > 2 and 2 * len(a & b) >= max(min(len(a), len(b)) - 1, 1):
            return first, second
    sides = {column: re.sub(r" ?(id|no|number)$", "", words(column.name)) for column in ends}
    for (first, one), (second, two) in permutations(sides.items(), 2):
        if _are_sides(one, two) and _names_objects(first, second, table):
            return first, second
    return None


def value_column(columns: Sequence[Column]) -> Column | None:
    """The one column whose name says that it holds the values."""
    for test in (named_kind, lambda name: _VALUE.fullmatch(words(name))):
        found = [column for column in columns if test(column.name)]
        if len(found) == 1:
            return found[0]
    return None


def object_pairs(table: Table, first: Column, second: Column) -> Pairs:
    sides = [filled_labels(table, column) for column in (first, second)]
    texts = [side.texts for side in sides]
    names = list(dict.fromkeys(texts[0] + texts[1]))
    if all(map(is_number, names)) and not np.isnan(list(map(to_number, names))).any():
        texts = [[number_text(to_number(text)) for text in side] for side in texts]
        names = sorted({*texts[0], *texts[1]}, key=float)
    position = {name: i for i, name in enumerate(names)}
    a, b = (
        s.spread([np.int32(position[t]) for t in ts]) for s, ts in zip(sides, texts, strict=True)
    )
    folded = pd.factorize(np.array(list(map(key, names)), object))[0]
    # Objects such as the letters a and A are different if they are compared with each other.
    if folded.max() + 1 < len(names) and not ((folded[a] == folded[b]) & (a != b)).any():
        check_spellings(names)
    return Pairs(a, b, names)


def _are_sides(a: str, b: str) -> bool:
    is_next = a[:-1] == b[:-1] and a[-1:] + b[-1:] in ("12", "ab", "ij")
    return (a, b) in _SIDES or bool(is_next and re.fullmatch(_STEMS, a[:-1]))


def _names_objects(first: Column, second: Column, table: Table) -> bool:
    """Columns called item1, item2, item3 or Brand A, B, C hold answers, and so do fractions."""
    name = words(second.name)
    third = name[:-1] + chr(ord(name[-1]) + 1)
    has_fractions = any(to_number(text) % 1 > 0 for text in (*first.sample, *second.sample))
    return not has_fractions and third not in map(words, table.names)


def _roles(table: Table, options: ReadOptions) -> Sequence[Column]:
    if len(options.columns) == 3:
        return [table.find(name) for name in options.columns]
    if not options.columns:
        sides = pair_columns(table, options)
        if sides:
            rest = [c for c in table.without(sides) if holds_answers(c, options)]
            rest = [c for c in rest if not why_not_data(c, table)] or rest
            if value := rest[0] if len(rest) == 1 else value_column(rest):
                return [*sides, value]
        if len(table.columns) == 3:
            value = value_column(table.columns) or table.columns[2]
            return [*table.without([value]), value]
    raise InputError(
        f"A pair list needs two columns of objects and one of values, and the table has "
        f"{name_list(table.names, 12)}. Name the three, in that order, with {flag('columns')}."
    )


def _square(
    table: Table, pairs: Pairs, values: NDArray[np.float64], options: ReadOptions
) -> tuple[NDArray[np.float64], int]:
    """The matrix, and how many rows repeat another."""
    square, cells = np.full((len(pairs.names),) * 2, np.nan), pairs.cells()
    given = ~np.isnan(values)
    rows = slice(None) if given.all() else given
    square.ravel()[cells[rows]] = values[rows]
    filled = ~np.isnan(square)
    n_repeats = int(np.count_nonzero(given) - np.count_nonzero(filled))
    if n_repeats and (clash := given & (square.ravel()[cells] != values)).any():
        raise _conflict(table, pairs, values, int(clash.argmax()))
    if options.directed:
        return square, n_repeats
    # In a list that gives most pairs once, a second direction is a repeat, not asymmetry.
    n_twice = np.count_nonzero(filled & filled.T) - np.count_nonzero(filled.diagonal())
    if 0 < 2 * n_twice < len(values) and not options.symmetrize:
        back = square[pairs.second, pairs.first]
        if (differs := np.abs(values - back) > 1e-6 * np.abs(back)).any():
            raise _conflict(table, pairs, values, int(differs.argmax()))
    return np.where(filled, square, square.T), n_repeats


def _conflict(table: Table, pairs: Pairs, values: NDArray[np.float64], row: int) -> InputError:
    both = [pairs.first[row], pairs.second[row]]
    same = (np.minimum(pairs.first, pairs.second) == min(both)) & (
        np.maximum(pairs.first, pairs.second) == max(both)
    )
    other = int(np.argmax(same & (values != values[row]) & ~np.isnan(values)))
    return InputError(
        f"{name_list([pairs.names[i] for i in both])} have two values: {values[row]:g} at "
        f"{table.place(row)} and {values[other]:g} at {table.place(other)}. Keep one, or add a "
        "respondent column if they are different people's ratings."
    )
