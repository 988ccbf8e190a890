"""Applies a parsed condition to typed rows."""

import operator

import numpy as np
import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.extract.utc_offsets import clock_difference
from cvaudit.study.conditions import IS_MISSING, IS_NOT_MISSING, Comparison, Condition
from cvaudit.study.spelling import name_key

_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(condition: Condition, values: pd.DataFrame, unread: pd.DataFrame | None = None) -> tuple[Mask, Mask]:
    """The rows that meet the condition and those that break it. Where a missing value decides, a row is in neither.

    `unread` marks the cells of which nothing is known, not even whether they are missing.
    """
    met = np.zeros(len(values), bool)
    broken = np.ones(len(values), bool)
    for group in condition.alternatives:
        outcomes = [_judge(part, values, unread) for part in group]
        met |= np.logical_and.reduce([true for true, _ in outcomes])
        broken &= np.logical_or.reduce([false for _, false in outcomes])
    return met, broken


def _judge(part: Comparison | Condition, values: pd.DataFrame, unread: pd.DataFrame | None) -> tuple[Mask, Mask]:
    if isinstance(part, Condition):
        return evaluate(part, values, unread)
    if unread is None:
        return _compare(part, values)
    is_read = ~unread[part.column].to_numpy()
    if part.other:
        is_read &= ~unread[part.other].to_numpy()
    if not is_read.any():
        return is_read, is_read  # a column that is absent has no type to compare by
    true, false = _compare(part, values)
    return true & is_read, false & is_read


def _compare(comparison: Comparison, values: pd.DataFrame) -> tuple[Mask, Mask]:
    """The rows in which the comparison is known to be true, and those in which it is known to be false."""
    left = values[comparison.column]
    known = left.notna().to_numpy()
    if comparison.operator == IS_MISSING:
        return ~known, known
    if comparison.operator == IS_NOT_MISSING:
        return known, ~known
    if comparison.other:
        right = values[comparison.other]
        known = known & right.notna().to_numpy()
        clocks_apart = clock_difference(values, comparison.column, comparison.other)
        holds = _compare_columns(left, comparison.operator, right, clocks_apart).to_numpy(bool)
    else:
        holds = _compare_with_values(left, comparison).to_numpy(bool)
    return holds & known, ~holds & known


def _compare_with_values(column: pd.Series, comparison: Comparison) -> pd.Series:
    wanted = comparison.values
    if isinstance(column.dtype, pd.StringDtype):
        # Text matches as names and levels do, whatever its case and spacing.
        column = column.map(name_key, na_action="ignore")
        wanted = tuple(name_key(str(value)) for value in wanted)
    elif _holds_dates(column) and all(value == pd.Timestamp(value).normalize() for value in wanted):
        column = column.dt.normalize()  # a date without a time means that whole day
    if comparison.operator == "in":
        return column.isin(wanted)
    return _OPERATORS[comparison.operator](column, wanted[0])


def _compare_columns(left: pd.Series, symbol: str, right: pd.Series, clocks_apart: pd.Series | None) -> pd.Series:
    if clocks_apart is not None:
        right = right + clocks_apart
    if isinstance(left.dtype, pd.CategoricalDtype) or isinstance(right.dtype, pd.CategoricalDtype):
        left = left.astype(str)
        right = right.astype(str)
    elif _holds_dates(left) and symbol in ("<=", ">="):
        # A date without a time may be any moment of its day, so times count only where both sides have one.
        left_day = left.dt.normalize()
        right_day = right.dt.normalize()
        both_timed = (left != left_day) & (right != right_day)
        if clocks_apart is not None:
            both_timed |= clocks_apart != pd.Timedelta(0)
        left = left.where(both_timed, left_day)
        right = right.where(both_timed, right_day)
    return _OPERATORS[symbol](left, right)


def _holds_dates(column: pd.Series) -> bool:
    return pd.api.types.is_datetime64_any_dtype(column.dtype)
