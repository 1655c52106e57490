"""Tables with a row for each object and feature: respondent and product, or sample and species."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from mdscale.errors import name_list
from mdscale.io.building.arrays import are_keys, n_combinations
from mdscale.io.cells import is_blank
from mdscale.io.column import Column
from mdscale.io.plan import VALUE, Plan
from mdscale.io.planning.draft import Draft
from mdscale.io.planning.keys import is_per_person
from mdscale.io.refusal import Way
from mdscale.io.table import named
from mdscale.io.vocabulary import known

_AND = " + "
_LATIN = re.compile(r"[A-Z][a-z]{2,}[ _.][a-z]{2,}(a|us|um|is|i|ae|ns|es|on|or|x)\b.*")


def long_columns(draft: Draft, layout: str = "features") -> list[Column]:
    """The column of objects (for samples, perhaps several), that of features, and any of values."""
    if draft.options.plan and not draft.options.columns and (same := _as_fitted(draft)):
        return same
    given = draft.named()
    if layout == "community" and len(given) > 1 and not all(c.is_numeric for c in given[1:][-2:]):
        return given
    if len(draft.options.columns) != 3 and (len(draft.table.columns) > 8 or draft.options.columns):
        return []
    who = draft.respondent(True)
    rest = sorted(draft.candidates(), key=lambda c: c.name not in known.brand and c.is_numeric)
    found = given or list(dict.fromkeys([who, *rest] if who else rest))
    is_long = len(found) == 3 and found[2].is_numeric and (who or layout == "community")
    is_keyed = is_long and (not found[1].is_numeric or found[1].name in known.brand)
    is_code = is_keyed and layout == "community" and is_per_person(found[2], found[1])
    return found if is_keyed and not is_code and are_keys(found[:2]) else []


def _as_fitted(draft: Draft) -> list[Column]:
    """The same columns, in a table that is long as the fitted one was."""
    saved = Plan.from_dict(draft.options.plan or {})
    fields = [own for role in ("object", "feature", VALUE) for own in saved.having(role)]
    names = [
        n for own in fields for n in ([own.header] if own.position else own.header.split(_AND))
    ]
    found = [named(draft.table.columns, name) for name in names if saved.having("feature")]
    return [own[0] for own in found] if all(len(own) == 1 for own in found) else []


def give_long(draft: Draft, columns: Sequence[Column]) -> None:
    """Give those columns their roles. Several that tell the objects apart are joined."""
    *parts, feature = columns[: -1 if columns[2:] and columns[-1].is_numeric else None]
    draft.give_values({column: {} for column in columns[len(parts) + 1 :]})
    objects = parts[0]
    if parts[1:]:
        rows = zip(*(column.labels().per_row() for column in parts), strict=True)
        names = pa.chunked_array([[" ".join(filter(None, row)) for row in rows]])
        objects = Column(names, name=_AND.join(column.title for column in parts))
        draft.leave_out(set(parts) & set(draft.free()), "parts of the samples' names")
        draft.table = replace(draft.table, columns=[*draft.table.columns, objects])
    draft.give_rows(objects, repeated=True, role="object")
    draft.give(feature, "feature")
    first, second = (
        c.levels.spread(list(map(is_blank, c.levels.texts))) for c in (objects, feature)
    )
    draft.table = draft.table.dropping(first | second, f"{objects} or {feature} is empty")


def species_ways(draft: Draft) -> list[Way]:
    """Ways to read a row for each sample and species, or for each animal, among other columns."""
    free, n_rows = [c for c in draft.free()[:60] if not c.is_empty], draft.table.n_rows
    words = [c for c in free if not (c.is_numeric or draft.aside(c) or c.is_distinct)]
    # In a wide table, "tree species" describes the site.
    taxa = [
        c for c in words if c.name in known.taxon or (c.name in known.some_taxon and not free[12:])
    ]
    taxa = [c for c in taxa or filter(_are_latin, words) if len(c.levels.texts) > 5]
    ids = [column for column in free if column.name in known.id or column.name in known.unit]
    # With one column of numbers, a table that is said to be of species can only be long.
    is_said = draft.options.layout and sum(column.is_numeric for column in draft.candidates()) < 2
    has_ids = ids and len(free) <= 20 and not any(c.is_distinct for c in ids if c.name)
    if not (taxa or has_ids or is_said) or draft.has_named_rows():
        return []
    # Of genus and species, the finer is meant.
    kinds = sorted(taxa, key=lambda c: -len(c.sample) * c.fill)[:1]
    most = n_rows / (1 if is_said else 3)
    kinds = kinds or [c for c in words[::-1] if 4 < len(c.levels.texts) < most]
    amounts = [c for c in free if c.is_numeric and c not in ids]
    headed = [c for c in amounts if c.name in known.value or c.name in known.total]
    headed = [c for c in amounts if c in headed or (c.name in known.count and c.is_whole)]
    following = [b for a, b in pairwise(free) if a in kinds[:1] and b in amounts] * bool(taxa)
    # A number that goes with each species is its code.
    unnamed = [c for c in following or free[2:] * (len(free) == 3) if c in amounts]
    unnamed = [c for c in unnamed if not any(is_per_person(c, kind) for kind in taxa[:1])]
    counts = [[c] for c in headed[:2] or unnamed]
    counts += [[]] * bool(taxa and not headed)
    keys = ids + [c for c in free if (taxa or is_said) and [c] not in counts and c.is_whole]
    keys = [c for c in dict.fromkeys(keys) if 2 < len(c.levels.texts) < most]
    ways = [
        (count, sample, kind)
        for kind in kinds
        for sample in _samples(keys, ids, kind, free)
        for count in counts
        if len({*sample, kind, *count}) == len(sample) + 1 + len(count)
    ]
    return [
        Way(
            f"the samples are in {name_list([c.title for c in sample], 8)}, the species in {kind}, "
            + (f"and the counts in {count[0]}" if count else "and each row is one find"),
            {"layout": "community", "columns": [c.title for c in (*sample, kind, *count)]},
        )
        for count, sample, kind in ways
    ]


def _are_latin(column: Column) -> bool:
    """Whether the cells are many names such as Poa annua, which recur."""
    is_many = 10 < len(column.sample) < 0.8 * column.sample.total()
    return is_many and column.mostly(_LATIN.fullmatch)


def _samples(
    keys: list[Column], ids: list[Column], kind: Column, free: list[Column]
) -> list[list[Column]]:
    """The columns that may name the samples, likeliest first, and each way of grouping once."""
    keys = [c for c in keys if c is not kind and not is_per_person(c, kind)]
    # A sample's rows lie together.
    together = [c for c in keys if c.levels.n_changes < len(c.cells) / 2]
    likely = sorted(keys, key=lambda c: (c not in together, c not in ids, c.is_numeric))
    # Plot 1 may be at every site, so the columns before the species may name a sample together.
    before = [c for c in free[: free.index(kind)] if len(c.sample) > 1 and not c.is_distinct]
    before = [c for c in before if c.is_whole and not is_per_person(c, kind)]
    is_joint = 1 < len(before) < 8 and n_combinations(before) < len(kind.cells) / 2
    found = {c.levels.codes.tobytes(): [c] for c in likely[::-1]}
    return [before] * is_joint + [[c] for c in likely if [c] in found.values()]
