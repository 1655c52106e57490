"""Features: the rows are the objects, and the columns describe them."""

import re

import pandas as pd

from mdscale.errors import InputError
from mdscale.io.cells import words
from mdscale.io.coding import holds_answers, read_numbers
from mdscale.io.column import Column
from mdscale.io.layouts.labels import checked_categories, has_category_labels, item_names
from mdscale.io.layouts.result import Reading, one_per_row
from mdscale.io.missing_codes import check_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.privacy import lists_people
from mdscale.io.roles import IDS, Roles, assign_roles, why_not_data
from mdscale.io.table import Table

_LABEL = re.compile(r"(.* )?(name|label|title)|brand|product|object|item|")
_MOST_CATEGORIES = 50


def read_features(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    roles = assign_roles(table, options)
    if not options.id_column:
        _choose_labels(table, roles, options)
    nominal = _nominal_columns(roles, options)
    measured = [column for column in roles.items if column not in nominal]
    if not roles.items:
        raise InputError(
            f"No column is left to describe the rows. {' '.join(roles.notes())} "
            f"Name the features with {flag('columns')}."
        )
    names = dict(zip(roles.items, item_names(table, roles.items), strict=True))
    if len(set(names.values())) < len(names):
        table.find(pd.Series(names.values()).mode()[0])
    numbers = read_numbers(table, measured, options)
    check_codes(numbers.values, [names[column] for column in measured], options, one_scale=False)
    frame = pd.DataFrame(numbers.values, columns=[names[c] for c in measured], copy=False)
    for position, column in enumerate(roles.items):
        if column in nominal:
            frame.insert(position, names[column], checked_categories(column, options))
    people = one_per_row(table, roles, options, surely=bool(options.values))
    frame.index = people.labels
    size = f"Read {len(frame):,} rows with {frame.shape[1]:,} features."
    frame.attrs["notes"] = [*table.notes, size, *roles.notes(), *numbers.notes]
    frame.attrs["reading"] = {
        "columns": [column.name for column in roles.items] if all(table.names[1:]) else [],
        "missing": list(options.missing),
        "keep_codes": options.keep_codes,
        "answers": {column.name: coding for column, coding in numbers.codings.items()},
        "metric": options.metric,
    }
    return people.reading("features", frame)


def _choose_labels(table: Table, roles: Roles, options: ReadOptions) -> None:
    """Rows are named by a column of distinct text, if there is one; otherwise by their ids."""
    chosen = set(roles.items) if options.columns else set()
    for column in table.without([*chosen, roles.weight]):
        is_first = column is table.columns[0]
        is_named = _LABEL.fullmatch(words(column.name)) and (table.has_header or is_first)
        if not (is_first or is_named) or why_not_data(column, table):
            continue
        is_text = not holds_answers(column, options) or (table.has_header and bool(is_named))
        if is_text and len(column.levels.texts) == table.n_rows:
            if roles.respondent not in (None, column):
                roles.left_out[IDS].append(roles.respondent)
            roles.items = [item for item in roles.items if item is not column]
            roles.respondent = column
            return
    if roles.respondent is None and roles.left_out[IDS]:
        roles.respondent = roles.left_out[IDS].pop(0)


def _nominal_columns(roles: Roles, options: ReadOptions) -> set[Column]:
    """The columns of categories to keep. Only Gower's distance can use them."""
    texts = [column for column in roles.items if not holds_answers(column, options)]
    if not options.columns:
        roles.leave_out(filter(lists_people, texts), "personal data")
    if options.metric == "gower":
        texts += [column for column in roles.items if has_category_labels(column, options)]
    if options.metric not in (None, "gower"):
        if options.columns:
            return set()
        roles.leave_out(texts, f"categories, which only {flag('metric', 'gower')} can use")
    elif not options.columns:
        roles.leave_out(filter(_is_free_text, texts), "free text")
    return set(texts) & set(roles.items)


def _is_free_text(column: Column) -> bool:
    distinct, filled = len(column.sample), column.sample.total()
    return distinct > _MOST_CATEGORIES or distinct == filled > 5 or distinct > max(12, 0.6 * filled)
