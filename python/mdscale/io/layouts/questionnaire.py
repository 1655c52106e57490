"""A questionnaire: a row for each respondent and a column for each item."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.questionnaire import Questionnaire
from mdscale.errors import InputError, name_list
from mdscale.io import scales
from mdscale.io.cells import words
from mdscale.io.coding import holds_answers, read_numbers, unknown_scale
from mdscale.io.column import Column
from mdscale.io.layouts.labels import has_category_labels, item_names
from mdscale.io.layouts.outsiders import leave_out_outsiders
from mdscale.io.layouts.result import Reading, one_per_row
from mdscale.io.missing_codes import TOP_OF_SCALES, check_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.privacy import AGE, SEX
from mdscale.io.roles import Roles, assign_roles
from mdscale.io.table import Table, matching, named
from mdscale.io.trimming import TOTALS
from mdscale.summary import Finding

_BACKGROUND = re.compile(
    rf"({AGE}|{SEX}|wave|welle|segment|region|cluster|cohort)( (group|band|code|cat))?"
    r"|(education|educ|income|household|hh|marital|employment) (level|band|group|size|status)"
    r"|consent|altersgruppe|bundesland"
)
# These are background only if they are not on the items' scale: one may be asked to rate them.
_MAYBE_BACKGROUND = re.compile(
    r"(education|educ|income|group|country|city|state|year|month|race|ethnicity|occupation"
    r"|employment|marital|household|hh|language|condition|version|weight|wt|gewicht|poids|peso"
    rf"|bildung|einkommen|revenu|ingresos)( \w+)?|{'|'.join(sorted(TOTALS))}"
)
_MOST_ANSWERS = 12
_BOXES = "boxes that are ticked or empty"
_OFF_SCALE = "not on the items' scale"


def read_questionnaire(table: Table, options: ReadOptions) -> Reading:
    table.check_rectangular()
    roles = assign_roles(table, options)
    if not options.columns:
        roles.leave_out(background(roles), "background")
        leave_out_text(roles, options)
        _leave_out_categories(roles, options)
    _require_items(roles)
    numbers = read_numbers(table, roles.items, options, compact=True)
    values, candidates = numbers.values, roles.items
    check_codes(values, item_names(table, candidates), options, one_scale=True)
    remarks: list[str] = []
    findings: list[Finding] = []
    if not options.columns:
        _leave_out_other_scales(values, roles, options)
        _check_neighbours(table, roles)
        values, candidates = _of_items(values, candidates, roles), roles.items
        remarks, findings = leave_out_outsiders(values, roles, numbers.codings)
        values = _of_items(values, candidates, roles)
        _require_items(roles)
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
        notes=[*table.notes, "Read a questionnaire.", *roles.notes(), *numbers.notes, *remarks],
        findings=findings,
    )
    return people.reading("questionnaire", survey)


def background(roles: Roles) -> list[Column]:
    return [column for column in roles.items if _BACKGROUND.fullmatch(words(column.name))]


def leave_out_text(roles: Roles, options: ReadOptions) -> None:
    """Leave out columns of text, unless they share their answers, as the items of a scale do."""
    texts = [column for column in roles.items if not holds_answers(column, options)]
    closed = [column for column in texts if 1 < len(column.sample) <= _MOST_ANSWERS]
    uses = Counter(answer for column in closed for answer in column.sample)
    enough = 2 if len(roles.items) - len(texts) < 2 else 3
    if battery := [c for c in closed if sum(uses[a] >= enough for a in c.sample) > 1]:
        raise unknown_scale(battery, list(dict.fromkeys(a for c in battery for a in c.sample)))
    roles.leave_out(texts, "text")


def _leave_out_categories(roles: Roles, options: ReadOptions) -> None:
    """Items share their value labels; a region or a sex has its own."""
    labels = {column: frozenset(column.value_labels.items()) for column in roles.items}
    uses = Counter(filter(None, labels.values()))
    shared = [dict(scale) for scale, count in uses.items() if count > 2]
    # Where the items' own labels are not understood, the same codes may be the same scale.
    codes = [scale.keys() for scale in shared if not scales.recognise(scale.values())]
    own = [c for c in roles.items if uses[labels[c]] == 1 and c.value_labels.keys() not in codes]
    roles.leave_out([c for c in own if shared and has_category_labels(c, options)], "categories")


def _check_neighbours(table: Table, roles: Roles) -> None:
    """Beside age or sex, an "Education" on the items' scale is as likely background as an item."""
    background = {*roles.left_out["background"], *roles.left_out[_OFF_SCALE]}
    for pair in pairwise(table.columns):
        for column, other in (pair, pair[::-1]):
            is_doubtful = other in background and _MAYBE_BACKGROUND.fullmatch(words(column.name))
            if is_doubtful and column in roles.items and roles.left_out["background"]:
                raise InputError(
                    f"Column {column.name!r} may be an item, or background like {other.name!r}. "
                    f"Name the items with {flag('columns')}."
                )


