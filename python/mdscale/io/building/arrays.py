"""Values put in their places: each axis is named by a column's cells or by the headers."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array

from mdscale.errors import InputError, name_list
from mdscale.io.cells import is_blank, key, number_text, parts_of, to_number
from mdscale.io.column import Column, Levels
from mdscale.io.plan import VALUE, Plan
from mdscale.io.table import Table
from mdscale.runtime.blocks import in_threads
from mdscale.runtime.resources import require_memory

_BLOCK_ROWS, _WORTH_THREADS = 1 << 16, 1 << 21


def axis(table: Table, plan: Plan, name: str) -> tuple[Levels, bool]:
    """An axis's labels, and whether they run down the rows. By default, each row has its own."""
    across = [own.at[name] for own in plan.having(VALUE) if name in own.at]
    if across:
        codes, texts = pd.factorize(np.array(across, object))
        return Levels(codes, list(texts)), False
    for column in table.of(plan.having(name)):
        if "" in (levels := column.labels()).texts:
            place = table.place(levels.first_row(""))
            raise InputError(f"At {place}, {column} is empty. Fill it in, or remove the row.")
        return levels, True
    return Levels(np.arange(table.n_rows), range(1, table.n_rows + 1)), True  # type: ignore[arg-type]


def arranged(
    table: Table,
    values: NDArray[Any],
    axes: Sequence[tuple[Levels, bool]],
    notes: list[str] | None = None,
) -> NDArray[Any]:
    """An array with these axes, and NaN where there is no value.

    Rows that fill one place must agree. Given ``notes`` to say so in, they are averaged instead.
    """
    sizes = _checked_sizes([levels for levels, _ in axes])
    order = sorted(range(len(axes)), key=lambda i: axes[i][1])
    down, across = ([levels for levels, is_down in axes if is_down == d] for d in (True, False))
    placed = _scattered(table, values.T, down, notes)
    if across and not _is_in_order(across):
        full = np.full((prod(len(k.texts) for k in across), placed.shape[1]), np.nan, placed.dtype)
        full[_places(across)] = placed
        placed = full
    return placed.reshape([sizes[i] for i in order]).transpose(np.argsort(order))


def summed(amounts: NDArray[Any], down: Levels, across: Levels) -> NDArray[Any]:
    """A table in which the rows that fill one place add up, with 0 where there is none."""
    _checked_sizes([down, across])
    return np.asarray(coo_array((amounts, (down.codes, across.codes))).toarray())


def _checked_sizes(axes: Sequence[Levels]) -> list[int]:
    sizes = [len(levels.texts) for levels in axes]
    work = f"A table of {' × '.join(f'{size:,}' for size in sizes)} cells"
    require_memory(24.0 * prod(sizes), work, "Check the layout and the columns.")
    return sizes


def _scattered(
    table: Table, columns: NDArray[Any], keys: list[Levels], notes: list[str] | None
) -> NDArray[Any]:
    if _is_in_order(keys):
        return columns
    size = prod(len(k.texts) for k in keys)
    array, filled = np.full((len(columns), size), np.nan, columns.dtype), np.zeros(size, bool)

    def place(start: int) -> None:
        rows = slice(start, start + _BLOCK_ROWS)
        filled[cells := _places(keys, rows)] = True
        for placed, column in zip(array, columns, strict=True):
            placed[cells] = column[rows]

    run = in_threads if columns.size > _WORTH_THREADS else map
    list(run(place, range(0, table.n_rows, _BLOCK_ROWS)))
    if not (n_repeats := table.n_rows - np.count_nonzero(filled)):
        return array
    cells = _places(keys)
    for placed, column in zip(array, columns, strict=True):
        given = ~np.isnan(column)
        placed[cells[given]] = column[given]
        if notes is not None:
            totals, counts = (np.bincount(cells[given], w, size) for w in (column[given], None))
            placed[:] = totals / counts
        elif (differs := given & (placed[cells] != column)).any():
            row = int(differs.argmax())
            other = np.flatnonzero(given & (cells == cells[row]))[-1]
            raise InputError(
                f"{name_list([k.texts[k.codes[row]] for k in keys])} have two values, at "
                f"{table.place(row)} and {table.place(other)}. Keep one, or give each respondent "
                "an id of their own."
            )
    if notes is not None:
        notes.append(f"{n_repeats:,} rows have the labels of another, and were averaged with it.")
    return array


