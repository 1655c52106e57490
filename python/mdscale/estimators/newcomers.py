"""New objects into a map of several sources."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mdscale.data.dissimilarities import Dissimilarities
from mdscale.data.features import Features
from mdscale.data.frames import Floats
from mdscale.data.names import locate
from mdscale.data.resources import thread_count
from mdscale.data.respondents import ratio
from mdscale.data.tables import Table
from mdscale.errors import InputError
from mdscale.estimators.inputs import aligned_objects, dissimilarity_chunks
from mdscale.estimators.placement import (
    PAIRS_FOR_TRANSFORMATION,
    Transformation,
    fitted_twins,
    place,
)
from mdscale.estimators.sources import SourceMatrices
from mdscale.estimators.stress import fit_pairs

_MOST_STEPS, _SETTLED = 300, 1e-8


def place_newcomers(model: Any, data: SourceMatrices, X: Any) -> Floats:
    """Place new objects where their stress is least in the maps of the sources that are given."""
    points, tables = model.embedding_, _by_source(data, X)
    fitted: list[Dissimilarities | Features]
    if tables is None:
        fitted, tables, shares = [data.pooled(data.values)], {0: X}, np.ones(1)
        maps, stretches = points[None], np.eye(points.shape[1])[None]
    else:
        used = list(tables)
        fitted, shares = list(map(data.source, used)), data.shares[used]
        maps, stretches = model.source_maps()[used], model._stretches()[used]
    given = zip(fitted, tables.values(), strict=True)
    rows = _in_one_order([aligned_objects(*each, "the map") for each in given], data.kind)
    unit = np.abs(points).max() or 1.0
    wishes = [_wishes(model, *each) for each in zip(fitted, rows, maps / unit, strict=True)]
    targets, twins = map(np.array, zip(*wishes, strict=True))
    # As in the fit, a source counts by its share and not by the size of its numbers.
    sizes = np.linalg.norm(stretches, axis=(1, 2), keepdims=True) / np.sqrt(points.shape[1])
    sizes = sizes.clip(min=1e-300)
    weights, targets = shares[:, None, None] * ~np.isnan(targets), np.nan_to_num(targets) / sizes
    total = weights.sum(axis=0)
    means = ratio((weights * targets).sum(axis=0), total)
    placed = place(points / unit, means, total, thread_count(model.n_jobs))
    if (maps != points).any():
        placed = _settled(placed, maps / unit / sizes, stretches / sizes, targets, weights)
    homes = maps.mean(axis=0) if hasattr(model, "embeddings_") else points
    twins = twins[shares > 0]
    is_twin = (twins == twins[0]).all(axis=0) & (twins[0] >= 0)
    return np.where(is_twin[:, None], homes[twins[0]], unit * placed)


def _by_source(data: SourceMatrices, X: Any) -> dict[int, Any] | None:
    """The tables of new objects by the position of their source, or None for one of means."""
    if isinstance(X, list | tuple) and X and np.ndim(X[0]) == 2:
        if len(X) != len(data.sources):
            raise InputError(f"Give a table for each {data.kind}, or some of them in a dict.")
        X = dict(zip(data.sources, X, strict=True))
    if not isinstance(X, Mapping):
        if not data.has_means:
            raise InputError(f"Give the new objects as a list or dict of tables, by {data.kind}.")
        return None
    given = zip(locate(X, data.sources, f"the {data.kind}s"), X.values(), strict=True)
    tables = {int(source): table for source, table in given}
    if not data.shares[list(tables)].any():
        raise InputError(f"Describe the new objects in a {data.kind} that has weight.")
    return tables


def _in_one_order(tables: list[Table], kind: str) -> Iterator[Table]:
    """Rows are matched to the first table's by name, if they have names in common."""
    first = tables[0]
    for table in tables:
        if len(table.names) != len(first.names):
            raise InputError(f"Each {kind} needs one row for each new object.")
        by_name = first.labelled and table.labelled and table.names != first.names
        if by_name and not set(table.names).isdisjoint(first.names):
            table = table.take(locate(first.names, table.names, f"the rows of another {kind}"))
        yield table


def _wishes(
    model: Any, fitted: Dissimilarities | Features, rows: Table, points: Floats
) -> tuple[Floats, Any]:
    """The distances that one source asks for in its map, and the fitted object each row repeats."""
    values = np.concatenate(list(dissimilarity_chunks(fitted, rows, model.n_jobs)))
    known = locate(fitted.names, model.names_, "the map")
    pairs = fit_pairs(fitted, points[known], model.level, model.ties, PAIRS_FOR_TRANSFORMATION)
    # At a minimum of stress-1, a map fits its disparities enlarged by this factor.
    fit = (pairs.weights * pairs.disparities) @ pairs.distances
    factor = (pairs.weights @ pairs.distances**2) / fit if fit > 0 else 1.0
    targets = np.full((len(values), len(points)), np.nan)
    targets[:, known] = np.maximum(factor * Transformation.of(pairs)(values), 0)
    return targets, np.append(known, -1)[fitted_twins(values, fitted)]


def _settled(
    placed: Floats, maps: Floats, stretches: Floats, targets: Floats, weights: Floats
) -> Floats:
    """Minimise Σw(target − ‖x · stretch − y‖)² over the points y of each map, by majorisation."""
    totals = weights.sum(axis=2)
    inverse = np.linalg.pinv(np.einsum("sm,sij->mij", totals, stretches @ stretches.mT))
    for _ in range(_MOST_STEPS):
        seen = placed @ stretches
        distances = np.linalg.norm(seen[:, :, None] - maps[:, None], axis=3)
        pushes = weights * targets / distances.clip(min=1e-12)
        wanted = (weights - pushes) @ maps + pushes.sum(axis=2, keepdims=True) * seen
        last, placed = placed, np.einsum("mij,mj->mi", inverse, (wanted @ stretches.mT).sum(axis=0))
        if np.abs(placed - last).max() < _SETTLED:
            break
    return placed
