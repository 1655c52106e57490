"""What a reader returns: the data, and the respondents with their weights and segments."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mdscale.errors import InputError
from mdscale.io.coding import read_numbers
from mdscale.io.column import Column, Levels
from mdscale.io.layouts.labels import described, filled_labels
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
    if n_left := sum(map(len, roles.left_out.values())):
        roles.left_out, roles.hidden = {}, f"{roles.hidden} Columns left out: {n_left}."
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
