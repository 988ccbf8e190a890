"""Two-sided tests and standardised differences between two groups."""

from math import erfc, sqrt

import numpy as np
from scipy.special import chdtrc, gammaln

from cvaudit.model.arrays import Floats

MOST_TABLES = 500_000
DRAWS = 20_000


def mann_whitney(first: Floats, second: Floats) -> float | None:
    """The normal approximation with corrections for ties and continuity, as in R's wilcox.test."""
    _, position, ties = np.unique(np.append(first, second), return_inverse=True, return_counts=True)
    if len(ties) < 2:
        return None
    n, ranks = len(position), ties.cumsum() - (ties - 1) / 2
    excess = ranks[position[: len(first)]].sum() - len(first) * (n + 1) / 2
    variance = len(first) * len(second) / 12 * (n + 1 - (ties.astype(float) ** 3 - ties).sum() / (n * (n - 1)))
    return erfc(max(abs(excess) - 0.5, 0) / sqrt(2 * variance))


def contingency(counts: Floats) -> tuple[str, float] | None:
    """For two rows of counts: Pearson's test without correction, or Fisher's if an expected count is under 5."""
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        return None
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if expected.min() < 5:
        return "Fisher", _fisher(counts.astype(np.int64))
    return "chi-square", float(chdtrc(counts.shape[1] - 1, ((counts - expected) ** 2 / expected).sum()))


def _fisher(counts: np.ndarray) -> float:
    """The probability of the tables that are no likelier than this one; from seeded draws if they are very many."""
    counts = counts[np.argsort(counts.sum(axis=1))][:, np.argsort(counts.sum(axis=0))]
    totals, drawn = counts.sum(axis=0), int(counts[0].sum())

    def log_ways(total: np.ndarray, chosen: np.ndarray | int) -> Floats:
        return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)

    observed = log_ways(totals, counts[0]).sum() + 1e-7
    used, ways = np.zeros(1, np.int64), np.zeros(1)
    for total in totals[:-1]:
        options = np.arange(min(total, drawn) + 1)
        if len(used) * len(options) > MOST_TABLES:
            tables = np.random.default_rng(0).multivariate_hypergeometric(totals, drawn, DRAWS)
            return float((1 + (log_ways(totals, tables).sum(axis=1) <= observed).sum()) / (1 + DRAWS))
        used, ways = np.add.outer(used, options).ravel(), np.add.outer(ways, log_ways(total, options)).ravel()
        used, ways = used[used <= drawn], ways[used <= drawn]
    possible = drawn - used <= totals[-1]
    ways = ways[possible] + log_ways(totals[-1], drawn - used[possible])
    return min(1.0, float(np.exp(ways[ways <= observed] - log_ways(totals.sum(), drawn)).sum()))


def mean_difference(first: Floats, second: Floats) -> float | None:
    """Second less first, over the root of the mean variance (Austin 2009)."""
    if min(len(first), len(second)) < 2:
        return None
    difference = (second.mean() - first.mean()) / np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    return float(difference) if np.isfinite(difference) else None


def share_difference(counts: Floats) -> float | None:
    """Signed for two levels, and Yang and Dalton's (2012) Mahalanobis distance for more."""
    if not counts.all(axis=0).any():  # the groups share no level, so the difference is unbounded
        return None
    shares = (counts / counts.sum(axis=1, keepdims=True))[:, 1:]
    covariance = sum(np.diag(row) - np.outer(row, row) for row in shares) / 2
    gap = shares[1] - shares[0]
    distance = float(np.sqrt(max(gap @ np.linalg.pinv(covariance, hermitian=True) @ gap, 0)))
    return -distance if len(gap) == 1 and gap[0] < 0 else distance
