"""Which layout a table has. Where several fit, the user is asked."""

from collections.abc import Sequence

import numpy as np

from mdscale.errors import InputError, name_list
from mdscale.io.cells import is_number, to_number
from mdscale.io.coding import holds_answers
from mdscale.io.column import Column
from mdscale.io.layouts.cardsort import placement_columns
from mdscale.io.layouts.grid import key_columns, starts_with_respondents
from mdscale.io.layouts.grid_wide import crossed_headers
from mdscale.io.layouts.matrix import is_spss_matrix, matching_labels, matrix_numbers, split_labels
from mdscale.io.layouts.pairs import pair_columns, value_column
from mdscale.io.layouts.proximities import named_kind
from mdscale.io.layouts.ratings import is_unnamed_long, pair_headers
from mdscale.io.layouts.scatter import are_keys
from mdscale.io.layouts.squares import is_triangle
from mdscale.io.layouts.stacked import source_column
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import respondent_column, why_not_data
from mdscale.io.table import Table

_MEANINGS = {
    "matrix": "one matrix of objects × objects",
    "pairs": "a row for each pair of objects",
    "ratings": "several respondents' ratings of pairs",
    "cardsort": "cells are the piles that cards were put in",
    "questionnaire": "map the columns, by their correlations",
    "grid": "brands rated on attributes",
    "features": "map the rows, by their values",
}


def detect_layout(table: Table, options: ReadOptions, among: Sequence[str]) -> str:
    """The layout that the table shows, or the only one ``among`` those that it could have."""
    allowed = [layout for layout in options.allowed_layouts() if layout in among] or list(among)
    evident = _evident_layout(table, options)
    if evident and evident in (*allowed, "matrix", "pairs"):
        return evident
    if "features" in allowed and (options.metric or options.scale):
        return "features"
    if len(allowed) == 1:
        return allowed[0]
    fitting = [layout for layout in _possible_layouts(table) if layout in allowed]
    if len(fitting) == 1 and not options.values:
        return fitting[0]
    if "questionnaire" in fitting and _has_answer_scales(table, options):
        return "questionnaire"
    table.check_rectangular()
    choices = "; ".join(f"{name} ({_MEANINGS[name]})" for name in fitting or allowed)
    raise InputError(
        f"This table of {table.n_rows:,} rows and {len(table.columns):,} columns is not plainly a "
        f"matrix or a pair list. Say what it is with {flag('layout')}: {choices}."
    )


def _evident_layout(table: Table, options: ReadOptions) -> str | None:
    if len(table.columns) < 2:
        found = name_list([table.names[0] or table.columns[0].texts(0, 1)[0]])[:60]
        raise InputError(
            f"The table has only one column, which starts with {found}. If its cells are "
            f"separated, say how with {flag('separator')}."
        )
    if is_spss_matrix(table):
        return "matrix"
    if len(table.titles) > 1:
        return "ratings"
    if labels := matching_labels(table, table.columns):
        is_stacked = table.n_rows >= 2 * len(labels.levels.texts)
        return "ratings" if is_stacked else "matrix"
    if not options.columns and not options.values and placement_columns(table, options):
        return "cardsort"
    if layout := _list_layout(table, options):
        return layout
    if table.has_header and pair_headers([c for c in table.columns if not why_not_data(c, table)]):
        return "ratings"
    if _is_one_matrix(table, options):
        return "matrix"
    brand, attribute = key_columns(table, options)
    who = respondent_column(table.without([brand, attribute]), long=True)
    repeats = who is not None and len(who.levels.texts) < table.n_rows
    if brand and (repeats or starts_with_respondents(table, options)):
        return "grid"
    if _is_stacked(table):
        return "ratings"
    return "pairs" if len(options.columns) == 3 and options.values else None


