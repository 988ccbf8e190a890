"""Counts the implausible values of the rows that were scored. Their risks look like any others."""

import numpy as np

from cvaudit.arrays import Indices, Mask
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.monitoring import ImplausibleValues

MANY_SHARE = 0.05  # of the rows; slips of typing are far rarer, so this suggests another unit or a code


def implausible_values(flags: dict[str, Mask], months: dict[str, Indices]) -> dict[str, ImplausibleValues]:
    """`flags` marks each input's implausible values."""
    found = {}
    for name, is_implausible in flags.items():
        if is_implausible.any():
            with_many = [period for period, rows in months.items() if _are_many(is_implausible[rows])]
            found[name] = ImplausibleValues(rows=int(is_implausible.sum()), months_with_many=tuple(with_many))
    return found


def often_implausible(flags: dict[str, Mask], counted: dict[str, ImplausibleValues]) -> tuple[str, ...]:
    """A new fault is lost in the total of a long extract, and an old one in small months, so either will do."""
    return tuple(name for name, values in counted.items() if values.months_with_many or _are_many(flags[name]))


def _are_many(is_implausible: Mask) -> bool:
    count = np.count_nonzero(is_implausible)
    return bool(count >= FEWEST_ROWS_SHOWN and count >= MANY_SHARE * len(is_implausible))
