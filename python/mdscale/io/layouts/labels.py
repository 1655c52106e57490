"""Cells and headers as the names of objects, items and categories."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from mdscale.errors import InputError
from mdscale.io import scales
from mdscale.io.cells import is_blank, key
from mdscale.io.coding import read_numbers
from mdscale.io.column import Column, Levels
from mdscale.io.options import ReadOptions
from mdscale.io.table import Table


def filled_labels(table: Table, column: Column) -> Levels:
    levels = column.labels()
    if "" in levels.texts:
        name = repr(column.name) if column.name else table.columns.index(column) + 1
        raise InputError(
            f"Column {name} is empty at {table.place(levels.first_row(''))}. Fill it in, or "
            "remove the row."
        )
    return levels


def check_spellings(names: Sequence[str]) -> None:
    """Refuse one name typed in two ways, which would become two objects with half the data."""
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(key(name), name)) != name:
            raise InputError(
                f"{other!r} and {name!r} look like one name spelt in two ways. Spell them alike, "
                "or if they are different, more differently."
            )


def item_names(table: Table, columns: Sequence[Column]) -> list[str]:
    """The shortest names that tell the columns apart: a battery's row, else the full wording."""
    spellings = [(c.item or c.name, c.full_name, c.name) for c in columns]
    names = [""] * len(columns)
    for choice in range(3):
        taken = [name or own[choice] for name, own in zip(names, spellings, strict=True)]
        uses = Counter(taken)
        names = [name if uses[name] == 1 or choice == 2 else "" for name in taken]
    position = {column: str(i) for i, column in enumerate(table.columns, 1)}
    return [name or position[column] for name, column in zip(names, columns, strict=True)]


def described(table: Table, column: Column, options: ReadOptions) -> pd.Series:
    """A column that is not mapped: numbers as numbers, anything else as categories."""
    if column.is_numeric and not column.value_labels:
        return pd.Series(read_numbers(table, [column], options, codings={}).values[:, 0])
    return checked_categories(column, options)


def checked_categories(column: Column, options: ReadOptions) -> pd.Series:
    """Categories whose words are each spelt one way. Short codes, like a and A, may differ so."""
    found = categories(column, options)
    check_spellings([name for name in found.cat.categories if len(name) > 3])
    return found


def categories(column: Column, options: ReadOptions) -> pd.Series:
    declared = set(map(key, options.missing))
    levels = column.labels()
    spellings = zip(column.levels.texts, levels.texts, strict=True)
    absent = [
        label
        for code, label in spellings
        if (is_blank(label) and label != "NA") or {key(code), key(label)} & declared
    ]
    found = pd.Categorical.from_codes(levels.codes, levels.texts, validate=False)
    return pd.Series(found.remove_categories(absent))


def has_category_labels(column: Column, options: ReadOptions) -> bool:
    """Whether every code has a label, and the labels are no scale: regions, say."""
    if not column.value_labels:
        return False
    labels = categories(column, options).cat.categories
    answers = [label for label in labels if not scales.is_no_answer(label)]
    return set(answers) <= set(column.value_labels.values()) and not scales.recognise(answers)
