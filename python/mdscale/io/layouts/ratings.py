"""Pair ratings by several respondents: long, a column per respondent or per pair, or stacked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np
from numpy.typing import NDArray

from mdscale.data.answers import first_repeat
from mdscale.data.cells import pair_positions
from mdscale.data.ratings import Ratings
from mdscale.data.resources import require_memory
from mdscale.errors import InputError, name_list
from mdscale.io.coding import holds_answers, read_numbers
from mdscale.io.column import Column
from mdscale.io.layouts.compounds import Parts, check_distinct, split_names
from mdscale.io.layouts.pairs import Pairs, object_pairs, pair_columns, value_column
from mdscale.io.layouts.proximities import named_kind, settle_kind
from mdscale.io.layouts.result import People, Reading, grouped, one_per_column, one_per_row
from mdscale.io.layouts.scatter import are_keys, scatter
from mdscale.io.layouts.stacked import read_stacked
from mdscale.io.missing_codes import check_pooled_codes
from mdscale.io.options import ReadOptions, flag
from mdscale.io.roles import Roles, assign_roles
from mdscale.io.table import Table


@dataclass(frozen=True)
class _Stack:
    """Sources × objects × objects, or sources × pairs, before the values' meaning is settled."""

    values: NDArray[np.float64]
    names: Sequence[str]
    people: People
    notes: list[str]
    stated: str | None = None


def read_ratings(table: Table, options: ReadOptions) -> Reading:
    stack = _read_stack(table, options)
    values, notes = stack.values, [*table.notes, *stack.notes]
    check_pooled_codes(values, "the ratings", options, one_scale=True)
    diagonals = values.diagonal(axis1=1, axis2=2) if values.ndim == 3 else np.empty(0)
    kind = settle_kind(options, stack.stated, diagonals)
    if kind != "dissimilarity":
        values, note = _converted(values, kind, options.maximum)
        notes.append(note)
    people = stack.people
    ratings = Ratings(
        values,
        stack.names,
        people.labels,
        people.weights,
        symmetrize=options.symmetrize,
        copy=False,
        notes=notes,
    )
    return people.reading("ratings", ratings)


def pair_headers(columns: Sequence[Column]) -> dict[Column, Parts]:
    """The columns named for two objects, if most are and the objects occur on both sides."""
    parts = split_names(columns, one_set=True)
    first, second = ({pair[side] for pair in parts.values()} for side in (0, 1))
    is_pairs = 2 * len(parts) > len(columns) and 2 * len(first & second) >= len(first | second) - 2
    return parts if is_pairs and first & second else {}


def _read_stack(table: Table, options: ReadOptions) -> _Stack:
    if len(table.titles) > 1:
        return _Stack(*read_stacked(table, options), table.values)
    chosen = [c for name in options.columns for c in table.columns if c.name == name]
    if len(chosen) == len(options.columns) == 4 and not pair_headers(chosen):
        who, first, second, value = chosen
        roles = assign_roles(table, replace(options, columns=()), chosen)
        return _long(table, options, replace(roles, left_out={}), who, (first, second), value)
    if sides := pair_columns(table, options):
        return _listed(table, options, sides)
    roles = assign_roles(table, options)
    if parts := pair_headers(roles.items):
        return _wide(table, options, roles, parts)
    if is_unnamed_long(table):
        who, first, second, value = table.columns
        return _long(table, options, Roles([], who, None, {}), who, (first, second), value)
    return _Stack(*read_stacked(table, options), table.values)


def is_unnamed_long(table: Table) -> bool:
    """Whether four columns of numbers are respondent, object, object and rating."""
    if len(table.columns) != 4 or not are_keys(table.columns[:3]):
        return False
    pairs = list(zip(table.columns[1].texts(), table.columns[2].texts(), strict=True))
    return 2 * len(set(pairs)) <= len(pairs) + 1 and not (pairs[0][0] == pairs[1][1] == "0")


