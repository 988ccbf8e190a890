"""Which of the columns that eligibility reads are watched. A fault in one changes who is monitored."""

from collections.abc import Sequence

import numpy as np

from cvaudit.cohort.cohort import Cohort
from cvaudit.study.conditions import Condition

MOST_YEARS_APART = 1  # a financial year may be named after the calendar year before or after
LEAST_SHARE_OF_YEARS = 0.95  # of a column's values, for it to be the year; a few may be mistyped


def watched_for_eligibility(conditions: Sequence[Condition], later: Cohort, dates: np.ndarray, by: str) -> list[str]:
    """The extract's own columns, without those that change as time passes although nothing is wrong."""
    schema = later.schema
    read: list[str] = []
    for condition in conditions:
        read += condition.columns
    # Recent outcomes are pending, and rows that lack `by` have no month.
    never_watched = {by, *later.outcome.columns, *schema.derived}
    names = [name for name in schema.with_sources(read) if name not in never_watched]
    return [name for name in names if not _is_the_year(name, later, dates)]


def _is_the_year(name: str, later: Cohort, dates: np.ndarray) -> bool:
    if not later.schema.columns[name].is_numeric:
        return False
    values = later.values[name].to_numpy(float)
    is_recorded = ~np.isnan(values)
    if not is_recorded.any():
        return False
    years = dates.astype("datetime64[Y]").astype(str).astype(int)
    is_near = np.abs(values - years)[is_recorded] <= MOST_YEARS_APART
    return bool(is_near.mean() >= LEAST_SHARE_OF_YEARS)
