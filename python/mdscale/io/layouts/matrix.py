"""One matrix: square or a triangle, with labels on both sides, one side or neither."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np

from mdscale.errors import InputError, name_list
from mdscale.io.cells import is_word, key, words
from mdscale.io.coding import Numbers, read_numbers
from mdscale.io.column import Column
from mdscale.io.layouts.proximities import as_dissimilarities
from mdscale.io.layouts.result import Reading
from mdscale.io.layouts.squares import Cells, is_lower, is_triangle, loose, to_square
from mdscale.io.missing_codes import check_pooled_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.table import Table
from mdscale.io.trimming import TOTALS

_STATISTICS = {"m", "mean", "sd", "n", "alpha", "α"}


@dataclass(frozen=True)
class Block:
    """The numbers of one matrix, or of several stacked, with such labels as they have."""

    cells: Cells
    rows: list[str] | None
    columns: list[str] | None
    notes: list[str]


def read_matrix(table: Table, options: ReadOptions) -> Reading:
    stated = table.values
    if is_spss_matrix(table):
        block, stated = _spss_block(table, options)
    else:
        block = read_block(table, table.columns, options)
        check_lengths(table, block)
    square, names = to_square(block.cells, block.rows, block.columns)
    if options.columns:
        square, names = _only(square, names, options.columns)
    check_pooled_codes(square, "the matrix", options, one_scale=False)
    notes = [*table.notes, f"Read a matrix of {len(names):,} objects.", *block.notes]
    return Reading("matrix", as_dissimilarities(square, names, options, stated, notes))


def is_spss_matrix(table: Table) -> bool:
    return {"ROWTYPE_", "VARNAME_"} <= set(table.names)


def matching_labels(table: Table, columns: Sequence[Column]) -> Column | None:
    """The column whose cells are the header's names, if there is one."""
    if not table.has_header:
        return None
    names = {column: loose(column.name) for column in columns if column.name and column.is_numeric}
    for column in dict.fromkeys([*columns[:3], *columns[-2:]]):
        header = {name for other, name in names.items() if other is not column}
        labels = set(map(loose, column.texts(0, len(columns) + 1)))
        is_data = names.get(column, "").isdigit()
        if not is_data and 2 * len(labels & header) >= max(len(header), 2) - 1:
            return column
    return None


def split_labels(
    table: Table, columns: Sequence[Column]
) -> tuple[Column | None, list[Column], bool]:
    """The column of row labels, the columns of values, and whether the header names the objects."""
    matched = labels = matching_labels(table, columns)
    first = columns[0]
    is_spare = len(columns) == table.n_rows + 1 and any(map(is_word, first.sample))
    # A header leaves its corner empty. With no header, only PHYLIP's labels have a name.
    is_marked = table.has_header != bool(first.name)
    if labels is None and (is_spare or is_marked or not first.is_numeric):
        labels = first
    rest = [column for column in columns if column is not labels]
    objects = {loose(text) for text in matched.levels.texts} if matched else set()
    # Numbers before labels that stand near the left edge are an index or ids.
    before = columns[: columns.index(matched)] if matched in columns[:3] else ()
    values = [c for c in rest if loose(c.name) in objects or (c.is_numeric and c not in before)]
    # Journals print each variable's mean and standard deviation beside its correlations.
    if labels and "sd" in {loose(column.name) for column in values[:4]} - objects:
        values = [c for c in values if loose(c.name) not in _STATISTICS - objects]
    last = values[-1].name if values else ""
    if words(last) in TOTALS and loose(last) not in objects and len(values) == table.n_rows + 1:
        values.pop()
    # Beside row labels, a header such as V1, V2, … only numbers the columns.
    return labels, values, table.has_header and (matched is not None or labels is None)


