"""The grid of cells that every file format becomes and every layout is read from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.cells import clean, key
from mdscale.io.column import Column


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, and where in the file each row stood.

    Attributes
    ----------
    lines : array
        Each row's number in the file.
    lengths : array or None
        In a text file, how many cells each row had.
    values : str or None
        What the numbers mean, if the format settles it.
    is_survey : bool
        Whether the header is that of a survey tool.
    titles : tuple
        The line and text of the title above the table, or of each above a block of its rows.
    """

    columns: Sequence[Column]
    lines: NDArray[np.integer]
    lengths: NDArray[np.integer] | None = None
    has_header: bool = False
    values: str | None = None
    is_survey: bool = False
    titles: tuple[tuple[int, str], ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def place(self, row: int) -> str:
        return f"{'row' if self.lengths is None else 'line'} {self.lines[row]}"

    def rows(self, start: int, stop: int | None = None) -> list[list[str]]:
        texts = [column.texts(start, stop) for column in self.columns]
        return [list(row) for row in zip(*texts, strict=True)]

    def noting(self, *notes: str, **changes: Any) -> "Table":
        return replace(self, notes=(*self.notes, *notes), **changes)

    def take(self, rows: slice | NDArray[np.bool_]) -> "Table":
        """The table with only some rows."""
        mask = None if isinstance(rows, slice) else pa.array(rows)
        columns = [
            replace(c, cells=c.cells[rows] if mask is None else c.cells.filter(mask))
            for c in self.columns
        ]
        lengths = None if self.lengths is None else self.lengths[rows]
        return replace(self, columns=columns, lines=self.lines[rows], lengths=lengths)

    def without(self, columns: Iterable[Column | None]) -> list[Column]:
        unwanted = set(columns)
        return [column for column in self.columns if column not in unwanted]

    def find(self, name: str) -> Column:
        """The one column of this name."""
        found = named(self.columns, name)
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
        if not found:
            raise self.no_column(name)
        return found[0]

    def no_column(self, name: str) -> InputError:
        return InputError(
            f"No column matches {name!r}. The columns are {name_list(self.names, 30)}."
        )

    def check_rectangular(self) -> None:
        """Refuse a row that has lost or gained a cell, since the cells after it have moved."""
        if self.lengths is None or self.lengths.min() == self.lengths.max() == len(self.columns):
            return
        expected = max((i for i, name in enumerate(self.names, 1) if name), default=0)
        expected = max(expected, int(np.bincount(self.lengths).argmax()))
        wrong = self.lengths < expected
        for column in self.columns[expected:]:
            wrong |= column.cells.is_valid().to_numpy()
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(
                f"{self.place(row).capitalize()} has {self.lengths[row]} cells, {expected} "
                "expected. The file may be cut short, or a separator lost or left unquoted there."
            )


def named(columns: Sequence[Column], name: str) -> list[Column]:
    """The columns that have this name, or failing that show it in their header in any case."""
    exact = [column for column in columns if column.name == clean(name)]
    return exact or [column for column in columns if key(clean(name)) in _spellings(column)]


def matching(columns: Sequence[Column], glob: str) -> list[Column]:
    return [c for c in columns if any(fnmatchcase(text, key(glob)) for text in _spellings(c))]


def _spellings(column: Column) -> set[str]:
    return {key(text) for text in (column.name, column.item, column.full_name) if text}


def text_columns(rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    """Rows of any lengths as columns of text, with empty cells null."""
    lengths = np.fromiter(map(len, rows), int, len(rows))
    cells = pc.utf8_trim_whitespace(pa.array(list(chain.from_iterable(rows)), pa.string()))
    across = np.arange(lengths.max(initial=0))[:, None]
    places = (np.cumsum(lengths) - lengths + across).clip(max=len(cells) - 1).ravel()
    empty = (across >= lengths).ravel() | (pc.binary_length(cells).to_numpy() == 0)[places]
    by_column = cells.take(pa.array(places, mask=empty))
    return [by_column.slice(i * len(rows), len(rows)) for i in range(len(across))]
