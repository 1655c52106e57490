"""The rows of a long table, each put in its place in an array."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.blocks import in_threads
from mdscale.data.resources import require_memory
from mdscale.errors import InputError, name_list
from mdscale.io.column import Column, Levels
from mdscale.io.table import Table

_BLOCK_ROWS = 1 << 16
_WORTH_THREADS = 1 << 21


def scatter(table: Table, keys: Sequence[Levels], values: NDArray[Any]) -> NDArray[Any]:
    """An array with an axis for each key and then the axes of a row; NaN where there is no row."""
    shape = tuple(len(key.texts) for key in keys)
    n_cells = prod(shape)
    work = f"A table of {' × '.join(f'{size:,}' for size in shape)} cells"
    require_memory(24.0 * n_cells * values[0].size, work, "Check the layout and the columns.")
    is_complete = values.ndim == 2 and n_cells == len(values)
    if is_complete and (np.diff(_cells(keys, slice(None))) == 1).all():
        return values.reshape(shape + values.shape[1:])
    columns = values.T.reshape(-1, len(values))
    array, filled = np.full((len(columns), n_cells), np.nan, values.dtype), np.zeros(n_cells, bool)

    def place(start: int) -> None:
        rows = slice(start, start + _BLOCK_ROWS)
        filled[cells := _cells(keys, rows)] = True
        for placed, column in zip(array, columns, strict=True):
            placed[cells] = column[rows]

    run = in_threads if values.size > _WORTH_THREADS else map
    list(run(place, range(0, len(values), _BLOCK_ROWS)))
    if np.count_nonzero(filled) < len(values):
        raise _repeated(table, keys)
    return array.T.reshape(shape + values.shape[1:])


def are_keys(columns: Sequence[Column]) -> bool:
    """Whether each column repeats its values, and together they tell every row from the others."""
    keys = [column.levels for column in columns]
    if any("" in key.texts or len(key.texts) == len(key.codes) for key in keys):
        return False
    return bool(pd.Index(_cells(keys, slice(None))).is_unique)


def _cells(keys: Sequence[Levels], rows: slice) -> NDArray[np.intp]:
    cells = keys[0].codes[rows].astype(np.intp)
    for key in keys[1:]:
        cells *= len(key.texts)
        cells += key.codes[rows]
    return cells


def _repeated(table: Table, keys: Sequence[Levels]) -> InputError:
    cells = _cells(keys, slice(None))
    row = int(pd.Index(cells).duplicated().argmax())
    which = name_list([key.texts[key.codes[row]] for key in keys])
    return InputError(
        f"{which} are in two rows, at {table.place(int(np.argmax(cells == cells[row])))} and "
        f"{table.place(row)}. Keep one, or give each respondent an id of their own."
    )