def matrix_numbers(
    table: Table, columns: Sequence[Column], options: ReadOptions, rows: list[str] | None = None
) -> Numbers:
    """A matrix's cells. One that is crossed out, as diagonals often are, is missing."""
    crossed = replace(options, missing=(*options.missing, "x", "×", "*", "\\"))
    return read_numbers(table, columns, crossed, rows, codings={})


def read_block(table: Table, columns: Sequence[Column], options: ReadOptions) -> Block:
    labels, values, has_names = split_labels(table, columns)
    if not values:
        raise InputError(f"The table has no numbers. Check its {flag('separator')} and layout.")
    rows = labels.labels().per_row() if labels else None
    numbers = matrix_numbers(table, values, options, rows)
    used = {labels, *values}
    notes = numbers.notes
    if unused := [column.name or "(unnamed)" for column in columns if column not in used]:
        notes.append(f"Left out as not part of the matrix: {name_list(unused)}.")
    if table.has_header and not has_names:
        notes.append("The header does not name the rows, so columns were taken in the rows' order.")
    return Block(numbers.values, rows, [c.name for c in values] if has_names else None, notes)


def check_lengths(table: Table, block: Block, position: np.ndarray | None = None) -> None:
    """Refuse a row with too few or too many cells; a triangle's rows may stop at its edge.

    ``position`` is each row's place within its own matrix, where several are stacked.
    """
    lengths, cells = table.lengths, block.cells
    if lengths is None or lengths.min() == lengths.max():
        return
    position = np.arange(len(lengths)) if position is None else position
    beside = len(table.columns) - cells.shape[1]
    expected = np.full(len(lengths), np.bincount(lengths).argmax())
    wrong = lengths != expected
    if is_triangle(first := cells[: position.max() + 1]):
        # Rows grow by a cell, shrink by one or are padded: whichever most of them do.
        step = 1 if is_lower(first) else -1
        offsets = Counter(lengths - step * position)
        if offsets.most_common(1)[0][1] >= np.count_nonzero(~wrong):
            expected = np.minimum(offsets.most_common(1)[0][0] + step * position, lengths.max())
        wrong = (lengths < expected) & (lengths > beside)
    if wrong.any():
        row = int(wrong.argmax())
        label = f" ({block.rows[row]!r})" if block.rows else ""
        raise InputError(
            f"The row at {table.place(row)}{label} has {lengths[row] - beside} values, "
            f"{expected[row] - beside} expected. Write NA where a value is missing."
        )


def _spss_block(table: Table, options: ReadOptions) -> tuple[Block, str | None]:
    """The PROX or CORR rows of an SPSS matrix file, whose values follow ``VARNAME_``."""
    kinds = table.find("ROWTYPE_").levels
    kind = next((kind for kind in ("PROX", "CORR") if kind in kinds.texts), None)
    if kind is None:
        raise InputError(
            f"This SPSS matrix file has rows of {name_list(kinds.texts)}, and none of PROX or "
            "CORR. Save proximities or correlations."
        )
    table = table.take(kinds.codes == kinds.texts.index(kind))
    at = table.names.index("VARNAME_")
    block = read_block(table, table.columns[at:], options)
    cases = [c for c in table.columns[:at] if c.name != "ROWTYPE_" and not c.is_numeric]
    if cases and block.rows == block.columns:
        block = Block(block.cells, cases[-1].texts(), None, block.notes)
    return block, "correlation" if kind == "CORR" else table.values


def _only(square: Cells, names: list[str], patterns: Sequence[str]) -> tuple[Cells, list[str]]:
    kept: set[int] = set()
    for pattern in patterns:
        found = [i for i, name in enumerate(names) if key(name) == key(pattern)]
        found = found or [i for i, name in enumerate(names) if fnmatchcase(key(name), key(pattern))]
        if not found:
            raise InputError(f"No object matches {pattern!r}. They are {name_list(names, 30)}.")
        kept.update(found)
    order = sorted(kept)
    return square[np.ix_(order, order)], [names[i] for i in order]
