"""Codes for "no answer" that nobody declared, which would be read as very strong answers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mdscale.errors import InputError, name_list
from mdscale.io.options import ReadOptions, flag

_TWO_DIGITS = {*range(22, 99, 11), 95, 96, 97, 98, 99}
_LONGER = {n for d in range(3, 8) for n in (10**d - 1, 10**d - 2, 10**d - 3, 10**d // 9 * 8)} | {
    777
}
_CODES = {sign * code for code in _TWO_DIGITS | _LONGER for sign in (1, -1)} | {-7, -8, -9}
TOP_OF_SCALES = 11
_LARGEST_ANSWER = 1e100
# With fewer answers, a point of the scale may go unused by chance.
_ENOUGH_ANSWERS = 100


def check_codes(
    values: NDArray[np.float64], names: Sequence[str], options: ReadOptions, one_scale: bool
) -> None:
    """Refuse usual missing codes that lie far outside the other values of their column.

    Where the columns share ``one_scale``, codes just past a gap at its ends are refused too.
    """
    if not values.size:
        return
    lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    if one_scale:
        check_sizes(np.array([lowest, highest], float), names)
    if options.keep_codes:
        return
    ends = enumerate(zip(lowest.tolist(), highest.tolist(), strict=True))
    found = {i: _far_codes(values[:, i]) for i, own in ends if not _CODES.isdisjoint(own)}
    if one_scale and not any(found.values()):
        found = _near_codes(values, lowest, highest)
    codes = sorted({int(code) for column in found.values() for code in column})
    if codes:
        where = name_list([names[i] for i, column in found.items() if column], 4)
        raise InputError(
            f"The code{'s' * (len(codes) > 1)} {' and '.join(map(str, codes))} in {where} "
            f"{'lie' if len(codes) > 1 else 'lies'} far outside the scale of the other values. "
            f"If that means no answer, declare it with {' '.join(f'--missing {c}' for c in codes)} "
            f"(missing={codes}); if not, keep it with {flag('keep_codes', True)}."
        )


def check_pooled_codes(
    values: NDArray[np.float64], name: str, options: ReadOptions, one_scale: bool
) -> None:
    """As ``check_codes``, for cells that are all of one kind.

    Without ``one_scale``, a negative code is left to be refused with the pair that has it.
    """
    ends = np.array([[ufunc.reduce(values, None, initial=np.nan)] for ufunc in (np.fmin, np.fmax)])
    if one_scale:
        check_sizes(ends, [name])
    if not {*_CODES, -2, -1, 8, 9}.isdisjoint(ends[:, 0]):
        given = values[~np.isnan(values) if one_scale else values > 0]
        check_codes(given[:, None], [name], options, one_scale)


def check_sizes(values: NDArray[np.float64], names: Sequence[str]) -> None:
    """Refuse answers so large that their squares and sums would overflow."""
    for row, at in np.argwhere(np.isfinite(values) & (np.abs(values) > _LARGEST_ANSWER))[:1]:
        raise InputError(
            f"The value {values[row, at]:g} in {names[at]!r} is no answer. Correct it."
        )


def _far_codes(column: NDArray[np.float64]) -> list[float]:
    distinct = np.unique(column[~np.isnan(column)])
    is_code = np.isin(distinct, list(_CODES))
    others = distinct[~is_code]
    if not len(others):
        return []
    low, high = others[0], others[-1]
    is_scale = high <= TOP_OF_SCALES and not (others % 1).any()
    reach = 2 * max(abs(low), abs(high))
    return [
        code
        for code in distinct[is_code]
        if (code < 0 <= low and (is_scale or code <= -97))
        or (abs(code) > reach and (is_scale or abs(code) > 99))
    ]


def _near_codes(
    values: NDArray[np.float64], lowest: NDArray[np.float64], highest: NDArray[np.float64]
) -> dict[int, list[float]]:
    """8 or 9 above a scale that stops at 5 or 7, and -1 or -2 below one that starts at 1."""
    on_scale = np.flatnonzero((lowest >= -2) & (highest <= 9))
    if not ((lowest[on_scale] <= -1) | (highest[on_scale] >= 8)).any():
        return {}
    sample = values[:2000, on_scale]
    sample = sample[~np.isnan(sample)]
    if len(sample) < _ENOUGH_ANSWERS or (sample % 1).any():
        return {}
    used = set(np.unique(sample))
    codes: set[float] = set()
    if not used & {6, 7}:
        codes |= {8, 9}
    elif 8 not in used:
        codes |= {9}
    if 0 not in used and 4 in used:
        codes |= {-1, -2}
    if not codes:
        return {}
    return {int(i): [code for code in codes if (values[:, i] == code).any()] for i in on_scale}
