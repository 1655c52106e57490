"""Matrices one under another, as PROXSCAL takes them, with or without a source column."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.column import Column
from mdscale.io.layouts.matrix import Block, check_lengths, read_block
from mdscale.io.layouts.result import People, grouped, unweighted
from mdscale.io.layouts.squares import is_lower, to_square
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import assign_roles, respondent_column
from mdscale.io.table import Table


def read_stacked(
    table: Table, options: ReadOptions
) -> tuple[NDArray[np.float64], list[str], People, list[str]]:
    """Sources × objects × objects, the objects' names, the sources, and notes."""
    if options.columns:
        raise InputError(f"{flag('columns')} cannot choose among the objects of stacked matrices.")
    roles = assign_roles(table, options, long=True)
    source = table.find(options.id_column) if options.id_column else source_column(table)
    columns = table.without([source, roles.weight, *roles.extra.values()])
    block = read_block(table, columns or table.columns, options)
    if source:
        people = grouped(table, roles, options, source)
    elif roles.weight or roles.extra:
        raise InputError(
            f"Weights and segments need a source column. Name it: {flag('id_column')}."
        )
    else:
        people = _unnamed_sources(block)
    sizes = np.bincount(people.of_row)
    _check_sizes(sizes, people)
    order = np.argsort(people.of_row, kind="stable")
    check_lengths(table, block, np.argsort(order) % sizes[0])
    squares: list[NDArray[np.float64]] = []
    names: list[str] = []
    for label, rows in zip(people.labels, order.reshape(len(sizes), -1), strict=True):
        labels = block.rows and [block.rows[row] for row in rows]
        square, own = to_square(block.cells[rows], labels, block.columns)
        names = names or own
        if odd := sorted(set(own) ^ set(names)):
            raise InputError(
                f"Source {label} and the first do not share {name_list(odd)}. Give each the same "
                "objects, spelt alike."
            )
        places = list(map(own.index, names))
        squares.append(square[places][:, places])
    notes = ["Read ratings as matrices one under another.", *replace(roles, left_out={}).notes()]
    return np.array(squares), names, people, notes + block.notes


def source_column(table: Table) -> Column | None:
    """The column named for the source, or one at either end that is constant in each block.

    Failing that, one is made from the blocks' titles or from the empty lines between them.
    """
    if len(table.titles) > 1:
        return _titled(table)
    if named := respondent_column(table.columns, long=True):
        return named if len(named.levels.texts) < table.n_rows else None
    for column in (table.columns[0], table.columns[-1]):
        codes, texts = column.levels.codes, column.levels.texts
        size = table.n_rows / len(texts)
        in_runs = len(texts) > 1 and (np.diff(codes) >= 0).all() and "" not in texts
        if in_runs and size > 2 and 0 <= len(table.columns) - size <= 4:
            return column
    return _between_gaps(table)


def _titled(table: Table) -> Column:
    lines, texts = zip(*table.titles, strict=True)
    labels = texts if all(texts) and len(set(texts)) == len(texts) else range(1, len(texts) + 1)
    blocks = np.searchsorted(lines, table.lines, "right") - 1
    return Column(pa.chunked_array([pa.array(labels).take(blocks)]))


def _between_gaps(table: Table) -> Column | None:
    """The number of each row's block, if empty lines part the rows into blocks of one size."""
    blocks = np.cumsum(np.diff(table.lines, prepend=table.lines[0]) > 1)
    sizes = np.bincount(blocks)
    is_even = len(sizes) > 1 and not np.ptp(sizes) and abs(sizes[0] - len(table.columns)) <= 2
    return Column(pa.chunked_array([blocks + 1])) if is_even else None


def _unnamed_sources(block: Block) -> People:
    height, width = block.cells.shape
    size = width
    if block.rows:
        size = len(set(block.rows))
    elif width > 2 and np.isnan(block.cells[:, -1]).all() and is_lower(block.cells[: width - 1]):
        size = width - 1
    if height % size:
        raise InputError(
            f"{height:,} rows are not a whole number of matrices of {size} rows. A row may be "
            "lost. Ratings may also have a row per respondent and pair, or a column per pair "
            "named like 'Cola_Tea'."
        )
    return unweighted(pd.RangeIndex(1, height // size + 1), np.arange(height) // size)


def _check_sizes(sizes: NDArray[np.intp], people: People) -> None:
    counts = np.bincount(sizes)
    usual = len(counts) - 1 - int(counts[::-1].argmax())
    for source in np.flatnonzero(sizes != usual)[:1]:
        raise InputError(
            f"Source {people.labels[source]} has {sizes[source]} rows, {usual} expected. Each "
            "source needs a whole matrix, with NA where a rating is missing."
        )