def _listed(table: Table, options: ReadOptions, sides: tuple[Column, Column]) -> _Stack:
    table.check_rectangular()
    roles = assign_roles(table, options, sides, long=True)
    value = value_column(roles.items)
    who = roles.respondent
    pairs = object_pairs(table, *sides)
    if who is None and first_repeat(pairs.cells(), len(pairs.names) ** 2) is not None:
        who = next((c for c in table.without(sides) if c is not value), None)
    roles.items = [column for column in roles.items if column is not who]
    roles.leave_out([c for c in roles.items if not holds_answers(c, options)], "text")
    if who is None and roles.items:
        return _source_columns(table, options, roles, pairs)
    value = value or (roles.items[0] if len(roles.items) == 1 else None)
    if who is None or value is None:
        raise InputError(
            f"Which of {name_list(table.names, 12)} holds the ratings is unclear. Name the "
            f"respondent, the two objects and the rating, in that order, with {flag('columns')}."
        )
    roles.leave_out([column for column in roles.items if column is not value], "not the rating")
    return _long(table, options, roles, who, sides, value)


def _long(
    table: Table,
    options: ReadOptions,
    roles: Roles,
    who: Column,
    sides: tuple[Column, Column],
    value: Column,
) -> _Stack:
    table.check_rectangular()
    people, pairs = grouped(table, roles, options, who), object_pairs(table, *sides)
    numbers = read_numbers(table, [value], options)
    stack = scatter(table, [people.levels(), *pairs.keys()], numbers.values[:, 0])
    notes = ["Read ratings with a row for each respondent and pair.", *roles.notes()]
    return _Stack(stack, pairs.names, people, notes + numbers.notes, named_kind(value.name))


def _source_columns(table: Table, options: ReadOptions, roles: Roles, pairs: Pairs) -> _Stack:
    numbers = read_numbers(table, roles.items, options)
    stack = scatter(table, pairs.keys(), numbers.values).transpose(2, 0, 1)
    people = one_per_column(table, roles, options)
    notes = ["Read ratings with a column for each respondent.", *roles.notes(), *numbers.notes]
    return _Stack(stack, pairs.names, people, notes)


def _wide(table: Table, options: ReadOptions, roles: Roles, parts: dict[Column, Parts]) -> _Stack:
    table.check_rectangular()
    roles.leave_out([column for column in roles.items if column not in parts], "not a pair")
    names = list(dict.fromkeys(name for pair in parts.values() for name in pair))
    first, second = np.array([list(map(names.index, parts[c])) for c in roles.items]).T
    check_distinct(parts)
    shape = table.n_rows, len(names), len(names)
    require_memory(40.0 * np.prod(shape), "Holding these ratings", "Check the layout.")
    places = pair_positions(first, second, len(names))
    order = np.argsort(places)
    numbers = read_numbers(table, [roles.items[i] for i in order], options)
    stack = numbers.values
    if (first == second).any() or places[order].tolist() != list(range(comb(len(names), 2))):
        stack = np.full(shape, np.nan)
        stack[:, first[order], second[order]] = numbers.values
    people = one_per_row(table, roles, options)
    notes = ["Read ratings with a column for each pair.", *roles.notes(), *numbers.notes]
    return _Stack(stack, names, people, notes)


def _converted(
    values: NDArray[np.float64], kind: str, maximum: float | None
) -> tuple[NDArray[np.float64], str]:
    """Similarities or correlations of all sources as dissimilarities on one scale."""
    largest = float(np.fmax.reduce(values, axis=None))
    top = 1.0 if kind == "correlation" else largest if maximum is None else maximum
    if largest > top + 1e-9 * abs(top):
        raise InputError(f"The {kind} {largest:g} is above the maximum, {top:g}. Check the scale.")
    gaps = np.maximum(top - values, 0)
    if values.ndim == 3:
        _mend_squares(gaps, values)
    if kind == "correlation":
        return np.sqrt(2 * gaps), "Correlations r became dissimilarities √(2 − 2r)."
    return gaps, f"Similarities s became dissimilarities {top:g} − s."


def _mend_squares(gaps: NDArray[np.float64], values: NDArray[np.float64]) -> None:
    triangle = np.triu_indices(values.shape[1], 1)
    for rows, columns in (triangle, triangle[::-1]):
        # Zeros that only fill one triangle would otherwise become the largest dissimilarities.
        other = np.nan_to_num(values[:, columns, rows]).any(axis=1)
        for source in np.flatnonzero((values[:, rows, columns] == 0).all(axis=1) & other):
            gaps[source, rows, columns] = np.nan
    own = np.arange(values.shape[1])
    gaps[:, own, own] = 0
