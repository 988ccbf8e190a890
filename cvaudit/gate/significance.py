"""The tests and intervals behind the missingness and baseline findings."""

from math import hypot, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, gammaln

from cvaudit.evidence.base import Estimate

_Z = 1.959963984540054


def _wilson(part: int, whole: int) -> tuple[float, float]:
    centre, half = part + _Z**2 / 2, _Z * sqrt(part * (whole - part) / whole + _Z**2 / 4)
    return (centre - half) / (whole + _Z**2), (centre + half) / (whole + _Z**2)


def difference(part: int, whole: int, other_part: int, other_whole: int) -> Estimate:
    """First share less second, with Newcombe's hybrid score interval (Stat Med 1998;17:873, method 10)."""
    first, second = part / whole, other_part / other_whole
    (low, high), (other_low, other_high) = _wilson(part, whole), _wilson(other_part, other_whole)
    gap = first - second
    return Estimate.of(
        gap, gap - hypot(first - low, other_high - second), gap + hypot(high - first, second - other_low)
    )


def fisher_p(part: int, whole: int, other_part: int, other_whole: int) -> float:
    """Two-sided, as R's fisher.test: the sum over tables no likelier than the one seen."""
    marked = part + other_part
    # Tables further than this from the expected one have probabilities that underflow.
    expected, reach = marked * whole // (whole + other_whole), int(20 * sqrt(min(marked, whole))) + 400
    parts = np.arange(max(0, marked - other_whole, expected - reach), min(whole, marked, expected + reach) + 1)
    if not parts[0] <= part <= parts[-1]:
        return 0.0
    logs = -sum(gammaln(cell + 1) for cell in (parts, whole - parts, marked - parts, other_whole - marked + parts))
    weights = np.exp(logs - np.max(logs))
    return min(1.0, float(weights[weights <= weights[part - parts[0]] * (1 + 1e-7)].sum() / weights.sum()))


def chi_square_p(first: NDArray[np.int64], second: NDArray[np.int64]) -> float | None:
    """Pearson's test of a table with these two rows, without continuity correction."""
    table = np.array([first, second], float)
    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return None
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()))


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Holm's step-down adjustment (Scand J Stat 1979;6:65)."""
    adjusted, highest = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[name]))
    return {name: adjusted[name] for name in p_values}
