"""The grid of cells that every file format becomes and every layout is read from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.cells import brief, clean, key
from mdscale.io.column import Column
from mdscale.io.plan import Field
from mdscale.io.refusal import Refusal, Way

HEAD_ROWS = 30


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with each row's line in the file and, in text, its ``lengths``.

    ``header_rows`` stood above the data, and ``title`` among them. ``values`` is what the numbers
    mean, if the format says, and ``tool`` the program that exported them. ``left_out`` holds the
    lines of the rows that were removed, by reason. ``sheets`` are a workbook's, this one first.
    """

    columns: Sequence[Column]
    lines: NDArray[np.integer]
    lengths: NDArray[np.integer] | None = None
    has_header: bool = False
    header_rows: int = 0
    title: str = ""
    values: str | None = None
    tool: str = ""
    sheets: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    left_out: dict[str, list[int]] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def place(self, row: int) -> str:
        return f"{'row' if self.lengths is None else 'line'} {self.lines[row]}"

    def row(self, row: int) -> list[str]:
        return [column.texts(row, row + 1)[0] for column in self.columns]

    def noting(self, *notes: str, **changes: Any) -> "Table":
        return replace(self, notes=(*self.notes, *notes), **changes)

    def take(self, rows: slice | NDArray[np.bool_]) -> "Table":
        mask = None if isinstance(rows, slice) else pa.array(rows)
        columns = [
            replace(c, cells=c.cells[rows] if mask is None else c.cells.filter(mask))
            for c in self.columns
        ]
        lengths = None if self.lengths is None else self.lengths[rows]
        return replace(self, columns=columns, lines=self.lines[rows], lengths=lengths)

    def dropping(self, rows: NDArray[np.bool_], reason: str) -> "Table":
        """The table without some rows, which the plan will list."""
        if not rows.any():
            return self
        if rows.all():
            raise InputError(f"Every row was left out ({reason}), so there is nothing to map.")
        lines = self.left_out.get(reason, []) + self.lines[rows].tolist()
        return replace(self.take(~rows), left_out=self.left_out | {reason: lines})

    def of(self, fields: Iterable[Field]) -> list[Column]:
        """The columns that these fields of a plan are about."""
        by_position = {column.position: column for column in self.columns}
        return [by_position[own.position] for own in fields]

    def find(self, name: str) -> Column:
        """The one column of this name or position."""
        found = self.select([name])
        if len(found) > 1:
            places = name_list([column.position for column in found])
            raise InputError(f"{len(found)} columns are named {name!r}. Give one of {places}.")
        return found[0]

    def select(self, patterns: Iterable[str]) -> list[Column]:
        """The columns that names, positions or globs choose, in that order."""
        chosen = []
        for pattern in patterns:
            if not (found := named(self.columns, pattern) or matching(self.columns, pattern)):
                names = name_list([brief(column.title) for column in self.columns], 30)
                raise InputError(f"No column matches {pattern!r}. The columns are {names}.")
            chosen += found
        return list(dict.fromkeys(chosen))

    def check_rectangular(self) -> None:
        """Refuse a row that has lost or gained a cell, since the cells after it have moved."""
        if self.lengths is None or self.lengths.min() == self.lengths.max():
            return
        expected = max((column.position for column in self.columns if column.name), default=0)
        expected = max(expected, int(np.bincount(self.lengths).argmax()))
        wrong = self.lengths < expected
        for column in (column for column in self.columns if column.position > expected):
            wrong |= column.cells.is_valid().to_numpy()
        for row in np.flatnonzero(wrong)[:1]:
            raise Refusal(
                f"{self.place(row).capitalize()} has {self.lengths[row]} cells, {expected} "
                "expected. The file may be cut short, or a separator lost or left unquoted there.",
                *(Way(f"cells end at {s!r}", {"separator": s}, is_answer=False) for s in ",;\t"),
            )


@dataclass(frozen=True)
class Sheet:
    """Cells whose header is not known yet: the first filled rows, and the table from any on.

    Each of those rows starts at one of ``lines``, and stops before one of ``ends``.
    """

    head: list[list[str]]
    lines: list[int]
    ends: list[int]
    body: Callable[[int], Table]


def named(columns: Sequence[Column], name: str) -> list[Column]:
    """The columns that have this name, or failing that show it in their header in any case."""
    exact = [column for column in columns if column.name == clean(str(name))]
    return exact or [column for column in columns if key(clean(str(name))) in _spellings(column)]


def matching(columns: Sequence[Column], pattern: str) -> list[Column]:
    """The columns at some positions, such as ``3,7-9``, or those that fit a glob."""
    if all(
        spans := [re.fullmatch(r" ?(\d+)(?:-(\d+))?", part) for part in str(pattern).split(",")]
    ):
        ends = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
        return [c for first, last in ends for c in columns if first <= c.position <= last]
    glob = key(pattern).replace("[", "[[]")
    fits = [c for c in columns if any(fnmatchcase(text, glob) for text in _spellings(c))]
    return fits or [c for c in columns if fnmatchcase(key(c.name), key(pattern))]


def _spellings(column: Column) -> set[str]:
    return {key(text) for text in (column.name, column.item, column.wording) if text}


def text_table(rows: Sequence[Sequence[str]], lines: Sequence[int], **about: Any) -> Table:
    """Rows of any lengths as columns of text, with empty cells null."""
    lengths = np.fromiter(map(len, rows), int, len(rows))
    cells = pc.utf8_trim_whitespace(pa.array(list(chain.from_iterable(rows)), pa.string()))
    across = np.arange(lengths.max(initial=0))[:, None]
    places = (np.cumsum(lengths) - lengths + across).clip(max=len(cells) - 1).ravel()
    empty = (across >= lengths).ravel() | (pc.binary_length(cells).to_numpy() == 0)[places]
    by_column = pa.chunked_array([cells.take(pa.array(places, mask=empty))])
    columns = [
        Column(by_column.slice(i * len(rows), len(rows)), i + 1, **about)
        for i in range(len(across))
    ]
    return Table(columns, np.array(lines, np.int32), lengths)
