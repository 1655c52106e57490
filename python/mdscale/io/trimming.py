"""What lies in and under a table without being data: gaps, totals and test responses."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.errors import InputError
from mdscale.io.cells import is_word, key, to_number, words
from mdscale.io.column import Column
from mdscale.io.table import Table
from mdscale.io.titles import drop_block_titles

TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "median", "base"}
TOTALS |= {"summe", "gesamt", "mittelwert", "durchschnitt", "somme", "moyenne", "suma"}
TOTALS |= {"promedio", "totale", "totaal", "合計", "итого"}
_BASE = re.compile(r"((un)?weighted )?(base|basis)( .*)?|n|sample size")
_AFTER_TOTALS = {"sd", "std", "stdev", "std dev", "min", "max", "n", "count"}
# Larger tables come from programs, which add no totals.
_TYPED_BY_HAND = 50_000
_TEST_STATUSES = {"1", "2", "17", "survey preview", "survey test", "offline survey preview"}


def drop_empty(table: Table) -> Table:
    """The table without rows that are empty, and columns that are empty and unnamed."""
    kept = np.array([bool(c.name) or not c.is_empty for c in table.columns], bool)
    if not kept.all():
        before = np.concatenate([[0], np.cumsum(kept)])
        table = replace(
            table,
            columns=[column for column, keep in zip(table.columns, kept, strict=True) if keep],
            lengths=None if table.lengths is None else before[table.lengths],
        )
    if any(column.cells.null_count == 0 for column in table.columns):
        return table
    filled = np.zeros(table.n_rows, bool)
    for column in table.columns:
        filled |= column.cells.is_valid().to_numpy()
        if filled.all():
            return table
    return table.take(filled)


@np.errstate(invalid="ignore", over="ignore")
def trim(table: Table) -> Table:
    table = drop_empty(drop_block_titles(drop_empty(table)))
    for drop in (_drop_repeated_headers, _drop_top_totals, _drop_footer, _drop_test_responses):
        table = drop(table) if table.n_rows else table
    if not table.n_rows:
        raise InputError("The table is empty: it has no rows of data.")
    return table


def _drop_repeated_headers(table: Table) -> Table:
    """Files that were pasted together have their header more than once."""
    named = [column for column in table.columns if column.name]
    if len(named) < 2 or any(c.is_typed for c in named) or not any(map(is_word, table.names[1:])):
        return table
    repeats = np.ones(table.n_rows, bool)
    for column in named:
        repeats &= pc.equal(column.cells, column.name).fill_null(False).to_numpy()
        if not repeats.any():
            return table
    return table.take(~repeats).noting(f"Repeats of the header left out: {repeats.sum():,}.")


def _drop_footer(table: Table) -> Table:
    """Totals, and remarks that stand alone below an empty row."""
    header, stop = set(map(key, table.names)), table.n_rows
    if _completes_matrix(table):
        return table
    last_rows = range(table.n_rows - 1, max(table.n_rows - 8, 0), -1)
    for row in last_rows:
        (label,) = table.columns[0].texts(row, row + 1)
        after_gap = table.has_header and table.lines[row] - table.lines[row - 1] > 1
        if not label and after_gap and table.columns[0].cells.null_count == 1:
            stop = row
        if not is_word(label) or (key(label) in header and words(label) not in TOTALS):
            break
        # An upper triangle that is flush left ends in one cell, its diagonal.
        if key(label) in header and len(header) > 3 and not any(table.rows(row, row + 1)[0][2:]):
            break
        if _sums_up(table, row, slice(row), label):
            stop = row
        elif key(label) in header:
            break
        elif words(label) in _AFTER_TOTALS:
            continue
        elif any(table.rows(row, row + 1)[0][1:]):
            break
        elif after_gap:
            stop = row
    if table.n_rows < _TYPED_BY_HAND:
        stop = min([stop, *_computed_rows(table, last_rows)])
    if stop == table.n_rows:
        return table
    note = f"Left out the totals or remarks under the table, from {table.place(stop)} on."
    return drop_empty(table.take(slice(stop)).noting(note))


def _completes_matrix(table: Table) -> bool:
    """Whether the last row is an object's, even if that is called Total or Mean.

    It then ends in its diagonal's zero, or is the only row of a triangle to reach the last column.
    """
    last = table.columns[-1]
    (corner,) = last.texts(table.n_rows - 1)
    is_only = bool(corner) and last.cells.null_count == table.n_rows - 1
    return len(table.columns) == table.n_rows + 1 and (
        is_only or to_number(corner, last.decimal) == 0
    )


def _drop_top_totals(table: Table) -> Table:
    """Banner tables put the total, or the bases, above the answers."""
    (label,) = table.columns[0].texts(0, 1)
    is_free = table.has_header and table.n_rows > 3 and key(label) not in map(key, table.names)
    is_base = bool(_BASE.fullmatch(words(label)))
    if not (is_free and (is_base or words(label) == "total")):
        return table
    # A second base may follow the first.
    if not _sums_up(table, 0, slice(1 + is_base, None), label):
        return table
    note = f"Left out {label!r} at {table.place(0)}."
    return _drop_top_totals(table.take(slice(1, None)).noting(note))


def _against(table: Table, row: int, others: slice) -> Iterator[tuple[float, NDArray[np.float64]]]:
    """Some numbers of a row, each with those of its column in other rows."""
    for column in table.columns[1:9]:
        number = to_number(column.texts(row, row + 1)[0], column.decimal)
        numbers = _numbers(replace(column, cells=column.cells[others]))
        if np.isfinite(number) and np.isfinite(numbers).any():
            yield number, numbers[np.isfinite(numbers)]


def _numbers(column: Column) -> NDArray[np.float64]:
    """A column's numbers; none, if it holds words."""
    numbers = column.numbers()
    return np.empty(0) if numbers is None else numbers.to_numpy().astype(float, copy=False)


