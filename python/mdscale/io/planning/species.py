"""Which columns of a wide table are species, and which describe the samples or sum them up.

The species stand together. So each column is weighed on several signs, and the species are the
stretch that weighs most: a dominant species amid the others is safe, whatever it looks like.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdscale.io.building.squares import Cells
from mdscale.io.column import Column
from mdscale.io.planning.blocks import corner
from mdscale.io.vocabulary import known

_ROWS, _NEAR_END = 300, 100
# Short of a negative value, it takes two signs to weigh as little as the first.
_SURELY_NOT, _UNLIKELY, _LIKELY = -4.0, -2.0, 2.2


class Species(NamedTuple):
    """Columns of numbers. ``apart`` look like species, but do not stand with the ``sure`` ones."""

    sure: list[Column]
    apart: list[Column]
    doubtful: list[Column]
    others: list[Column]
    totals: list[Column]


def species_among(columns: Sequence[Column]) -> Species:
    """What these columns are. None that looks like a species is among the ``others``."""
    numbers = [column for column in columns if column.is_numeric and not column.value_labels]
    summed, totals = _summed(numbers)
    totals += [column for column in numbers if column.name in known.total]
    run = [column for column in numbers if column not in totals]
    weights, places = _weights(run) if run[3:] else np.zeros(len(run)), np.arange(len(run))
    if summed:
        # The sum may be of only some of the species.
        inside = set(summed)
        rest = {c: weight for c, weight in zip(run, weights, strict=True) if c not in inside}
        apart = [c for c, weight in rest.items() if weight > _LIKELY]
        doubtful = [c for c, weight in rest.items() if 0 < weight <= _LIKELY]
        return Species(summed, apart, doubtful, [c for c in rest if rest[c] <= 0], totals)
    # Where most columns look like no species, the signs mean nothing.
    if np.count_nonzero(weights > 0) < max(3, len(run) / 4):
        return Species(run, [], [], [], totals)
    n_words = dict(zip(columns, accumulate(not c.is_numeric for c in columns), strict=True))
    start, stop = _heaviest(weights, np.diff([n_words[column] for column in run], prepend=0))
    is_inside, facts = (start <= places) & (places <= stop), places[weights <= _SURELY_NOT]
    first, last = max(facts[facts < start], default=-1), min([*facts[facts > stop], len(run)])
    is_sure, is_apart = is_inside & (weights > _UNLIKELY), ~is_inside & (weights > _LIKELY)
    is_other = ((places <= first) | (places >= last)) & (weights <= 0)
    kinds = is_sure, is_apart, ~(is_sure | is_apart | is_other), is_other
    sure, apart, doubtful, others = (list(compress(run, kind)) for kind in kinds)
    return Species(sure, apart, doubtful, others, totals)


def _heaviest(weights: Cells, n_words: NDArray[np.intp]) -> tuple[int, int]:
    """The ends of the stretch that weighs most. Columns of words amid it weigh against it."""
    after = (weights - 3 * n_words).cumsum()
    before = after - weights
    last = int((after - np.minimum.accumulate(before)).argmax())
    return int(before[: last + 1].argmin()), last


def amounts_of(columns: Sequence[Column]) -> Cells:
    """The first rows of a few hundred of these columns, with NaN for an empty cell."""
    return np.atleast_2d(corner(columns[:: len(columns) // _ROWS + 1], _ROWS))


def _weights(run: list[Column]) -> Cells:
    """How much each column near an end looks like a species, and like those in the middle."""
    near = np.unique(np.r_[: min(_NEAR_END, len(run)), max(len(run) - _NEAR_END, 0) : len(run)])
    columns = [run[at] for at in near]
    cells = np.nan_to_num(corner(columns, _ROWS), posinf=0, neginf=0)
    absent, spread = (cells == 0).mean(axis=0), cells.std(axis=0) / (np.abs(cells).mean(0) + 1e-99)
    # A species is absent from some samples, or else its amounts differ widely.
    own = np.select([absent > 0.5, absent > 0.1, spread > 1, spread > 0.5], [2, 0.8, 1.2, -1], -3)
    own = np.where(absent.mean() > 0.2 and len(cells) > 7, own, 1.0)
    own -= 6 * (cells < 0).any(axis=0) + 3 * np.array([c.name in known.site_fact for c in columns])
    if (is_typical := (own > 0) & cells.any(axis=0)).sum() > 3:
        # Counts are whole, and shares at most 1.
        for has in np.array([~(cells % 1).any(axis=0), cells.max(axis=0) <= 1]):
            own -= 3 * ~has * (has[is_typical].mean() > 0.9)
        forms = np.array([_form(column.name) for column in columns])
        ((usual, n_usual),) = Counter(forms[is_typical]).most_common(1)
        alike = 4 if "0" in usual else 1.5
        own += np.where(forms == usual, alike, -1) * (n_usual > 0.6 * is_typical.sum())
    weights = np.ones(len(run))
    weights[near] = own
    return weights


def _form(name: str) -> str:
    """What ``Poa annua`` and ``Carex nigra`` share, or ``OTU7`` and ``OTU12``."""
    if name in known.taxon_code:
        return "0"
    for signs, mark in ((r"[A-Z]+", "A"), (r"[^\W\dA_]+", "a"), (r"\d+", "0")):
        name = re.sub(signs, mark, name)
    return name[:4]


def _summed(columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns that another sums, if one does; and those that give their sum or richness.

    Both stand near the ends, under any name.
    """
    size = len(columns)
    cells = np.nan_to_num(corner(columns, 20)) if 3 < size < 2000 else np.zeros((0, size))
    # In a few rows, some stretch of columns would match by chance.
    reach = min(size // 2, 40 if len(cells) >= 10 else 2)
    starts, stops = np.arange(reach), size - np.arange(min(reach, 6))
    is_common = np.count_nonzero(cells, axis=0) > max(2, len(cells) / 2)
    outer = np.setdiff1d(np.flatnonzero(is_common), range(reach, size - 6))
    sums = np.pad(cells.cumsum(axis=1), ((0, 0), (1, 0)))
    spans = sums[:, None, stops] - sums[:, starts, None]
    is_sum = np.isclose(spans[..., None], cells[:, None, None, outer], 1e-3).all(axis=0)
    for a, b, at in np.argwhere(is_sum):
        inner = slice(starts[a], stops[b])
        if (total := columns[outer[at]]) not in columns[inner] and len(columns[inner]) > 2:
            is_richness = (np.count_nonzero(cells[:, inner], axis=1) == cells.T).all(axis=1)
            return columns[inner], [total, *compress(columns, is_richness)]
    return [], []