def _list_layout(table: Table, options: ReadOptions) -> str | None:
    sides = pair_columns(table, options)
    if sides is None:
        if len(table.columns) != 3 or (table.n_rows <= 3 and table.columns[1].is_numeric):
            return None
        is_named = any(named_kind(name) for name in table.names) or table.values or options.values
        is_whole = all(
            to_number(t) % 1 == 0 for c in table.columns[:2] for t in c.sample if is_number(t)
        )
        unnamed = not table.has_header or value_column(table.columns)
        return "pairs" if is_named and is_whole and unnamed else None
    rest = table.without(sides)
    values = [c for c in rest if holds_answers(c, options) and not why_not_data(c, table)]
    who = respondent_column(rest, long=True)
    if len(options.columns) == 3 or len(rest) == 1:
        return "pairs"
    if (
        options.id_column
        or len(options.columns) == 4
        or (who and len(who.levels.texts) < table.n_rows)
    ):
        return "ratings"
    if len(rest) == 2 and _repeat_by_source(sides, rest):
        return "ratings"
    if len(values) == 1 or value_column(values):
        return "pairs"
    return "ratings" if len(values) > 2 and len(rest) - len(values) <= 1 else None


def _repeat_by_source(sides: Sequence[Column], rest: Sequence[Column]) -> bool:
    """Whether pairs recur, once for each value of a column of names or of the first column."""
    sources = (c for c in rest if not c.is_numeric or (c is rest[0] and not named_kind(c.name)))
    few = (c for c in sources if 2 * len(c.levels.texts) <= len(c.cells))
    return not are_keys(sides) and any(are_keys([column, *sides]) for column in few)


def _is_one_matrix(table: Table, options: ReadOptions) -> bool:
    """Whether the numbers are square or a triangle, and have a diagonal or symmetry to match."""
    if table.values:
        return True
    if abs(table.n_rows - len(table.columns)) > 3 or respondent_column(table.columns[:1], False):
        return False
    _, columns, _ = split_labels(table, table.columns)
    if abs(table.n_rows - len(columns)) > 1 or not columns:
        return False
    cells = matrix_numbers(table, columns, ReadOptions(missing=options.missing)).values
    if len(cells) > 1 and is_triangle(cells):
        return True
    if options.values or table.n_rows != len(columns):
        return bool(options.values) or (cells.diagonal() == 0).all()
    diagonal = np.nan_to_num(cells.diagonal())
    return bool((diagonal == diagonal[0]).all() or np.allclose(cells, cells.T, equal_nan=True))


def _is_stacked(table: Table) -> bool:
    """Whether each source has a block of rows, the first of which has a matrix's diagonal."""
    source = source_column(table)
    if source is None:
        return False
    size = int((source.levels.codes == 0).sum())
    numeric = [column for column in table.without([source]) if column.is_numeric]
    if size < 3 or not 0 <= len(numeric) - size <= 2:
        return False
    first = [[to_number(cell) for cell in column.texts(0, size)] for column in numeric]
    diagonal = np.nan_to_num(np.diagonal(first))
    return bool((diagonal == diagonal[0]).all() or is_triangle(np.transpose(first)))


def _possible_layouts(table: Table) -> list[str]:
    items = [column for column in table.columns if not why_not_data(column, table)]
    numeric = [column for column in items if column.is_numeric]
    is_whole = not any(to_number(t, c.decimal) % 1 > 0 for c in numeric[:20] for t in c.sample)
    is_summary = not table.columns[0].is_numeric and table.columns[0] in items and numeric
    fits = {
        "matrix": abs(table.n_rows - len(numeric)) <= 1,
        "pairs": len(table.columns) == 3,
        "ratings": (len(numeric) > 2 and table.n_rows % len(numeric) == 0)
        or (is_whole and is_unnamed_long(table)),
        "cardsort": is_whole and len(items) > 2,
        "questionnaire": len(items) > 1 and table.n_rows > 2,
        "grid": is_summary or crossed_headers(items),
        "features": True,
    }
    return [layout for layout, fit in fits.items() if fit]


def _has_answer_scales(table: Table, options: ReadOptions) -> bool:
    """Whether this is a survey's own file, and its columns are not brands × attributes."""
    items = [column for column in table.columns if not why_not_data(column, table)]
    answers = [column for column in items if holds_answers(column, options)]
    worded = [column for column in answers if column.value_labels or not column.is_numeric]
    is_survey = table.is_survey or 2 * len(worded) > len(items)
    return is_survey and not crossed_headers(items)
