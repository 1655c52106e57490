"""A community table: samples × counts of species, also as QIIME and mothur write it."""

from dataclasses import replace

import numpy as np

from mdscale.data.features.scales import COUNT_SCALES
from mdscale.errors import name_list
from mdscale.io.building.squares import Cells
from mdscale.io.column import Column
from mdscale.io.layouts import features
from mdscale.io.options import flag
from mdscale.io.plan import VALUE, Plan
from mdscale.io.planning.draft import DOUBT, POSSIBLE, SURE, TYPICAL, Claim, Draft
from mdscale.io.planning.long_tables import long_columns, species_ways
from mdscale.io.planning.names import choosing
from mdscale.io.planning.species import Species, amounts_of, species_among
from mdscale.io.refusal import Refusal, Way
from mdscale.io.vocabulary import known

MEANING = "its rows are samples, and its columns counts of species"
OPTIONS = ("case_weight", "id_column", "metric", "scale", "winsorize")
_MOTHUR = ["label", "Group", "numOtus"]
_TURNED, _ABSENT, _MOST_LONG = "species × samples", 0.35, 6

build = features.build


def claim(draft: Draft) -> Claim | None:
    table = draft.table
    if table.names[:3] == _MOTHUR or _has_species_in_rows(draft):
        return Claim(SURE, "its header says which are the species")
    if draft.options.scale in COUNT_SCALES:
        return Claim(SURE, "you chose a scale for counts")
    if table.tool:
        return None
    found = _species(draft)
    species = found.sure + found.apart
    is_taxa = any(name in known.taxon for name in table.names[draft.options.transpose : 3])
    if any(column.name in known.question for column in species):
        return None
    if long := species_ways(draft):
        return Claim(DOUBT, ways=long[:_MOST_LONG])
    candidates = draft.candidates()
    if len(species) < max(3, len(candidates) / 2):
        return None
    counts = amounts_of(species)
    filled, amounts = counts[~np.isnan(counts)], np.nan_to_num(counts)
    if not amounts.any() or filled.min() < 0:
        return None
    if (share := (filled == 0).mean()) < _ABSENT / 2 and filled.size > (1 - _ABSENT) * counts.size:
        return None
    n_words = sum(not (column.is_numeric or _is_about_samples(column)) for column in candidates)
    ways = [Way("its rows are species", {"layout": "community", "transpose": True})]
    is_large = len(species) >= 12 and share > 0.5
    has_others = found.doubtful or found.apart or (not is_large and (found.others or n_words > 3))
    # Yes and no have zeros too, but no amounts beside them.
    has_amounts = ~np.isin(amounts, (0, 1)).all(axis=0)
    is_long = filled.max() > 12 or (filled % 1 > 0).mean() > (1 - share) / 2
    is_sparse, are_counts = share > _ABSENT, (has_amounts & ~amounts.all(axis=0)).mean() > _ABSENT
    is_wide = is_large and table.n_rows < 3 * len(species)
    level = DOUBT if (are_counts and (is_long or is_wide)) or (is_sparse and is_taxa) else POSSIBLE
    is_plain = is_sparse and has_amounts.sum() > 1 and not (is_taxa or has_others)
    if len(species) < 5:
        return Claim(POSSIBLE, ways=ways) if (are_counts or is_taxa) and not has_others else None
    rows, columns = _spreads(amounts)
    if is_plain and rows < (max(columns, 1) if table.n_rows < 3 * len(species) else columns / 10):
        level = SURE if is_long else TYPICAL
    return Claim(level, f"{share:.0%} of its cells are 0, as in counts of species", ways)


def _species(draft: Draft) -> Species:
    return species_among([c for c in draft.candidates() if not _is_about_samples(c)])


def _is_about_samples(column: Column) -> bool:
    return bool(column.name) and (column.name in known.unit or column.name in known.design)


def _spreads(amounts: Cells) -> list[float]:
    """How much the totals of the rows differ, and of the columns. Species' differ the more."""
    return [np.log(totals[totals > 0]).std() for totals in map(amounts.sum, (1, 0))]


