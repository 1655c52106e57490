"""One column of cells, held by Arrow so that big files never become Python objects."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdscale.io.cells import (
    BLANKS,
    brief,
    clean,
    is_blank,
    is_number,
    number_text,
    to_number,
    unescape_formula,
)
from mdscale.runtime.blocks import in_threads

_SAMPLE, _SPREAD = 400, 12
_TEXT = pa.string().id
_cast, _TO_FLOAT = pc.get_function("cast").call, pc.CastOptions(pa.float64())
_WORTH_THREADS = 2_000_000


@dataclass(frozen=True)
class Levels:
    """Cells as positions in a list of distinct texts, in order of appearance. Empty is ``""``."""

    codes: NDArray[np.integer]
    texts: list[str]

    def spread(self, per_text: Sequence[object]) -> NDArray:
        """One value per cell from one value per text."""
        return np.asarray(per_text)[self.codes]

    @property
    def n_changes(self) -> int:
        """How often a cell differs from the one above."""
        return int(np.count_nonzero(np.diff(self.codes)))

    def per_row(self) -> list[str]:
        return [self.texts[code] for code in self.codes]

    def first_row(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))


@dataclass(frozen=True, eq=False)
class Column:
    """Cells that are all text or all numbers; an empty cell is null.

    ``position`` counts the file's columns from 1. ``wording`` is the whole question or variable
    label, which may part into a ``question`` and its ``item``. ``value_labels`` are by cell, and
    ``is_ordered`` if the file declares their order. ``from_text`` marks a text file, in which an
    apostrophe disarms a formula.
    """

    cells: pa.ChunkedArray
    position: int = 0
    name: str = ""
    wording: str = ""
    question: str = ""
    item: str = ""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    is_ordered: bool = False
    decimal: str = "."
    from_text: bool = False

    @property
    def is_typed(self) -> bool:
        return bool(self.cells.type.id != _TEXT)

    @property
    def is_empty(self) -> bool:
        return bool(self.cells.null_count == len(self.cells))

    @property
    def fill(self) -> float:
        """The share of cells that are not empty."""
        return float(1 - self.cells.null_count / len(self.cells))

    @property
    def title(self) -> str:
        """What the column is called, and chosen by."""
        return self.name or str(self.position)

    def __str__(self) -> str:
        return f"column {brief(self.name)!r}" if self.name else f"column {self.position}"

    @property
    def is_whole(self) -> bool:
        """Whether no sampled cell is a fraction."""
        return not any(to_number(text, self.decimal) % 1 > 0 for text in self.sample)

    @cached_property
    def is_distinct(self) -> bool:
        """Whether every cell is filled and unlike the others."""
        is_likely = len(self.sample) == self.sample.total() and not self.cells.null_count
        return is_likely and len(self.levels.texts) == len(self.cells)

    def texts(self, start: int = 0, stop: int | None = None) -> list[str]:
        return list(map(self._text, self.cells[start:stop].to_pylist()))

    @cached_property
    def sample(self) -> Counter[str]:
        """The texts of the first filled cells: enough to tell what the column is for."""
        return self._counted(self._first_filled.value_counts())

    def _counted(self, found: pa.StructArray) -> Counter[str]:
        counts: Counter[str] = Counter()
        cells, times = found.flatten()
        for cell, count in zip(cells.to_pylist(), times.to_pylist(), strict=True):
            if not is_blank(text := self._text(cell)):
                counts[text] += count
        return counts

    def answers(self, most: int, needs_ends: bool) -> Counter[str]:
        """A sample from all over the column, with each of its words if it has at ``most`` so many.

        Of numbers, the least and greatest are sure to be in it only if it ``needs_ends``.
        """
        size = len(self.cells)
        if size <= _SAMPLE:
            return self.sample
        some = self.cells
        if is_long := size > _SPREAD * _SAMPLE:
            parts = (some[start : start + _SAMPLE] for start in range(0, size, size // _SPREAD))
            some = pa.chunked_array([chunk for part in parts for chunk in part.chunks])
        if len(found := some.value_counts()) > most:
            return self.sample
        counts = self._counted(found)
        share = min(1, _SAMPLE / (counts.total() or 1))
        # Numbers between those seen are on the scale, and the ends are quicker to find.
        has_all = not is_long or (
            self.is_typed and (not needs_ends or pc.min_max(self.cells).equals(pc.min_max(some)))
        )
        rare = () if has_all else self._counted(self.cells.unique().value_counts())
        return Counter({text: max(1, round(counts[text] * share)) for text in (*counts, *rare)})

    @cached_property
    def first(self) -> str:
        """The first filled cell, which spares most columns a look at the whole sample."""
        return self._text(self._first_filled[0].as_py()) if len(self._first_filled) else ""

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether at least half of the sampled cells pass a test."""
        return 2 * sum(n for text, n in self.sample.items() if test(text)) >= self.sample.total()

    @cached_property
    def is_numeric(self) -> bool:
        is_plain = self.is_typed or (is_number(self.first) and _floats(self._first_filled))
        return bool(is_plain) or self.mostly(is_number)

    @cached_property
    def _first_filled(self) -> pa.ChunkedArray:
        if not self.cells.null_count:
            return self.cells[:_SAMPLE]
        filled = self.cells[: 5 * _SAMPLE].drop_null()
        return (filled if len(filled) >= _SAMPLE // 10 else self.cells.drop_null())[:_SAMPLE]

    @cached_property
    def levels(self) -> Levels:
        if not len(self.cells):
            return Levels(np.empty(0, np.int32), [])
        codes, distinct = _encode(self.cells)
        if (plain := _plain_texts(distinct)) is not None:
            return Levels(codes, plain)
        position: dict[str, int] = {}
        texts = map(self._text, distinct.to_pylist())
        merged = np.array([position.setdefault(text, len(position)) for text in texts], np.int32)
        return Levels(codes if len(position) == len(merged) else merged[codes], list(position))

    def labels(self) -> Levels:
        """The cells as names: a code shows its value label."""
        if not self.value_labels:
            return self.levels
        texts = [self.value_labels.get(text, text) for text in self.levels.texts]
        return Levels(self.levels.codes, texts) if len(set(texts)) == len(texts) else self.levels

    def numbers(self) -> pa.ChunkedArray | None:
        """The cells as numbers, if Arrow can convert them all."""
        cells = self.cells
        if self.is_typed:
            return cells
        if self.decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        numbers = _floats(cells)
        if numbers is None:
            numbers = _floats(pc.if_else(pc.is_in(cells, pa.array([" ", *BLANKS])), None, cells))
        return numbers

    def _text(self, cell: str | float | None) -> str:
        if isinstance(cell, str):
            if cell.isascii() and cell.replace(".", "").isalnum():
                return cell
            return clean(unescape_formula(cell) if self.from_text else cell)
        if cell is None or cell != cell:
            return ""
        return str(cell) if isinstance(cell, int) else number_text(cell)


def _encode(cells: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    """Each cell's position among the distinct cells, and those."""
    if cells.null_count or len(cells) < _WORTH_THREADS:
        whole = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        return whole.indices.to_numpy(), whole.dictionary
    chunks = [chunk for chunk in cells.chunks if len(chunk)]
    # In a long table, a respondent's id fills many rows in a run, and only runs need looking up.
    in_runs = 8 * len(pc.run_end_encode(cells[:4000].combine_chunks()).values) < 4000
    runs = list(in_threads(pc.run_end_encode, chunks)) if in_runs else []
    parts = list(in_threads(pc.dictionary_encode, [run.values for run in runs] or chunks))
    merged = pc.dictionary_encode(pa.concat_arrays([part.dictionary for part in parts]))
    codes = np.empty(len(cells), np.int32)
    outs = np.split(codes, np.cumsum([len(chunk) for chunk in chunks])[:-1])
    ways = np.split(merged.indices.to_numpy(), np.cumsum([len(p.dictionary) for p in parts])[:-1])

    def renumber(i: int) -> None:
        found = ways[i].take(parts[i].indices.to_numpy())
        outs[i][:] = found.repeat(np.diff(runs[i].run_ends, prepend=0)) if runs else found

    list(in_threads(renumber, range(len(parts))))
    return codes, merged.dictionary


def _plain_texts(distinct: pa.Array) -> list[str] | None:
    """Distinct cells as texts, if none needs cleaning. Many ids take long to clean one by one."""
    if pa.types.is_floating(distinct.type):
        return None
    texts = distinct.cast(pa.string())
    is_plain = pc.all(pc.match_substring_regex(texts, r"^\w[!-~]*( [!-~]+)*$")).as_py()
    return texts.fill_null("").to_pylist() if is_plain else None


def _floats(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Text cells as numbers, if Arrow can convert them all."""
    try:
        # Arrow builds a message for every cell that fails, so a few cells are tried first.
        if len(cells) > _SAMPLE:
            _cast([cells[:_SAMPLE]], _TO_FLOAT)
        return _cast([cells], _TO_FLOAT)
    except pa.ArrowInvalid:
        return None
