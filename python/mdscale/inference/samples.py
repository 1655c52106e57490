"""The respondents behind a fitted map, and the map of any selection of them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mdscale.data.blocks import one_blas_thread
from mdscale.data.brand_grid import BrandGrid
from mdscale.data.frames import Floats
from mdscale.data.respondents import Respondents
from mdscale.errors import InputError
from mdscale.estimators.dynamic import DynamicMDS
from mdscale.estimators.iterative import REFIT_TOLERANCE
from mdscale.estimators.multiview import MultiViewMDS
from mdscale.estimators.preferences import NO_WEIGHT
from mdscale.estimators.sources import each_source
from mdscale.estimators.unfolding import Unfolding
from mdscale.inference.refits import Refitter, with_parameters

Counts = NDArray[Any]

_BLOCK_SIZE, _MOST_BLOCKS = 8, 200


class Sample:
    """Respondents who all judged the objects of the map.

    Attributes
    ----------
    names, places
        The points whose sampling error is in question.
    strata : list of arrays
        The case weights of each set of people that was sampled on its own.
    """

    notes: tuple[str, ...] = ()

    def __init__(self, refitter: Refitter, data: Any) -> None:
        self.refitter, self.data, self.strata = refitter, data, [data.case_weights]
        self.names, self.places = refitter.model.names_, refitter.model.embedding_

    def maps(self, counts: Counts) -> Floats:
        """``places`` for each row of ``counts``, which says how often to take each respondent."""
        refitter, data = self.refitter, self.data
        if refitter.pools:
            return refitter.matrices(data.pooled(_weights(data, counts))).maps
        if hasattr(refitter.model, "refit_counts"):
            return refitter.model.refit_counts(counts[:, data.case_weights > 0], refitter.n_init)
        if isinstance(data, BrandGrid):
            return self._of_tables(data.tables(_weights(data, counts)))
        everyone = np.arange(data.n_respondents)
        return refitter.each(lambda row: data.subset(np.repeat(everyone, row)), list(counts)).maps

    def exchangeable(self) -> NDArray[np.intp]:
        """A block for each respondent with a weight. Groups are shuffled only within blocks."""
        return np.zeros(np.count_nonzero(self.strata[0]), np.intp)

    def _of_tables(self, tables: Floats) -> Floats:
        refitter = self.refitter
        if refitter.fit_params or not hasattr(refitter.model, "map_table"):
            return refitter.each(lambda table: as_grid(table, self.data), list(tables)).maps
        maps = refitter.blank(len(tables)).maps
        with one_blas_thread():
            for index in np.flatnonzero(~np.isnan(tables).any(axis=(1, 2))):
                with suppress(InputError):
                    maps[index] = refitter.model.map_table(tables[index])
        return maps


class PreferenceSample(Sample):
    """The rows of an ``Unfolding``. The points in question are its columns."""

    def __init__(self, refitter: Refitter, data: Any) -> None:
        model = refitter.model
        weights = np.where(model.case_weights_ > NO_WEIGHT, model.case_weights_, 0.0)
        self.refitter, self.data, self.strata = refitter, data, [weights]
        self.names, self.places = model.column_names_, model.column_embedding_

    def maps(self, counts: Counts) -> Floats:
        return self.refitter.model.refit_counts(counts)

    def exchangeable(self) -> NDArray[np.intp]:
        """Blocks of close ideal points: other tastes alone would give a group another map."""
        from sklearn.cluster import KMeans

        points = self.refitter.model.embedding_[self.strata[0] > 0]
        count = min(len(points) // _BLOCK_SIZE + 1, _MOST_BLOCKS, len(np.unique(points, axis=0)))
        search = KMeans(count, random_state=self.refitter.rng.integers(1 << 31))
        return search.fit_predict(points / (np.abs(points).max() or 1.0))


class SourceSample(Sample):
    """Views or waves that each have respondents, or are taken as exact.

    Sources that list the same respondents are one stratum, so that a panel stays a panel.

    Attributes
    ----------
    members : dict
        By the position of a source: its respondents, and their columns in ``counts``.
    """

    def __init__(self, refitter: Refitter, data: Any) -> None:
        model, fitted = refitter.model, refitter.model._matrices
        search = {"init": model.embedding_, "n_init": refitter.n_init, "tol": REFIT_TOLERANCE}
        self.refitter = Refitter(with_parameters(model, **search), {}, refitter.rng)
        self.names, self.places, self.strata = model.names_, model.embedding_, []
        if isinstance(model, DynamicMDS):
            self.names = list(model.all_coordinates().index)
            self.places = model.embeddings_[model.present_]
        self.members: dict[int, tuple[Respondents, NDArray[np.intp]]] = {}
        for panel in _panels(list(each_source(data, fitted.kind).values())):
            first, parts = sum(map(len, self.strata)), list(panel.values())
            labels = parts[0].respondents.astype(str)
            self.strata.append(np.zeros(len(labels)))
            for source, part in panel.items():
                own = part.respondents.astype(str)
                rows = np.arange(len(own)) if own.equals(labels) else labels.get_indexer(own)
                self.members[source] = part, first + rows
                self.strata[-1][rows] += part.case_weights / part.case_weights.max()
        exact = ~np.isin(np.arange(len(fitted.sources)), list(self.members))
        if exact.any():
            self.notes = (f"With no respondents to draw, {fitted.named(exact)} counts as exact.",)

    def maps(self, counts: Counts) -> Floats:
        model = self.refitter.model
        fitted = model._matrices
        values = np.repeat(fitted.values[None], len(counts), axis=0)
        for source, (part, columns) in self.members.items():
            values[:, source, fitted.cells(part.names)] = part.pooled(
                _weights(part, counts[:, columns])
            )
        values[:, np.isnan(fitted.values)] = np.nan
        maps, present = np.full((len(counts), *self.places.shape), np.nan), fitted.presence()
        with one_blas_thread():
            for found, own in zip(maps, values, strict=True):
                drawn = replace(fitted, values=own)
                with suppress(InputError):
                    if not isinstance(model, DynamicMDS):
                        found[:] = self.refitter.fit(drawn).embedding_
                    elif (drawn.presence() == present).all():
                        found[:] = self.refitter.fit(drawn).embeddings_[present]
        return maps


def sample_kind(estimator: Any, data: Any, job: str) -> type[Sample]:
    """The class that holds the respondents of this fit. Data that has none is refused."""
    if isinstance(estimator, Unfolding):
        return PreferenceSample
    if not isinstance(estimator, DynamicMDS | MultiViewMDS):
        require_respondents(data, job)
        return Sample
    kind = estimator._kind
    parts = {} if isinstance(data, Respondents) else each_source(data, kind)
    if not (drawn := {label: part for label, part in parts.items() if _has_respondents(part)}):
        raise InputError(
            f"{job} needs the respondents of each {kind}: a list or dict of Ratings, "
            f"Questionnaires or BrandGrids. No {kind} here is more than a matrix or a table."
        )
    for label, part in drawn.items():
        require_respondents(part, f"{job} of {kind} {label!r}")
    return SourceSample


def require_respondents(data: Any, job: str) -> Respondents:
    """Refuse data that has no respondents to draw from."""
    if not _has_respondents(data):
        kind = "summary table" if isinstance(data, Respondents) else type(data).__name__
        raise InputError(
            f"{job} needs each respondent's answers, as Ratings, a Questionnaire or a BrandGrid, "
            f"and a {kind} has none. For one matrix, use jackknife or permutation_test."
        )
    if np.count_nonzero(data.case_weights) < 3:
        raise InputError(f"{job} needs at least 3 respondents, and is sound with 20 or more.")
    return data


def as_grid(table: Floats, like: BrandGrid) -> BrandGrid:
    """A summary table as a grid of the same kind, brands and attributes as ``like``."""
    return BrandGrid.from_table(
        pd.DataFrame(table, like.names, like.attributes), ticks=like.is_ticks
    )


def _has_respondents(data: Any) -> bool:
    return isinstance(data, Respondents) and not getattr(data, "is_table", False)


def _weights(data: Respondents, counts: Counts) -> Floats:
    return counts * (data.case_weights / data.case_weights.max())


def _panels(sources: list[Any]) -> list[dict[int, Respondents]]:
    """The sources that have respondents, by position, in sets that list the same ones."""
    panels: dict[Any, dict[int, Respondents]] = {}
    for position, part in enumerate(sources):
        if _has_respondents(part):
            labels = part.respondents.astype(str)
            key = frozenset(labels) if labels.is_unique else tuple(labels)
            panels.setdefault(key, {})[position] = part
    return list(panels.values())
