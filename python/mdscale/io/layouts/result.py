"""What a reader returns, and what the readers of respondents share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mdscale.errors import InputError
from mdscale.io import scales
from mdscale.io.cells import is_blank, key
from mdscale.io.coding import read_numbers
from mdscale.io.column import Column, Levels
from mdscale.io.options import ReadOptions, flag
from mdscale.io.privacy import is_personal, may_name_people
from mdscale.io.roles import Roles
from mdscale.io.table import Table


@dataclass(frozen=True)
class Reading:
    """A file as it was read.

    Attributes
    ----------
    layout : str
    data : Dissimilarities, Ratings, Questionnaire, BrandGrid or data frame
    extra : data frame
        The columns asked for with ``extra=``: one row per respondent, or per row of features.
    case_weights : array or None
    """

    layout: str
    data: Any
    extra: pd.DataFrame = field(default_factory=pd.DataFrame)
    case_weights: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class People:
    """The respondents of a table, with their weights and extra columns."""

    labels: pd.Index
    of_row: NDArray[np.integer]
    weights: NDArray[np.float64] | None
    extra: pd.DataFrame

    def levels(self) -> Levels:
        return Levels(self.of_row, self.labels.astype(str).tolist())

    def reading(self, layout: str, data: Any) -> Reading:
        return Reading(layout, data, self.extra, self.weights)


def one_per_row(table: Table, roles: Roles, options: ReadOptions, surely: bool = True) -> People:
    """Respondents who have a row each. Ids label them if they are distinct and not personal.

    Rows of features are not ``surely`` people, and may keep labels that are words.
    """
    labels: pd.Index = pd.RangeIndex(1, table.n_rows + 1)
    column = roles.respondent
    if column is not None and can_show(column, table, roles, options, surely):
        ids = column.labels().texts
        if len(ids) == table.n_rows and "" not in ids:
            labels = pd.Index(ids)
        elif options.id_column:
            raise InputError(
                f"Column {column.name!r} has repeated or empty cells, so it cannot name the rows. "
                "Choose another --id-column, or none to number them."
            )
    return _people(table, roles, options, labels, np.arange(table.n_rows))


def one_per_column(table: Table, roles: Roles, options: ReadOptions) -> People:
    """Respondents who have a column each, labelled by its header."""
    if roles.weight or roles.extra:
        raise InputError(
            "With one column per respondent, no column can hold their weights or segments. Lay "
            "the table out with rows for the respondents."
        )
    names = [column.name or str(i) for i, column in enumerate(roles.items, 1)]
    if can_show(Column(pa.chunked_array([names])), table, roles, options):
        return unweighted(pd.Index(names), np.arange(len(names)))
    return unweighted(pd.RangeIndex(1, len(names) + 1), np.arange(len(names)))


def unweighted(labels: pd.Index, of_row: NDArray[np.integer]) -> People:
    return People(labels, of_row, None, pd.DataFrame(index=labels))


def grouped(table: Table, roles: Roles, options: ReadOptions, column: Column) -> People:
    """Respondents who have several rows each, told apart by ``column``."""
    levels = filled_labels(table, column)
    shown = can_show(column, table, roles, options)
    labels = pd.Index(levels.texts) if shown else pd.RangeIndex(1, len(levels.texts) + 1)
    return _people(table, roles, options, labels, levels.codes)


def can_show(
    column: Column, table: Table, roles: Roles, options: ReadOptions, of_respondents: bool = True
) -> bool:
    """Whether a column may label the output. What only may be names is shown on request."""
    if is_personal(column, table):
        return False
    if (
        options.id_column
        or options.show_names
        or not may_name_people(column, table, of_respondents)
    ):
        return True
    roles.hidden = (
        f"The labels{f' in {column.name!r}' * bool(column.name)} may be people's names, so numbers "
        f"stand in for them. {flag('show_names', True)} or --id-column shows them."
    )
    return False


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
    return pd.Series(as_categorical(levels).remove_categories(absent))


def has_category_labels(column: Column, options: ReadOptions) -> bool:
    """Whether every code has a label, and the labels are no scale: regions, say."""
    if not column.value_labels:
        return False
    labels = categories(column, options).cat.categories
    answers = [label for label in labels if not scales.is_no_answer(label)]
    return set(answers) <= set(column.value_labels.values()) and not scales.recognise(answers)


def as_categorical(levels: Levels) -> pd.Categorical:
    return pd.Categorical.from_codes(levels.codes, levels.texts, validate=False)


def _people(
    table: Table, roles: Roles, options: ReadOptions, labels: pd.Index, of_row: NDArray[np.integer]
) -> People:
    def per_person(values: pd.Series, name: str) -> pd.Series:
        if len(labels) < table.n_rows:
            groups = values.groupby(of_row)
            if (several := groups.nunique() > 1).any():
                raise InputError(
                    f"Respondent {str(labels[several.argmax()])!r} has more than one value of "
                    f"{name!r}. Give each respondent one, and an id of their own."
                )
            values = groups.first()
        return values.set_axis(labels)

    extra = {n: per_person(described(table, c, options), n) for n, c in roles.extra.items()}
    weights = None
    if roles.weight is not None:
        # A weight that happens to equal a code for no answer is still a weight.
        numbers = read_numbers(table, [roles.weight], replace(options, missing=()), codings={})
        weights = per_person(pd.Series(numbers.values[:, 0]), roles.weight.name).to_numpy()
    return People(labels, of_row, weights, pd.DataFrame(extra, index=labels))