def _of_items(
    values: NDArray[np.float64], columns: Sequence[Column], roles: Roles
) -> NDArray[np.float64]:
    """The values of those ``columns`` that are still items."""
    items = set(roles.items)
    return values if len(items) == len(columns) else values[:, [c in items for c in columns]]


def _leave_out_other_scales(
    values: NDArray[np.float64], roles: Roles, options: ReadOptions
) -> None:
    """Where most columns are on one rating scale, leave out those that plainly are not."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    sample = values[:: max(1, len(values) // 500)]
    answered = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0), 1)
    odd = ((np.abs(sample) > TOP_OF_SCALES) | (sample % 1 > 0)).sum(axis=0) / answered > 0.2
    empty = np.isnan(high)
    rated = ~odd & ~empty
    if rated.sum() < 0.6 * np.count_nonzero(~empty) or not rated.any():
        are_sliders = np.mean((low >= 0) & (high >= 80) & (high <= 100)) >= 0.6
        odd = are_sliders & ((sample > 100).sum(axis=0) / answered > 0.5)
    else:
        bottom, top = Counter(zip(low[rated], high[rated], strict=True)).most_common(1)[0][0]
        for i in np.flatnonzero(rated):
            odd[i] = _is_off_scale(roles.items[i], sample[:, i], (low[i], high[i]), (bottom, top))
            if not odd[i] and high[i] > max(TOP_OF_SCALES, 2 * top) and not options.keep_codes:
                raise _slip(roles.items[i], high[i], top)
    columns = np.array(roles.items, object)
    roles.leave_out(columns[empty], "empty")
    roles.leave_out(columns[odd], _OFF_SCALE)
    boxes = (low == high) & (answered < 0.8 * len(sample))
    roles.leave_out(columns[boxes], _BOXES)


def _is_off_scale(
    column: Column, sample: NDArray[np.float64], ends: Sequence[float], usual: Sequence[float]
) -> bool:
    """Whether small whole numbers are a yes or no, or background, among items with other ends."""
    (low, high), (bottom, top) = ends, usual
    is_yes_no = high <= 1 <= bottom and (low == 0 or not column.is_numeric)
    # An item on a longer scale seldom splits many people between its two lowest answers.
    counts = [np.count_nonzero(sample == end) for end in ends]
    is_split = high == low + 1 <= 2 <= top - 2 and min(counts) >= max(8, sum(counts) / 4)
    is_named = ends != usual and _MAYBE_BACKGROUND.fullmatch(words(column.name))
    return bool(is_yes_no or is_split or is_named)


def _slip(column: Column, value: float, top: float) -> InputError:
    return InputError(
        f"Column {column.name!r} has the value {value:g}, and most items stop at {top:g}. Correct "
        f"it, declare it with {flag('missing')}, or name the items with {flag('columns')}."
    )


def _require_items(roles: Roles) -> None:
    if len(roles.items) < 2 and roles.left_out[_BOXES]:
        raise InputError(
            f"Each of {name_list([c.name for c in roles.left_out[_BOXES]], 3)} holds one answer "
            "or is empty. Export ratings with one column for each item, or read ticks of brands "
            f"with {flag('layout', 'grid')}."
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
