"""A brand grid with one row for each respondent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.cells import words
from mdscale.io.coding import holds_answers
from mdscale.io.column import Column
from mdscale.io.layouts.compounds import Parts, check_distinct, split_names, without_shared_words
from mdscale.io.layouts.labels import item_names
from mdscale.io.layouts.result import People, one_per_row
from mdscale.io.layouts.ticks import is_choice_text, listed_brands, read_cells
from mdscale.io.options import ReadOptions
from mdscale.io.roles import Roles, assign_roles
from mdscale.io.table import Table

NOT_A_CELL = re.compile(r"none( of .*)?|don t know|n|((un)?weighted )?base( .*)?|sample size")


@dataclass(frozen=True)
class Cube:
    """Respondents × two axes; ``brands_first`` is None unless the table says which is which."""

    values: NDArray[np.float64]
    labels: tuple[Sequence[str], Sequence[str]]
    people: People | None
    form: str
    notes: list[str]
    brands_first: bool | None = None


def crossed_headers(columns: Sequence[Column]) -> dict[Column, Parts]:
    """The columns named for a brand and an attribute, if most are."""
    parts = split_names(columns, one_set=False)
    parts = {c: p for c, p in parts.items() if not any(NOT_A_CELL.fullmatch(words(t)) for t in p)}
    return parts if len(parts) >= 4 and 2 * len(parts) > len(columns) else {}


def read_wide(table: Table, options: ReadOptions) -> Cube:
    roles = assign_roles(table, options)
    # A column that nobody ticked is empty, and is still part of the grid.
    kept = {*roles.items, *roles.left_out.pop("empty", [])}
    roles.items = [c for c in table.columns if c in kept]
    people = one_per_row(table, roles, options)
    cells = [c for c in roles.items if holds_answers(c, options) or is_choice_text(c)]
    parts = crossed_headers(cells) or crossed_headers(roles.items)
    if not parts:
        return _lists(table, options, roles, people)
    roles.leave_out([c for c in roles.items if c not in parts], "not a brand and attribute")
    (a, first), (b, second) = (
        pd.factorize(np.array([parts[c][side] for c in roles.items], object)) for side in (0, 1)
    )
    shape = len(first), len(second)
    check_distinct(parts)
    order = np.lexsort((b, a))
    values, notes = read_cells(table, [roles.items[i] for i in order], options)
    if len(order) < shape[0] * shape[1]:
        full = np.full((shape[0] * shape[1], table.n_rows), np.nan)
        full[(a * shape[1] + b)[order]] = values.T
        values = full.T
    cube = values.T.reshape(*shape, table.n_rows).transpose(2, 0, 1)
    labels = without_shared_words(first), without_shared_words(second)
    form = "with a column for each brand and attribute"
    return Cube(cube, labels, people, form, roles.notes() + notes, _skipped_first(cube))


def _lists(table: Table, options: ReadOptions, roles: Roles, people: People) -> Cube:
    texts = [c for c in roles.items if any(re.search("[;|,]", text) for text in c.sample)]
    listed = listed_brands(texts, options)
    if listed is None:
        raise InputError(
            "A brand grid needs the columns respondent, brand, attribute and value; or respondent, "
            "brand and one for each attribute; or one for each brand and attribute, named like "
            f"'Cola_Sweet'; or a row for each brand. This table has {name_list(table.names, 12)}."
        )
    brands = set(listed[1])
    texts = [c for c in roles.items if c in texts or (c.sample and brands & set(c.sample))]
    values, names = listed_brands(texts, options) or listed
    roles.leave_out([c for c in roles.items if c not in texts], "not a list of brands")
    form = "whose cells list the ticked brands; everyone counts as asked about every brand"
    return Cube(values, (names, item_names(table, texts)), people, form, roles.notes())


def _skipped_first(cube: NDArray[np.float64]) -> bool | None:
    """Respondents skip whole brands that they do not know, and seldom whole attributes."""
    blank = np.isnan(cube[:2000])
    blank = blank[~blank.all(axis=(1, 2))]
    first, second = (np.sum(np.any(blank.all(axis=axis), axis=1)) for axis in (2, 1))
    return False if second > 5 + 5 * first else None