def _has_species_in_rows(draft: Draft) -> bool:
    """Whether QIIME's header says so, or that of a column of species and their counts agree."""
    first, saved = draft.table.columns[0], draft.options.plan or {}
    if saved.get("form") == _TURNED and first.name in known.taxon:
        return not draft.options.transpose
    if first.first in known.taxon_code and first.is_distinct and len(draft.table.columns) > 3:
        return not draft.options.transpose and draft.table.columns[2].is_numeric
    if first.name not in known.taxon or draft.options.transpose or not first.is_distinct:
        return first.name in known.taxa
    amounts = np.nan_to_num(amounts_of(_species(draft).sure))
    if amounts.shape[1] < 3 or not (amounts == 0).mean() > _ABSENT < (amounts > 1).any(1).mean():
        return False
    rows, columns = _spreads(amounts)
    return bool(rows > max(1, 1.5 * columns))


def mention(draft: Draft) -> list[str]:
    """What to say of a table that is read as features, if it may well be this layout."""
    found = claim(draft)
    if found is None or found.level == POSSIBLE or not found.reason:
        return []
    return [
        f"The table was read as features, but {found.reason}. For counts of species, give "
        f"{flag('layout', 'community')}, so that absences do not make samples alike."
    ]


def _keep_species(draft: Draft) -> None:
    found = _species(draft)
    if draft.options.plan:
        # A new column of a later file counts only if it is plainly a species.
        fitted = {own.header for own in Plan.from_dict(draft.options.plan).having(VALUE)}
        rest = found.doubtful + found.others + found.totals
        return draft.leave_out([c for c in rest if c.name and c.name not in fitted], "no species")
    if unclear := found.doubtful + found.apart:

        def way(meaning: str, more: list[Column]) -> Way:
            return Way(meaning, choosing(draft.table, found.sure + more))

        ways = [way("none of those is a species", [])]
        if found.apart:
            some = name_list([column.title for column in found.apart], 3)
            ways.insert(0, way(f"only {some} of those are species", found.apart))
        if found.doubtful:
            ways.append(way("all those are species", found.apart + found.doubtful))
        names = name_list([column.title for column in unclear])
        raise Refusal(
            f"{names} may describe the samples. Name the species with {flag('columns')}.", *ways
        )
    draft.leave_out(found.totals, "totals")
    return draft.leave_out(found.others, "about the samples")


def plan(draft: Draft) -> Plan:
    table = draft.table
    if _has_species_in_rows(draft):
        draft.give(table.columns[0], "feature")
        for column in draft.candidates():
            if column.is_numeric and column.name not in known.total:
                draft.give(column, VALUE, object=column.title)
        return draft.finish("community", _TURNED, numbered=False)
    if table.names[:3] == _MOTHUR:
        if len(cutoffs := table.columns[0].levels.texts) > 1:
            ways = (
                Way(f"you want {c}", {"where": [*draft.options.where, f"label={c}"]})
                for c in cutoffs[:4]
            )
            raise Refusal(f"This shared file has a table for each of {name_list(cutoffs)}.", *ways)
        draft.leave_out([table.columns[0], table.columns[2]], "export metadata")
        draft.options = replace(draft.options, id_column=draft.options.id_column or "Group")
    if not (draft.options.columns or long_columns(draft, "community")):
        if long := species_ways(draft):
            raise Refusal("Which columns name the samples and the species is unclear.", *long)
        numbers = (c for c in draft.candidates() if c.is_numeric and _is_about_samples(c))
        draft.leave_out(list(numbers), "about the samples")
        _keep_species(draft)
    gaps = {c.position for c in table.columns if c.cells.null_count and c.is_numeric}
    draft.notes += ["An empty cell counts as 0."] * bool(gaps)
    planned = features.plan(draft, "community")
    for own in planned.having(VALUE):
        own.coding.update({"": 0.0} if own.position in gaps else {})
    return planned
