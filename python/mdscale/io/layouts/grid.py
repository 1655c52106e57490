"""A brand grid: long, a row for each respondent and brand, wide, or the summary table alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.brand_grid import BrandGrid
from mdscale.errors import InputError, name_list
from mdscale.io.cells import key, words
from mdscale.io.coding import holds_answers, read_numbers
from mdscale.io.column import Column, Levels
from mdscale.io.layouts.grid_wide import NOT_A_CELL, Cube, crossed_headers, read_wide
from mdscale.io.layouts.labels import check_spellings, filled_labels, item_names
from mdscale.io.layouts.outsiders import background
from mdscale.io.layouts.pairs import value_column
from mdscale.io.layouts.questionnaire import leave_out_text
from mdscale.io.layouts.result import People, Reading, grouped
from mdscale.io.layouts.scatter import are_keys, scatter
from mdscale.io.layouts.ticks import is_choice_text, listed_brands, read_cells
from mdscale.io.missing_codes import TOP_OF_SCALES, check_sizes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.privacy import MANY_RESPONDENTS, lists_people, may_name_people
from mdscale.io.roles import Roles, assign_roles, why_not_data
from mdscale.io.table import Table, named
from mdscale.io.trimming import TOTALS

_SUFFIX = "( (name|label|id|code|no))?"
_BRAND = re.compile(rf"(brand|product|company|retailer|make|marke|marque|marca)s?{_SUFFIX}")
_ATTRIBUTE = re.compile(rf"(attribute|statement|image|trait|criterion|item|variable)s?{_SUFFIX}")
_SURELY_CROSSED = 12
_FEWEST_RESPONDENTS = 10


def read_grid(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    cube = _read_cube(table, options)
    values, (brands, attributes) = cube.values, cube.labels
    if not _has_brands_first(cube, options):
        values, brands, attributes = values.transpose(0, 2, 1), attributes, brands
    notes = [*table.notes, f"Read a brand grid {cube.form}.", *cube.notes]
    if not (cube.brands_first or options.brand):
        notes.append(
            f"The brands were taken to be {name_list(brands, 3)}. If those are the attributes, "
            f"name any one brand with {flag('brand')}."
        )
    if cube.people is None:
        summary = pd.DataFrame(values[0], index=list(brands), columns=list(attributes))
        return Reading("grid", BrandGrid.from_table(summary, notes=notes))
    grid = BrandGrid(values, brands, attributes, cube.people.weights, copy=False, notes=notes)
    return cube.people.reading("grid", grid)


def key_columns(table: Table, options: ReadOptions) -> tuple[Column | None, Column | None]:
    """The columns whose names say that they hold the brands and the attributes."""
    labelled = [c for c in table.columns if _could_label(c, options)]
    labelled.sort(key=lambda column: column.is_numeric)
    brand, attribute = (
        next((c for c in labelled if pattern.fullmatch(words(c.name))), None)
        for pattern in (_BRAND, _ATTRIBUTE)
    )
    return brand, attribute


def _could_label(column: Column, options: ReadOptions) -> bool:
    if column.name in (options.case_weight, *options.extra):
        return False
    is_plain = re.fullmatch(
        f"(brand|marke|marque|marca|product|attribute){_SUFFIX}", words(column.name)
    )
    return bool(is_plain or column.value_labels or not column.is_numeric)


def _read_cube(table: Table, options: ReadOptions) -> Cube:
    if chosen := _chosen_roles(table, options):
        roles = assign_roles(table, replace(options, columns=[chosen[3].name]), chosen[:3])
        return _from_rows(table, options, replace(roles, respondent=chosen[0]), chosen[1:3], True)
    brand, attribute = key_columns(table, options)
    keys = [column for column in (brand, attribute) if column]
    roles = assign_roles(table, options, keys, long=True)
    if roles.respondent is None and starts_with_respondents(table, options):
        roles.respondent = table.columns[0]
        roles.items = [column for column in roles.items if column is not roles.respondent]
    who = roles.respondent
    repeats = who is not None and len(who.levels.texts) < table.n_rows
    if brand and len(brand.levels.texts) == table.n_rows:
        roles.respondent = None
    elif not (
        repeats or _has_named_rows(table, roles) or (brand and not crossed_headers(roles.items))
    ):
        return read_wide(table, options)
    found = _find_keys(table, options, roles, keys)
    if not found:
        return read_wide(table, options)
    first = found[0] is brand or (len(found) > 1 and found[1] is attribute)
    return _from_rows(table, options, roles, found, first if keys else None)


def starts_with_respondents(table: Table, options: ReadOptions) -> bool:
    """Whether the first column, whatever its name, has many values that each go through the brands.

    Before a single column of values, two columns are a summary's brand and attribute.
    """
    first, *rest = table.columns
    is_taken = first in key_columns(table, options) or first.name == options.case_weight
    if len(rest) < 2 or is_taken or holds_answers(rest[0], options):
        return False
    is_listed = any(re.search("[;|,]", text) for text in rest[0].sample)
    if is_listed or not _FEWEST_RESPONDENTS <= len(first.levels.texts) <= table.n_rows / 2:
        return False
    if holds_answers(rest[1], options):
        return len(rest) > 2 and not value_column(rest) and are_keys([first, rest[0]])
    return are_keys([first, *rest[:2]])


def _has_named_rows(table: Table, roles: Roles) -> bool:
    """Whether the rows are not respondents: they have no ids, and start with a name."""
    if roles.respondent is not None:
        return False
    crossed, start = crossed_headers(roles.items), table.columns[0]
    if not crossed:
        return True
    # A few attributes may look crossed by chance: low sugar, low fat, high sugar, high fat.
    is_named = not start.is_numeric and not start.mostly(re.compile(r"\d").search)
    is_few = len(crossed) < _SURELY_CROSSED and not may_name_people(start, table)
    return is_named and is_few and len(start.levels.texts) == table.n_rows


def _chosen_roles(table: Table, options: ReadOptions) -> list[Column]:
    """Respondent, brand, attribute and value, if that is what ``columns`` names."""
    chosen = [c for name in options.columns for c in named(table.columns, name)]
    if not len(chosen) == len(options.columns) == 4 or crossed_headers(chosen):
        return []
    return chosen if are_keys(chosen[:3]) or not chosen[2].is_numeric else []


def _find_keys(
    table: Table, options: ReadOptions, roles: Roles, known: list[Column]
) -> list[Column]:
    """Add the columns of text that, whatever their names, vary within a respondent."""
    beside = [roles.respondent, roles.weight, *roles.extra.values(), *known]
    texts = [c for c in table.without(beside) if not holds_answers(c, options)]
    texts = [column for column in texts if not why_not_data(column, table)]
    if roles.respondent is not None:
        texts = [column for column in texts if _varies_within(roles.respondent, column)]
    else:
        texts = [c for c in texts if not any(";" in text for text in c.sample)]
        texts = [] if listed_brands(texts, options) else texts
    texts = [column for column in texts if not is_choice_text(column)]
    n_values = sum(holds_answers(column, options) for column in roles.items)
    is_long = n_values <= 1 or (len(known) + len(texts) > 1 and value_column(roles.items))
    keys = [*known, *texts][: 2 if is_long or len(known) == 2 else 1]
    if roles.respondent is None and len(keys) == 1 and len(keys[0].levels.texts) < table.n_rows:
        return keys if known else []
    roles.items = [column for column in roles.items if column not in keys]
    return keys


def _varies_within(respondent: Column, column: Column) -> bool:
    who, codes = respondent.levels.codes, column.levels.codes
    one_of_each = np.empty(len(respondent.levels.texts), codes.dtype)
    one_of_each[who] = codes
    return bool((one_of_each[who] != codes).any())


def _from_rows(
    table: Table, options: ReadOptions, roles: Roles, keys: Sequence[Column], first: bool | None
) -> Cube:
    people = grouped(table, roles, options, roles.respondent) if roles.respondent else None
    levels = [filled_labels(table, column) for column in keys]
    if people is None and (roles.weight or roles.extra or _repeats(levels)):
        raise InputError(
            "These rows seem to be respondents' answers, and no column says whose. Name the "
            f"column of respondents with {flag('id_column')}."
        )
    if not options.columns:
        roles.leave_out(background(roles), "background")
        spare = [
            c for c in roles.items if words(c.name) in TOTALS or NOT_A_CELL.fullmatch(words(c.name))
        ]
        roles.leave_out(spare, "totals or bases")
        if people:
            own = [column for column in roles.items if _is_per_person(column, people)]
            roles.leave_out(own, "background")
        leave_out_text(roles, options)
    labels = [level.texts for level in levels]
    for names in labels:
        check_spellings(names)
    if len(keys) == 2 and len(roles.items) > 1:
        value = value_column(roles.items)
        if value is None:
            raise InputError(
                f"Which of {name_list([c.name for c in roles.items])} holds the answers is "
                f"unclear. Name it with {flag('columns')}."
            )
        roles.leave_out([c for c in roles.items if c is not value], "not the answer")
    if len(keys) == 1:
        labels.append(item_names(table, roles.items))
    if roles.items:
        values, notes = _row_cells(table, options, roles.items, people)
    elif people and len(keys) == 2:
        values, notes = np.ones((table.n_rows, 1)), []
    else:
        raise InputError(f"No column of answers is left. {' '.join(roles.notes())}".strip())
    values = values[:, 0] if len(keys) == 2 else values
    cube = scatter(table, [people.levels(), *levels] if people else levels, values)
    if len(keys) == 2 and people and (values[:1000] == 1).all() and (values == 1).all():
        cube = np.nan_to_num(cube)
        notes = ["Only ticks are listed, so everyone counts as asked about every brand."]
    if people is None and not options.show_names and _are_people(table, keys[0], values):
        raise InputError(
            "These rows seem to be people and their answers, not brands. To map the columns, give "
            f"{flag('layout', 'questionnaire')}; to map the rows, {flag('show_names', True)}."
        )
    if people is None and len(keys) == 1 and (spare_rows := _spare_rows(labels[0], cube)).any():
        notes.append(f"Rows left out: {name_list(list(compress(labels[0], spare_rows)))}.")
        labels[0], cube = list(compress(labels[0], ~spare_rows)), cube[~spare_rows]
    form = "as a summary table"
    if people:
        form = f"with a row for each {'answer' if len(keys) == 2 else 'respondent and brand'}"
    notes = roles.notes() + notes
    return Cube(cube if people else cube[None], (labels[0], labels[1]), people, form, notes, first)


def _are_people(table: Table, labels: Column, values: NDArray[np.float64]) -> bool:
    """Candidates in a summary table have names too, but means or percentages beside them."""
    are_answers = not ((values % 1 > 0) | (values > TOP_OF_SCALES)).any()
    is_long = len(labels.levels.texts) >= MANY_RESPONDENTS
    return are_answers and (lists_people(labels) or (is_long and may_name_people(labels, table)))


def _spare_rows(labels: list[str], cells: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A summary table's "None of these", and its bases. A product may be called Base."""
    are_sizes = ((cells >= np.fmax.reduce(cells)) & (cells % 1 == 0)).all(axis=1)
    return np.array(
        [
            bool(NOT_A_CELL.fullmatch(name)) and (is_size or name not in ("base", "n"))
            for name, is_size in zip(map(words, labels), are_sizes, strict=True)
        ]
    )


