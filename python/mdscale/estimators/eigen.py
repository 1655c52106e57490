"""Extreme eigenpairs of the double-centred matrix B = −½ J Δ² J."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.linalg.lapack import dgeqrf, dorgqr
from scipy.spatial.distance import squareform

from mdscale import _core
from mdscale.data.blocks import one_blas_thread
from mdscale.data.resources import require_memory

SOLVERS = ("auto", "dense", "iterative", "randomized")
# The Rust product takes this many vectors in one pass over the pairs.
_GROUP = 4
# Up to here LAPACK is quicker than iterating.
_DENSE_OBJECTS = 150
_BLOCKS_BEFORE_RESTART = 24
_ROUGH_PRODUCTS = 6
_MOST_PRODUCTS = 400
# Up to here LAPACK takes over if iterating does not converge.
_DENSE_FALLBACK = 5000
_TOLERANCE = 1e-11

Product = Callable[[NDArray[np.float64]], NDArray[np.float64]]


@dataclass(frozen=True)
class Eigenpairs:
    """Eigenvalues in decreasing order, with one unit vector per column of ``vectors``."""

    values: NDArray[np.float64]
    vectors: NDArray[np.float64]
    converged: bool = True


class CentredOperator(ABC):
    """A symmetric matrix B whose rows sum to zero, known through its products."""

    n_objects: int

    @abstractmethod
    def product(self, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
        """B times each row of ``vectors``, without forming B."""

    @abstractmethod
    def _uncentred(self) -> NDArray[np.float64]:
        """A new matrix A such that B = J A J."""

    def spectrum(self) -> NDArray[np.float64]:
        """Every eigenvalue but the zero of the constant vector, in decreasing order."""
        return np.linalg.eigvalsh(self._reduced())[::-1].astype(float)

    def extreme(self, count: int, solver: str = "auto", lowest: bool = False) -> Eigenpairs:
        """The ``count`` highest eigenpairs of B, or those of −B with ``lowest``.

        Highest means by value, not by size. The constant vector is never among them.
        """
        n, sign = self.n_objects, -1.0 if lowest else 1.0
        width = _GROUP * -(-(count + (8 if solver == "randomized" else 1)) // _GROUP)
        small = n <= max(_DENSE_OBJECTS, 20 * width) if solver == "auto" else n <= 3 * width
        products = _ROUGH_PRODUCTS if solver == "randomized" else _MOST_PRODUCTS
        with one_blas_thread():
            if solver != "dense" and not small:
                found = block_krylov(lambda v: sign * self.product(v), n, count, width, products)
                if found.converged or solver != "auto" or n > _DENSE_FALLBACK:
                    return found
            values, vectors = highest_eigenpairs(sign * self._reduced(), count)
            return Eigenpairs(values, _reflect(np.vstack([np.zeros(count), vectors])))

    def _reduced(self) -> NDArray[np.float64]:
        """B in a basis of the n − 1 directions that are orthogonal to the constant vector."""
        work = f"The full eigendecomposition for {self.n_objects:,} objects"
        require_memory(24 * self.n_objects**2, work, "Use solver='iterative', or LandmarkMDS.")
        return _reflect(_reflect(self._uncentred()).T)[1:, 1:]


@dataclass(frozen=True)
class CentredMatrix(CentredOperator):
    """B for the dissimilarities Δ = ``scale`` × ``condensed`` + ``shift``."""

    condensed: NDArray[np.float64]
    n_objects: int
    scale: float = 1.0
    shift: float = 0.0
    threads: int = 1

    def product(self, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
        rows = np.ascontiguousarray(vectors)
        flat = _core.centred_product(self.condensed, self.scale, self.shift, rows, self.threads)
        return flat.reshape(rows.shape)

    def diagonal(self) -> NDArray[np.float64]:
        """The diagonal of B: each object's squared distance from the centre."""
        first = np.zeros(self.n_objects)
        first[1:] = self.scale * self.condensed[: self.n_objects - 1] + self.shift
        column = self.product(np.eye(1, self.n_objects))[0]
        # δ₁ⱼ² = b₁₁ + bⱼⱼ − 2b₁ⱼ
        return first**2 - column[0] + 2 * column

    def _uncentred(self) -> NDArray[np.float64]:
        return squareform(-0.5 * (self.scale * self.condensed + self.shift) ** 2, checks=False)


