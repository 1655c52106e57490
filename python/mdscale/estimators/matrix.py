"""The fit of one matrix by one free map, which ``MetricMDS`` and ``NonMetricMDS`` share."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from mdscale import _core
from mdscale.data.cells import extent_of, pair_count
from mdscale.data.dissimilarities import Dissimilarities
from mdscale.data.features import Features
from mdscale.data.resources import thread_count
from mdscale.data.validation import all_equal
from mdscale.errors import counted
from mdscale.estimators.base import FittedPairs
from mdscale.estimators.inputs import (
    DissimilarityInputMixin,
    all_pairs,
    dissimilarity_chunks,
    fit_input,
    new_objects,
)
from mdscale.estimators.iterative import IterativeEstimator, solver_has_the_cores
from mdscale.estimators.orientation import at_unit_distance, on_principal_axes
from mdscale.estimators.placement import (
    PAIRS_FOR_TRANSFORMATION,
    Transformation,
    fitted_twins,
    place,
)
from mdscale.estimators.problem import (
    Assessment,
    StressProblem,
    as_axes,
    as_points,
    require_room,
    scaling_name,
)
from mdscale.estimators.sampling import PairSampler, Sample, pairs_per_object
from mdscale.estimators.starts import classical_start, geodesic_start, pivot_start, ready_start
from mdscale.estimators.stress import LISTED_PAIRS, fit_pairs, matrix_problem
from mdscale.estimators.verdicts import collapsed, flown_off, undetermined
from mdscale.estimators.weighting import weighted
from mdscale.summary import Finding

_REFIT_TOLERANCE, _SAMPLED_TOLERANCE = 1e-5, 2e-4


class MatrixMDS(DissimilarityInputMixin, IterativeEstimator):
    """Base of the estimators that fit one free map to one matrix.

    Attributes
    ----------
    n_sampled_pairs_ : int or None
        The pairs fitted per object, or None if all were.
    n_missing_ : int
        The pairs with no dissimilarity or no weight, if all were fitted.
    optimiser_ : str or None
        What found the map, if mdscale's own solver did not.
    """

    level: str
    ties: str
    weighting: str | None
    pairs: int | str
    optimiser_: str | None

    @solver_has_the_cores
    def fit(self, X: Any, y: Any = None, *, weights: Any = None) -> Self:
        """Map dissimilarities, survey data or a table of features.

        ``weights`` says how much each pair counts, as a square or condensed array or a frame.
        ``y`` is ignored.
        """
        scaling, rng = self._scaling(), self._generator()
        self._read(X, weights)
        data = self._data
        if self.n_sampled_pairs_ is not None:
            findings = self._fit_sample(
                PairSampler(data, self.n_sampled_pairs_, rng, self.n_jobs), rng
            )
        else:
            if isinstance(data, Features):
                require_room(pair_count(data.n_objects), extra_bytes=8)
            findings = self._fit_all(all_pairs(data, self.n_jobs), scaling, rng)
        findings += self._solver_findings() + self._level_findings()
        self._record(data.notes, [*data.findings, *findings])
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Place new objects in the fixed map, each where its own stress is least.

        ``X`` is rows of features or, after a fit to dissimilarities, the m × n dissimilarities to
        the fitted objects, some of which may be missing.
        """
        table = new_objects(self, X)
        chunks = dissimilarity_chunks(self.input_, table, self.n_jobs)
        return np.concatenate([self._place(chunk) for chunk in chunks])

    def fitted_pairs(self, max_pairs: int | None = None) -> FittedPairs:
        check_is_fitted(self, "embedding_")
        if max_pairs is None and self.n_sampled_pairs_ is not None:
            max_pairs = LISTED_PAIRS
        options = self.level, self.ties, max_pairs, self.weighting
        return fit_pairs(self._data, self.embedding_, *options)

    def refit_many(
        self, condensed: NDArray[np.float64], n_init: int = 5, seed: int = 0, **search: Any
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Fit many matrices of the same objects side by side, as this model was fitted.

        Each row of ``condensed`` is one matrix; NaN is missing. The first of its ``n_init`` starts
        is the fitted map, unless ``search`` changes the solver's ``Plan``. Returns the maps, scaled
        like ``embedding_`` but not turned or aligned, and their stresses.
        """
        check_is_fitted(self, "embedding_")
        n, n_axes = self.embedding_.shape
        rng, data = np.random.default_rng(seed), self._data
        weights = data.weights if isinstance(data, Dissimilarities) else None
        weights = weighted(condensed, weights, self.weighting)
        pairs = _core.Pairs.triangle(n)
        problem = StressProblem(pairs, condensed, weights, self._scaling(), self.n_jobs)
        search = {"n_starts": n_init, "init": "given", "tolerance": _REFIT_TOLERANCE} | search
        start = as_axes(ready_start(self.embedding_, rng))
        plan = self._plan(pairs.count, rng, **search)
        solutions = problem.solve_each(_core.Model.free(n, n_axes), [start], plan)
        maps = [
            self._in_units(as_points(solution.parameters, n), solution.assessment, size)
            for solution, size in zip(solutions, problem.sizes, strict=True)
        ]
        return np.array(maps), np.array([solution.loss for solution in solutions])

    def adopt(
        self, X: Any, embedding: NDArray[np.float64], history: Any, converged: bool, optimiser: str
    ) -> Self:
        """Become the fitted model of a map of ``X`` that another optimiser found."""
        self._read(X, None)
        self.optimiser_ = optimiser
        data, rng = self._data, self._generator()
        findings = list(data.findings)
        self.history_ = np.asarray(history, dtype=float)
        self.n_iter_, self.converged_ = len(self.history_), converged
        if self.n_sampled_pairs_ is not None:
            sampler = PairSampler(data, self.n_sampled_pairs_, rng, self.n_jobs)
            self._keep_sampled_map(embedding[sampler.order], sampler)
        else:
            matrix = all_pairs(data, self.n_jobs)
            self.n_missing_ = pair_count(data.n_objects) - matrix.n_observed
            problem = matrix_problem(matrix, self._scaling(), self.n_jobs, self.weighting, False)
            self._keep_map(embedding, problem.assess(embedding)[0], problem.sizes[0])
            findings += matrix.structure_findings()
        self.start_stresses_ = np.array([self.stress_])
        findings += self._solver_findings() + self._level_findings()
        self._record(data.notes, findings)
        return self

    def _scaling(self) -> str:
        return scaling_name(self.level, self.ties)

    def _level_findings(self) -> list[Finding]:
        if self.level != "ordinal":
            return []
        degenerate = collapsed(self, self.stress_) or flown_off(self)
        return undetermined(*self.embedding_.shape) + degenerate

    def _read(self, X: Any, weights: Any) -> None:
        data = fit_input(self, X)
        self._check_options(data.n_objects)
        self.optimiser_ = self._weighted = None
        if weights is not None:
            self._weighted = all_pairs(data, self.n_jobs).with_weights(weights)
        self.n_sampled_pairs_, self.n_missing_ = pairs_per_object(self.pairs, self._data), 0

    @property
    def _data(self) -> Dissimilarities | Features:
        return self.input_ if self._weighted is None else self._weighted

    def _fit_all(
        self, data: Dissimilarities, scaling: str, rng: np.random.Generator
    ) -> list[Finding]:
        data.require_connected()
        n, n_axes = data.n_objects, self.n_components
        self.n_missing_ = pair_count(n) - data.n_observed
        problem = matrix_problem(data, scaling, self.n_jobs, self.weighting)

        def classical() -> NDArray[np.float64]:
            starts = [classical_start(problem, n_axes)]
            if 4 * self.n_missing_ < pair_count(n):
                return starts[0]
            starts.append(geodesic_start(data, n_axes, ranks=self.level == "ordinal"))
            return min(starts, key=lambda start: problem.assess(start)[0].stresses[0])

        start = as_axes(self._first_map(classical, data.names, rng))
        plan = self._plan(problem.n_pairs, rng)
        solution = self._solve(problem, _core.Model.free(n, n_axes), [start], plan)
        self._keep_map(as_points(solution.parameters, n), solution.assessment, problem.sizes[0])
        return list(data.structure_findings())

    def _fit_sample(self, sampler: PairSampler, rng: np.random.Generator) -> list[Finding]:
        n, n_axes = len(sampler.order), self.n_components
        sample = sampler.fitted()
        least, greatest, _ = extent_of(sample.values, self.n_jobs)
        findings = all_equal(sample.unit * least, sample.unit * greatest)
        problem = self._sample_problem(sample)
        del sample  # The solver has its own copy of what may be gigabytes.

        def classical() -> NDArray[np.float64]:
            if self.level == "ordinal":
                return sampler.restore(classical_start(problem, n_axes))
            return pivot_start(sampler.to_pivots(), n_axes)

        start = self._first_map(classical, self.names_, rng)
        # More starts or more precision would suit the sample better, but hardly the other pairs.
        n_starts = 1 if self.n_init == "auto" else self.n_init
        tolerance = _SAMPLED_TOLERANCE if self.tol == "auto" else self.tol
        plan = self._plan(0, rng, sampled=True, n_starts=n_starts, tolerance=tolerance)
        model, starts = _core.Model.free(n, n_axes), [as_axes(start[sampler.order])]
        solution = self._solve(problem, model, starts, plan)
        self._keep_sampled_map(as_points(solution.parameters, n), sampler)
        return list(findings)

    def _sample_problem(self, sample: Sample, coarse: bool = True) -> StressProblem:
        weights = weighted(sample.values, sample.weights, self.weighting)
        return StressProblem(
            sample.pairs, sample.values, weights, self._scaling(), self.n_jobs, coarse=coarse
        )

    def _keep_sampled_map(self, shuffled: NDArray[np.float64], sampler: PairSampler) -> None:
        sample = sampler.held_out()
        problem = self._sample_problem(sample, coarse=False)
        self._keep_map(shuffled, problem.assess(shuffled)[0], sample.unit * problem.sizes[0])
        self.embedding_ = sampler.restore(self.embedding_)
        self.stress_per_point_ = sampler.restore(self.stress_per_point_)

    def _keep_map(self, points: NDArray[np.float64], fit: Assessment, size: float) -> None:
        self.embedding_ = on_principal_axes(self._in_units(points, fit, size))
        self.stress_, self.stress_per_point_ = float(fit.stresses[0]), fit.shares()

    def _in_units(
        self, points: NDArray[np.float64], fit: Assessment, size: float
    ) -> NDArray[np.float64]:
        return (
            fit.in_input_units(points, size) if self.level == "ratio" else at_unit_distance(points)
        )

    @cached_property
    def _transformation(self) -> Transformation:
        return Transformation.of(self.fitted_pairs(PAIRS_FOR_TRANSFORMATION))

    def _place(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        twins = fitted_twins(values, self.input_)
        placed, new = self.embedding_[twins], values[twins < 0]
        if len(new):
            # At a minimum of stress-1, the map fits its disparities enlarged by this factor.
            targets = self._transformation(new) / max(1 - self.stress_**2, 0.1)
            weights = weighted(new, None, self.weighting)
            placed[twins < 0] = place(self.embedding_, targets, weights, thread_count(self.n_jobs))
        return placed

    def _facts(self) -> dict[str, str]:
        facts, total = super()._facts(), pair_count(len(self.names_))
        if self.optimiser_ and self.n_sampled_pairs_ is not None:
            facts["Pairs"] = "all were fitted; stress is estimated on a sample"
        elif self.n_sampled_pairs_ is not None:
            facts["Pairs"] = (
                f"{self.n_sampled_pairs_:,} per object were sampled; stress is estimated on other "
                "pairs, which were not fitted"
            )
        elif self.n_missing_:
            facts["Pairs"] = f"{total - self.n_missing_:,} fitted, {self.n_missing_:,} missing"
        return facts

    def _method_text(self, method: str) -> str:
        opening = self._mapped_text()
        is_sampled = self.n_sampled_pairs_ and not self.optimiser_
        sample = f", on {self.n_sampled_pairs_} sampled pairs per object" if is_sampled else ""
        optimiser = self.optimiser_ or "majorisation (de Leeuw, 1977) with quasi-Newton steps"
        return (
            f"{opening} by {method}. Stress-1 was minimised by "
            f"{optimiser}, from {counted(len(self.start_stresses_), 'start')}{sample}; the best "
            f"map has {self.stress_:.3f}."
        )
