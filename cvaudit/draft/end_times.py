"""Finds a number that is the end of follow-up on another clock, such as the age at exit beside the age at entry."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cvaudit.draft.proposal import Proposal
from cvaudit.evidence.base import NUMERIC_TYPES

GAP_CORRELATION = 0.95  # of a difference with the follow-up time; it allows for ages in whole years
FEWEST_ROWS = 30  # fewer can agree by chance, among so many pairs
ROWS_TRIED = 2_000
MOST_COLUMNS = 300  # pairs grow with their square, and wider tables hold assays more than clocks


def end_times(candidates: Sequence[Proposal], follow_up: Proposal) -> Iterator[tuple[Proposal, Proposal]]:
    """Each end, with the start from which it differs by the follow-up time. Neither alone need give anything away."""
    numeric = [each for each in candidates if each.type in NUMERIC_TYPES][:MOST_COLUMNS]
    columns = [each.row_values()[:ROWS_TRIED] for each in (follow_up, *numeric)]
    covariances = pd.DataFrame(np.column_stack(columns)).dropna(subset=[0]).cov(min_periods=FEWEST_ROWS).to_numpy()
    time_variance = covariances[0, 0]
    with_time = covariances[0, 1:]
    between = covariances[1:, 1:]
    variances = between.diagonal()

    # Row × column is the difference of those two.
    gap_variances = np.add.outer(variances, variances) - 2 * between
    gaps_with_time = np.subtract.outer(with_time, with_time)
    with np.errstate(all="ignore"):
        correlations = gaps_with_time / np.sqrt(gap_variances * time_variance)
    for end, start in np.argwhere(correlations >= GAP_CORRELATION):
        if _differ_by(numeric[end], numeric[start], follow_up):
            yield numeric[end], numeric[start]


def _differ_by(end: Proposal, start: Proposal, follow_up: Proposal) -> bool:
    """Covariances of columns with different gaps are only a guide, so the pair is tried on its own rows."""
    gaps = pd.Series(end.row_values() - start.row_values())
    with np.errstate(all="ignore"):
        return bool(gaps.corr(pd.Series(follow_up.row_values()), min_periods=FEWEST_ROWS) >= GAP_CORRELATION)
