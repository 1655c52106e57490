"""The cells of a brand grid: ratings, or ticks however they were written."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mdscale.errors import InputError
from mdscale.io import scales
from mdscale.io.cells import key
from mdscale.io.coding import answer_words, read_numbers
from mdscale.io.column import Column
from mdscale.io.missing_codes import check_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.table import Table

_NO_BRAND = re.compile(r"none( of (these|them|the above))?( brands)?")


def read_cells(
    table: Table, columns: Sequence[Column], options: ReadOptions
) -> tuple[NDArray[np.float64], list[str]]:
    """Rows × columns of ratings, or of 1 for a tick and 0 for none; and notes."""
    ticked = _choice_texts(columns, options)
    numbers = read_numbers(table, columns, options, codings=ticked, compact=True)
    values, notes = numbers.values, numbers.notes
    check_codes(values, [column.name for column in columns], options, one_scale=True)
    for column, cells in zip(columns, values.T, strict=True):
        labels = {c: t for c, t in column.value_labels.items() if not scales.is_no_answer(t)}
        if (ticks := scales.tick_codes(labels.values())) and set(labels) != {0, 1}:
            were = [(cells == code, ticks[label]) for code, label in labels.items()]
            for rows, tick in were:
                cells[rows] = tick
    if (values[:1000] > 2).any():
        return values, notes
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if low == high == 1:
        for column, cells in zip(columns, values.T, strict=True):
            cells[column.levels.spread([not text for text in column.levels.texts])] = 0
        notes = [n for n in notes if not n.startswith("Answers were coded")]
        notes.append(
            "Only ticks are recorded, so an empty cell counts as asked and not ticked. If some "
            "were not asked about a brand, give those cells a code and declare it missing."
        )
    elif (low, high) == (1, 2) and not options.keep_codes and not (values % 1 > 0).any():
        raise InputError(
            "Every answer is 1 or 2, and either may be the tick. If 1 is, recode them with "
            "--answers 1=1,2=0 (answers={1: 1, 2: 0}); to keep them as ratings, give "
            f"{flag('keep_codes', True)}."
        )
    return values, notes


def is_choice_text(column: Column) -> bool:
    """Whether a ticked cell repeats its brand's or attribute's name, as Qualtrics writes it."""
    return not column.is_numeric and len(column.sample) == 1 and _echoes(column, *column.sample)


def listed_brands(
    columns: Sequence[Column], options: ReadOptions
) -> tuple[NDArray[np.float64], list[str]] | None:
    """Respondents × brands × attributes, if each attribute's cell lists the brands that it fits."""
    texts = [text for column in columns for text in column.sample]
    separator = next((s for s in (";", "|", ",") if any(s in text for text in texts)), None)
    if separator is None or len(columns) < 2:
        return None
    lists = [
        [[part.strip() for part in text.split(separator)] for text in column.levels.texts]
        for column in columns
    ]
    uses = Counter(b for column in lists for b in {brand for parts in column for brand in parts})
    absent = set(map(key, options.missing))
    brands = [
        brand
        for brand in uses
        if brand and key(brand) not in absent and not scales.is_no_answer(brand)
        if not _NO_BRAND.fullmatch(key(brand))
    ]
    if 2 * sum(uses[brand] > 1 for brand in brands) <= len(brands):
        return None
    brands.sort()
    ticks = []
    for column, listed in zip(columns, lists, strict=True):
        rows = np.array([[brand in parts for brand in brands] for parts in listed], np.float32)
        rows[[key(text) in absent for text in column.levels.texts]] = np.nan
        ticks.append(rows[column.levels.codes])
    return np.stack(ticks, axis=2), brands


def _choice_texts(
    columns: Sequence[Column], options: ReadOptions
) -> dict[Column, dict[str, float]] | None:
    filled = [column for column in columns if not column.is_empty]
    if not filled or not all(map(is_choice_text, filled)):
        return None
    return {c: {word: 1.0 for word in answer_words(c, options) if _echoes(c, word)} for c in filled}


def _echoes(column: Column, text: str) -> bool:
    return key(text) in key(f"{column.name} {column.full_name} {column.description}")