def _is_in_order(keys: Sequence[Levels]) -> bool:
    is_complete = prod(len(k.texts) for k in keys) == len(keys[0].codes)
    return is_complete and bool((np.diff(_places(keys)) == 1).all())


def _places(keys: Sequence[Levels], rows: slice = slice(None)) -> NDArray[np.intp]:
    cells = keys[0].codes[rows].astype(np.intp)
    for levels in keys[1:]:
        cells *= len(levels.texts)
        cells += levels.codes[rows]
    return cells


def are_keys(columns: Sequence[Column]) -> bool:
    """Whether each column repeats its values, and together they tell every row from the others."""
    keys = [column.levels for column in columns]
    if any("" in k.texts or len(k.texts) == len(k.codes) for k in keys):
        return False
    cells, size = _places(keys), prod(len(k.texts) for k in keys)
    if size > 16 * len(cells):
        return bool(pd.Index(cells).is_unique)
    taken = np.zeros(size, bool)
    taken[cells] = True
    return np.count_nonzero(taken) == len(cells)


def n_combinations(columns: Sequence[Column]) -> int:
    """How many different rows these columns have."""
    codes = np.zeros(len(columns[0].cells), np.intp)
    for column in columns:
        codes = pd.factorize(codes * len(column.levels.texts) + column.levels.codes)[0]
    return int(codes.max(initial=-1)) + 1


def pair_axes(table: Table, plan: Plan) -> list[tuple[Levels, bool]]:
    """The two objects of each value, as places in one list of names."""
    (first, is_down), (second, _) = (axis(table, plan, side) for side in ("first", "second"))
    names = list(dict.fromkeys([*first.texts, *second.texts]))
    spelt = dict(zip(names, names, strict=True))
    if is_down and not np.isnan(numbers := list(map(to_number, names))).any():
        spelt = dict(zip(names, map(number_text, numbers), strict=True))
        names = sorted(set(spelt.values()), key=float)
    position = {name: np.int32(i) for i, name in enumerate(names)}
    a, b = (side.spread([position[spelt[t]] for t in side.texts]) for side in (first, second))
    folded = pd.factorize(np.array(list(map(key, names)), object))[0]
    # Objects such as the letters a and A are different if they are compared with each other.
    if folded.max() + 1 < len(names) and not ((folded[a] == folded[b]) & (a != b)).any():
        check_spellings(names)
    return [(Levels(a, names), is_down), (Levels(b, names), is_down)]


def check_spellings(names: list[str]) -> list[str]:
    """Refuse one name typed in two ways, which would become two objects with half the data."""
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(key(name), name)) != name:
            raise InputError(
                f"{other!r} and {name!r} look like one name spelt in two ways. Spell them alike, "
                "or if they are different, more differently."
            )
    return names


def listed(
    table: Table, plan: Plan, is_spare: Callable[[str], bool]
) -> tuple[NDArray[Any], list[str]]:
    """Rows × things × columns: 1 where a cell lists a thing, NaN where it is declared missing."""
    columns, absent = table.of(plan.having(VALUE)), set(map(key, plan.missing))
    cells = [[parts_of(text, plan.separator) for text in c.levels.texts] for c in columns]
    found = {thing for column in cells for parts in column for thing in parts}
    unwanted = absent | set(map(key, plan.dropped))
    things = sorted(t for t in found if not (key(t) in unwanted or is_blank(t) or is_spare(t)))
    ticks = []
    for column, lists in zip(columns, cells, strict=True):
        rows = np.array([[thing in parts for thing in things] for parts in lists], np.float32)
        rows[[key(text) in absent for text in column.levels.texts]] = np.nan
        ticks.append(rows[column.levels.codes])
    return np.stack(ticks, axis=2), check_spellings(things)
