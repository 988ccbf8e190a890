"""Checked, typed rows: what the gate hands to the analysis."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cvaudit.study.conditions import Comparison, Condition
from cvaudit.study.schema import Schema
from cvaudit.study.spelling import name_key

Mask = NDArray[np.bool_]

_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, repr=False)
class Cohort:
    """Both frames are indexed by the row's position in its extract, from 0.

    `values` has a column for each declared one: float64 for numbers, integers and binaries, a Categorical of the
    declared levels, datetime64, or str. A missing or unreadable cell is NaN; an implausible one keeps its value.
    """

    schema: Schema
    values: pd.DataFrame
    implausible: pd.DataFrame  # booleans, for the columns that have any
    ids: pd.Series | None = None  # text of the schema's `id` column
    patients: pd.Series | None = None  # text of the schema's `patient` column

    def __len__(self) -> int:
        return len(self.values)

    @property
    def outcome(self) -> NDArray[np.float64]:
        return self.values[self.schema.outcome_name].to_numpy()

    @property
    def events(self) -> int:
        return int((self.outcome == 1).sum())

    @property
    def people(self) -> NDArray[np.intp]:
        """A number from 0 for each row's person. Without a `patient` column, every row is one."""
        if self.patients is None:
            return np.arange(len(self))
        return pd.factorize(self.patients, use_na_sentinel=False)[0]

    def where(self, kept: Mask) -> "Cohort":
        ids, patients = (None if column is None else column[kept] for column in (self.ids, self.patients))
        return Cohort(self.schema, self.values[kept], self.implausible[kept], ids, patients)

    def blanked(self, columns: Iterable[str]) -> "Cohort":
        """With the implausible values of these columns made missing."""
        flagged = [name for name in columns if name in self.implausible]
        values = self.values.copy(deep=False)
        for name in flagged:
            values[name] = values[name].mask(self.implausible[name])
        return replace(self, values=values, implausible=self.implausible.drop(columns=flagged))

    def complete(self, columns: Iterable[str]) -> Mask:
        return self.values[list(columns)].notna().all(axis=1).to_numpy()


def evaluate(condition: Condition, values: pd.DataFrame) -> tuple[Mask, Mask]:
    """The rows that meet the condition and those that break it. Where a missing value decides, a row is in neither."""
    met, broken = np.zeros(len(values), bool), np.ones(len(values), bool)
    for group in condition.alternatives:
        outcomes = [_compare(comparison, values) for comparison in group]
        met |= np.logical_and.reduce([true for true, _ in outcomes])
        broken &= np.logical_or.reduce([false for _, false in outcomes])
    return met, broken


def _compare(comparison: Comparison, values: pd.DataFrame) -> tuple[Mask, Mask]:
    left = values[comparison.column]
    known = left.notna().to_numpy()
    wanted = comparison.values
    if isinstance(left.dtype, pd.StringDtype) and not comparison.other:  # text matches as names and levels do
        left, wanted = left.map(name_key, na_action="ignore"), tuple(name_key(str(value)) for value in wanted)
    right: Any = wanted[0] if wanted else None
    if comparison.other:
        right = values[comparison.other]
        known = known & right.notna().to_numpy()
        if isinstance(left.dtype, pd.CategoricalDtype) or isinstance(right.dtype, pd.CategoricalDtype):
            left, right = left.astype(str), right.astype(str)
        elif left.dtype.kind == "M" and comparison.operator in ("<=", ">="):
            # A date without a time may be any moment of its day.
            days = left.dt.normalize(), right.dt.normalize()
            timed = (left != days[0]) & (right != days[1])
            left, right = left.where(timed, days[0]), right.where(timed, days[1])
    elif left.dtype.kind == "M" and all(value == pd.Timestamp(value).normalize() for value in comparison.values):
        left = left.dt.normalize()  # a date without a time means that whole day
    true = left.isin(wanted) if comparison.operator == "in" else _OPERATORS[comparison.operator](left, right)
    return true.to_numpy(bool) & known, ~true.to_numpy(bool) & known
