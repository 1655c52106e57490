"""A questionnaire: a row for each respondent and a column for each item."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from mdscale.data.questionnaire import Questionnaire
from mdscale.errors import InputError, name_list
from mdscale.io.cells import words
from mdscale.io.coding import holds_answers, read_numbers, unknown_scale
from mdscale.io.column import Column
from mdscale.io.layouts import outsiders
from mdscale.io.layouts.labels import item_names
from mdscale.io.layouts.result import Reading, one_per_row
from mdscale.io.missing_codes import check_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import Roles, assign_roles
from mdscale.io.table import Table, matching, named
from mdscale.summary import Finding

_MOST_ANSWERS = 12


def read_questionnaire(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    roles = assign_roles(table, options)
    if not options.columns:
        roles.leave_out(outsiders.background(roles), "background")
        leave_out_text(roles, options)
        outsiders.leave_out_categories(roles, options)
    _require_items(roles)
    numbers = read_numbers(table, roles.items, options, compact=True)
    values, candidates = numbers.values, roles.items
    check_codes(values, item_names(table, candidates), options, one_scale=True)
    notes = numbers.notes + outsiders.align_batteries(values, candidates)
    findings: list[Finding] = []
    if not options.columns:
        outsiders.leave_out_other_scales(values, roles, options)
        _check_neighbours(table, roles)
        _require_items(roles)
        if len(items := set(roles.items)) < len(candidates):
            values = values[:, [column in items for column in candidates]]
        remarks, findings = outsiders.doubts(values, roles.items)
        notes += remarks
    names = item_names(table, roles.items)
    people = one_per_row(table, roles, options)
    wording = (c.description or c.full_name for c in roles.items)
    survey = Questionnaire(
        pd.DataFrame(values, index=people.labels, columns=names, copy=False),
        people.weights,
        options.correlation or "pearson",
        _reversed(dict(zip(roles.items, names, strict=True)), options.reverse),
        options.center_respondents,
        labels={name: text for name, text in zip(names, wording, strict=True) if text != name},
        notes=[*table.notes, "Read a questionnaire.", *roles.notes(), *notes],
        findings=findings,
    )
    return people.reading("questionnaire", survey)


def leave_out_text(roles: Roles, options: ReadOptions) -> None:
    """Leave out columns of text, unless they share their answers, as the items of a scale do."""
    texts = [column for column in roles.items if not holds_answers(column, options)]
    closed = [column for column in texts if 1 < len(column.sample) <= _MOST_ANSWERS]
    uses = Counter(answer for column in closed for answer in column.sample)
    enough = 2 if len(roles.items) - len(texts) < 2 else 3
    if battery := [c for c in closed if sum(uses[a] >= enough for a in c.sample) > 1]:
        raise unknown_scale(battery, list(dict.fromkeys(a for c in battery for a in c.sample)))
    roles.leave_out(texts, "text")


def _check_neighbours(table: Table, roles: Roles) -> None:
    """Beside age or sex, an "Education" on the items' scale is as likely background as an item."""
    background = {*roles.left_out["background"], *roles.left_out[outsiders.OFF_SCALE]}
    for pair in pairwise(table.columns):
        for column, other in (pair, pair[::-1]):
            is_named = other in background and outsiders.MAYBE_BACKGROUND.fullmatch(
                words(column.name)
            )
            if is_named and column in roles.items and roles.left_out["background"]:
                raise InputError(
                    f"Column {column.name!r} may be an item, or background like {other.name!r}. "
                    f"Name the items with {flag('columns')}."
                )


def _require_items(roles: Roles) -> None:
    if len(roles.items) < 2 and (boxes := roles.left_out[outsiders.BOXES]):
        raise InputError(
            f"Each of {name_list([c.name for c in boxes], 3)} holds one answer or is empty. If "
            f"each is one choice of a scale, list the choices with {flag('answers')}. Read ticks "
            f"of brands with {flag('layout', 'grid')}."
        )
    if len(roles.items) < 2:
        raise InputError(
            f"A questionnaire needs two or more columns of answers, and {len(roles.items)} "
            f"remain. {' '.join(roles.notes())} Name the items with {flag('columns')}."
        )


def _reversed(names: dict[Column, str], patterns: Sequence[str]) -> list[str]:
    """The items to reverse, by any of their names. An unknown one is left to be refused."""
    chosen = []
    for pattern in patterns:
        found = named(list(names), pattern) or matching(list(names), pattern)
        chosen += [names[column] for column in found] or [pattern]
    return list(dict.fromkeys(chosen))