def _sums_up(table: Table, row: int, others: slice, label: str) -> bool:
    """Whether a row holds totals. Total and Base also name products, so those must look it."""
    is_base = _BASE.fullmatch(words(label))
    if not (is_base or words(label) in TOTALS) or any(
        map(is_word, table.rows(row, row + 1)[0][1:])
    ):
        return False
    found = list(_against(table, row, others))
    if words(label) == "total" or key(label) in map(key, table.names):
        agree = [np.isclose(n, [c.sum(), c.mean()], rtol=0.02, atol=0).any() for n, c in found]
        return bool(2 * sum(agree) > len(agree))
    are_sizes = len({n for n, _ in found}) <= 1 or all(n % 1 == 0 and n >= max(c) for n, c in found)
    return are_sizes or not is_base or "weighted" in words(label)


def _computed_rows(table: Table, rows: Sequence[int]) -> list[int]:
    """The rows that hold each column's exact sum, or a fractional mean of whole numbers."""
    telling = dict.fromkeys(rows, 0)
    for column in table.columns[1:9]:
        if not telling or not len(numbers := _numbers(column)):
            continue
        for row in [row for row in telling if np.isfinite(numbers[row])]:
            number, above = numbers[row], numbers[:row][np.isfinite(numbers[:row])]
            if math.isclose(number, total := above.sum(), rel_tol=1e-9, abs_tol=1e-8):
                telling[row] += bool(np.count_nonzero(above) > 3)
            elif abs(number * len(above) - total) < 0.051 * len(above) and not (above % 1).any():
                telling[row] += number % 1 > 0
            elif len(above):
                del telling[row]
    return [row for row, count in telling.items() if count >= 2]


def _drop_test_responses(table: Table) -> Table:
    """Qualtrics exports previews among the real responses."""
    by_name = {words(column.name): column for column in table.columns}
    if not {"response id", "recorded date", "distribution channel", "start date"} & set(by_name):
        return table
    tests = np.zeros(table.n_rows, bool)
    marks = {"distribution channel": {"preview", "test"}}
    if {"response id", "start date"} <= set(by_name):
        marks["status"] = _TEST_STATUSES
    for name in marks.keys() & by_name.keys():
        levels = by_name[name].levels
        tests |= levels.spread([key(text) in marks[name] for text in levels.texts])
    table = replace(table, is_survey=table.is_survey or "status" in marks)
    if not tests.any():
        return table
    return table.take(~tests).noting(f"Preview or test responses left out: {tests.sum():,}.")