def _is_per_person(column: Column, people: People) -> bool:
    """Whether a column differs between respondents, and never between one's rows: age, say."""
    who = people.of_row[:1000]
    codes = replace(column, cells=column.cells[:1000]).levels.codes
    same_person = who[1:] == who[:-1]
    differs = codes[1:] != codes[:-1]
    return bool(same_person.sum() >= 10 and differs.any() and not differs[same_person].any())


def _repeats(levels: list[Levels]) -> bool:
    return len(levels) == 1 and len(levels[0].texts) < len(levels[0].codes)


def _row_cells(
    table: Table, options: ReadOptions, columns: Sequence[Column], people: People | None
) -> tuple[NDArray[np.float64], list[str]]:
    if people:
        return read_cells(table, columns, options)
    numbers = read_numbers(table, columns, options, codings={})
    check_sizes(numbers.values, [column.name for column in columns])
    return numbers.values, numbers.notes


def _has_brands_first(cube: Cube, options: ReadOptions) -> bool:
    if options.brand:
        for side, labels in enumerate(cube.labels):
            if key(options.brand) in map(key, labels):
                return side == 0
        raise InputError(
            f"{options.brand!r} is neither among {name_list(cube.labels[0])} nor among "
            f"{name_list(cube.labels[1])}. Give {flag('brand')} the name of one brand."
        )
    return cube.brands_first is not False
