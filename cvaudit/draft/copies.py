"""Finds a predictor that only repeats an earlier one, as weight in pounds does weight in kilos, or 1 and 0 do sex."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import MOST_PREDICTOR_LEVELS
from cvaudit.evidence.base import NUMERIC_TYPES

SAME_CORRELATION = 0.999  # allows for rounding; two readings of one thing on a patient never agree so well
FEWEST_ROWS = 20  # fewer can lie on a line by chance
ROWS_TRIED_FIRST = 300  # enough to dismiss nearly every pair of columns
COLUMNS_AT_ONCE = 200  # set against all earlier ones; this bounds the memory
ROUNDING_SHARE = 1e-9  # of a sum of squares; a smaller spread is only rounding, in a column that is constant


def rescaled_copies(predictors: Sequence[Proposal]) -> Iterator[tuple[Proposal, Proposal]]:
    """Each copy, with its original."""
    numeric = [each for each in predictors if each.type in NUMERIC_TYPES]
    if len(numeric) < 2:
        return
    first_rows = _centred([each.parsed().values[each.cells.codes[:ROWS_TRIED_FIRST]] for each in numeric])
    for start in range(0, len(numeric), COLUMNS_AT_ONCE):
        end = start + COLUMNS_AT_ONCE
        may_be_same = _are_same(first_rows[start:end], first_rows[:end])
        for later, earlier in np.argwhere(np.tril(may_be_same, start - 1)):
            pair = (numeric[start + later], numeric[earlier])
            all_rows = _centred([each.modelled_values() for each in pair])
            if _are_same(all_rows[:1], all_rows[1:]).item():
                yield pair


def recoded_copies(predictors: Sequence[Proposal]) -> Iterator[tuple[Proposal, Proposal]]:
    """Each column that groups the rows just as an earlier one does, with that one. Two numbers may both be needed."""
    first_of_grouping: dict[bytes, Proposal] = {}
    for proposal in predictors:
        groups, values = pd.factorize(proposal.modelled_values())  # numbered as they first appear
        if len(groups) < FEWEST_ROWS or len(values) > MOST_PREDICTOR_LEVELS:
            continue
        original = first_of_grouping.setdefault(sha256(groups.tobytes()).digest(), proposal)
        are_both_numbers = proposal.type in NUMERIC_TYPES and original.type in NUMERIC_TYPES
        if original is not proposal and not are_both_numbers:
            yield proposal, original


def _centred(columns: Sequence[Floats]) -> Floats:
    """A row for each column. Sums of squares about the median keep their precision, however large the values."""
    values = np.array(columns)
    medians = np.ma.median(np.ma.masked_invalid(values), axis=1, keepdims=True)
    return values - medians.filled(0)


def _are_same(some: Floats, others: Floats) -> Mask:
    """For each pair, by its correlation in the rows that have both. pandas takes many times as long over this."""
    has_x = np.isfinite(some).astype(float)
    has_y = np.isfinite(others).astype(float).T
    x = np.nan_to_num(some)
    y = np.nan_to_num(others).T
    rows = has_x @ has_y
    sum_x = x @ has_y
    sum_y = has_x @ y
    squares_x = x**2 @ has_y
    squares_y = has_x @ y**2
    with np.errstate(all="ignore"):
        spread_x = squares_x - sum_x**2 / rows
        spread_y = squares_y - sum_y**2 / rows
        correlations = (x @ y - sum_x * sum_y / rows) / np.sqrt(spread_x) / np.sqrt(spread_y)
    both_vary = (spread_x > ROUNDING_SHARE * squares_x) & (spread_y > ROUNDING_SHARE * squares_y)
    return (rows >= FEWEST_ROWS) & both_vary & (np.abs(correlations) >= SAME_CORRELATION)