def highest_eigenpairs(
    matrix: NDArray[np.float64], count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The ``count`` highest eigenvalues of a symmetric matrix, falling, and their vectors."""
    size = len(matrix)
    values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
    if len(values) < count:
        # LAPACK's bisection can miss members of a cluster that the subset cuts through.
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _reflect(columns: NDArray[np.float64]) -> NDArray[np.float64]:
    """The Householder reflection that swaps the first axis with the constant vector."""
    normal = np.full(len(columns), len(columns) ** -0.5)
    normal[0] += 1
    columns -= np.outer(normal, normal @ columns / normal[0])
    return columns


def block_krylov(
    product: Product, n: int, count: int, width: int, products: int, centred: bool = True
) -> Eigenpairs:
    """The highest eigenpairs of a symmetric operator, by block Lanczos from a random block.

    A block at least as wide as ``count`` finds every copy of a repeated eigenvalue. The basis is
    kept orthogonal in full, and restarts from the best Ritz vectors when it is large. With
    ``centred``, only vectors that sum to zero are searched.
    """
    rng = np.random.default_rng(0)
    capacity = min(n - 1, _BLOCKS_BEFORE_RESTART * width)
    basis, images, size = np.empty((capacity, n)), np.empty((capacity, n)), 0
    projected = np.zeros((capacity, capacity))
    block = rng.standard_normal((width, n))
    for remaining in reversed(range(products)):
        new = slice(size, size + width)
        basis[new] = _orthonormal(block, basis[:size], rng, centred)
        images[new], size = product(basis[new]), size + width
        projected[new, :size] = images[new] @ basis[:size].T
        if remaining and products <= _ROUGH_PRODUCTS and size + width <= capacity:
            block = images[new]  # So few products will not converge: spare the test.
            continue
        values, mixes = np.linalg.eigh(projected[:size, :size])
        values, mixes = values[::-1], mixes.T[::-1]
        vectors = mixes[:width] @ basis[:size]
        block = mixes[:width] @ images[:size] - values[:width, None] * vectors
        converged = np.linalg.norm(block[:count], axis=1).max() <= _TOLERANCE * np.abs(values).max()
        if converged:
            break
        if size + width > capacity:
            kept = mixes[: size // 2]
            size = len(kept)
            basis[:size], images[:size] = kept @ basis[: len(mixes)], kept @ images[: len(mixes)]
            projected[:size, :size] = np.diag(values[:size])
    return Eigenpairs(values[:count], vectors[:count].T, bool(converged))


def _orthonormal(
    block: NDArray[np.float64], basis: NDArray[np.float64], rng: np.random.Generator, centred: bool
) -> NDArray[np.float64]:
    """Unit rows that span what ``block`` adds to ``basis``."""
    # Where the block adds little, one round leaves mostly noise and a second makes it a direction.
    for _ in range(2):
        squares = np.einsum("ij,ij->i", block, block)
        added = block - block @ basis.T @ basis
        if not squares.all():
            added[squares == 0], squares = rng.standard_normal(block.shape[1]), squares + np.inf
        if centred:
            added -= added.sum(axis=1, keepdims=True) / block.shape[1]
        # On a few rows, the checks of np.linalg.qr take longer than LAPACK does. SciPy has a BLAS
        # of its own, whose idle threads would spin on the cores that NumPy's needs for the product.
        with one_blas_thread():
            factors, scales, *_ = dgeqrf(added.T, overwrite_a=True)
            enough = (factors.diagonal() ** 2 > 0.05**2 * squares).all()
            block = dorgqr(factors, scales, overwrite_a=True)[0].T
        if enough:
            break
    return block
