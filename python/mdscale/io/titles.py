"""Matrices one under another, each with a title above it or in its corner."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.io.cells import is_word
from mdscale.io.table import Table

# Where spaces separate the cells, a title falls into several.
_MOST_CELLS = 4


def drop_block_titles(table: Table) -> Table:
    """The table without the blocks' titles and repeated headers. ``titles`` keeps the former."""
    if len(table.columns) < 3 or table.n_rows < 1.5 * len(table.columns):
        return table
    starts_short = sum(column.cells[0].is_valid for column in table.columns[:4]) == 1
    names, labels = table.names[1:], table.columns[0].texts(0, len(table.columns))
    is_matrix = table.has_header and 2 * len(set(names) & set(labels) - {""}) >= len(names)
    if not (table.titles or starts_short or is_matrix):
        return table
    n_filled = sum(column.cells.is_valid().to_numpy().astype(np.int32) for column in table.columns)
    headers = _repeated_headers(table) if is_matrix else {}
    short = np.asarray(n_filled) <= min(_MOST_CELLS, len(table.columns) - 2)
    titles = _title_rows(replace(table, columns=table.columns[: 2 * _MOST_CELLS]), short, headers)
    first = table.titles[-1:]
    if any(text not in ("", table.names[0]) for text in headers.values()):
        titles, first = {row: text for row, text in headers.items() if text}, ((0, table.names[0]),)
    kept = np.ones(table.n_rows, bool)
    kept[[*titles, *headers]] = False
    found = [*first, *((int(table.lines[row]), text) for row, text in titles.items())]
    # A title with no rows of its own is a remark.
    blocks = np.searchsorted([line for line, _ in found], table.lines[kept], "right") - 1
    used, sizes = np.unique(blocks, return_counts=True)
    if len(used) < 2 or used[0] < 0 or abs(np.median(sizes) - len(table.columns)) > 3:
        return table
    body = table.take(kept)
    first_labels = Counter(body.columns[0].texts(0, 5 * len(table.columns)))
    uses = [count for label, count in first_labels.items() if is_word(label)]
    if 2 * uses.count(1) > len(uses):
        return table
    return replace(body, titles=tuple(found[i] for i in used))


def _repeated_headers(table: Table) -> dict[int, str]:
    """The rows that repeat the header, each with the text in its corner."""
    name = next(name for name in table.names[1:] if name)
    # Without a corner, the header starts a cell early.
    at = table.names.index(name, 1)
    columns = [column for column in table.columns[at - 1 : at + 1] if not column.is_typed]
    starts = np.zeros(table.n_rows, bool)
    for column in columns:
        starts |= pc.equal(column.cells, name).fill_null(False).to_numpy()
    names = [name for name in table.names[1:] if name]
    found = _rows(table, starts)
    return {
        row: "".join(cells[: -len(names)])
        for row, cells in found.items()
        if cells[-len(names) :] == names
    }


def _title_rows(table: Table, short: NDArray[np.bool_], headers: dict[int, str]) -> dict[int, str]:
    """Short rows that are like no other. The tip of a triangle is the same in every block."""
    rows = _rows(table, short)
    uses = Counter(map(tuple, rows.values()))
    model = table.titles[-1][1].split()[:1] if table.titles else []
    are_numbered = bool(model) and not is_word(model[0]) and not table.columns[0].is_numeric

    def is_title(cells: list[str]) -> bool:
        is_alike = cells[:1] == model and len(cells) > 1 and is_word(cells[0])
        return is_alike or all(map(is_word, cells)) or (are_numbered and len(cells) == 1)

    return {
        row: " ".join(cells)
        for row, cells in rows.items()
        if cells and row not in headers and uses[tuple(cells)] == 1 and is_title(cells)
    }


def _rows(table: Table, chosen: NDArray[np.bool_]) -> dict[int, list[str]]:
    """The filled cells of some rows."""
    texts = (column.levels.per_row() for column in table.take(chosen).columns)
    rows = (list(filter(None, cells)) for cells in zip(*texts, strict=True))
    return dict(zip(np.flatnonzero(chosen).tolist(), rows, strict=True))
