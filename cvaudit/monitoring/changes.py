"""Alarms for changes that leave the number of events as predicted: in the AUC, the calibration slope or one group.

Each is a test against development that is made again as months are added. Bonferroni's correction allows for every
look in a year, and a change must also be large enough to matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtri

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.monitoring import Alarm, AlarmCode
from cvaudit.monitoring.cusum import MONTHS_IN_YEAR
from cvaudit.monitoring.measuring import Measurer
from cvaudit.stats.counts import Z

FALSE_ALARMS = 0.003  # in a year, for each of the three

FEWEST_IN_STRETCH = 100  # events, and as many non-events: the usual least for a validation
STRETCHES_POOLED = (1, 4)  # the latest alone shows a sudden change, and several together a smaller one

GROUP_MONTHS = (1, 3, 6)  # likewise
LEAST_GROUP_RATIO = 1.5  # or its inverse
FEWEST_GROUP_EVENTS = 10  # in anything that a group is compared with


class Known(NamedTuple):
    value: float
    error: float  # its standard error; for observed ÷ expected, that of its log


@dataclass(frozen=True)
class Reference:
    """What development found."""

    measures: dict[str, Known] = field(default_factory=dict)
    group_ratios: dict[str, dict[str, Known]] = field(default_factory=dict)  # column → level → observed ÷ expected
    name: str = "development"  # what an alarm calls it


class WatchedMeasure(NamedTuple):
    code: AlarmCode
    least_change: float
    may_rise: bool  # whether a rise is a fault too
    message: str  # {} takes the name of the reference


MEASURES = {
    "auc": WatchedMeasure(
        AlarmCode.LOWER_AUC,
        least_change=0.05,
        may_rise=False,
        message="The model ranks patients worse than in {}: its AUC fell by more than chance explains.",
    ),
    "calibration_slope": WatchedMeasure(
        AlarmCode.SLOPE_SHIFT,
        least_change=0.2,
        may_rise=True,
        message="The calibration slope moved from that of {}, by more than chance explains.",
    ),
}


def standard_error(estimate: Estimate) -> float | None:
    if estimate.low is None or estimate.high is None or estimate.high <= estimate.low:
        return None
    return (estimate.high - estimate.low) / (2 * Z)


def measure_alarms(measurer: Measurer, months: dict[str, Indices], reference: Reference) -> Iterator[Alarm]:
    """`months` holds the rows that are measured."""
    history: dict[str, list[Known]] = {key: [] for key in reference.measures}
    for period, rows in _stretches(measurer.had_event, months):
        scored = measurer.scored(rows)
        for key, before in reference.measures.items():
            estimate = scored.estimate(key)
            error = standard_error(estimate)
            if estimate.estimate is None or error is None:
                continue
            history[key].append(Known(estimate.estimate, error))
            measure = MEASURES[key]
            if any(_has_moved(measure, before, _mean(history[key][-count:])) for count in STRETCHES_POOLED):
                message = measure.message.format(reference.name)
                yield Alarm(code=measure.code, period=period, message=message, summary=message)


def _stretches(had_event: Mask, months: dict[str, Indices]) -> Iterator[tuple[str, Indices]]:
    """Months are joined until they can bear a test. Each stretch is named after its last."""
    rows = np.empty(0, np.intp)
    for period, own in months.items():
        rows = np.concatenate([rows, own])
        events = int(had_event[rows].sum())
        if min(events, len(rows) - events) >= FEWEST_IN_STRETCH:
            yield period, rows
            rows = np.empty(0, np.intp)


def _mean(estimates: list[Known]) -> Known:
    values, errors = np.array(estimates).T
    return Known(float(values.mean()), sqrt(errors @ errors) / len(estimates))


def _has_moved(measure: WatchedMeasure, before: Known, now: Known) -> bool:
    fall = before.value - now.value
    change = abs(fall) if measure.may_rise else fall
    sides = 2 if measure.may_rise else 1
    critical = -ndtri(FALSE_ALARMS / (MONTHS_IN_YEAR * len(STRETCHES_POOLED) * sides))
    return bool(change >= measure.least_change and change > critical * hypot(before.error, now.error))


class GroupCounts:
    """The observed and expected events of one column's levels, as arrays of level × month."""

    def __init__(self, levels: dict[str, Mask], months: list[Indices], observed: Floats, risks: Floats) -> None:
        self.names = list(levels)
        self.observed = np.zeros((len(levels), len(months)))
        self.expected = np.zeros_like(self.observed)
        for level, has_level in enumerate(levels.values()):
            for month, rows in enumerate(months):
                own = rows[has_level[rows]]
                self.observed[level, month] = max(observed[own].sum(), 0)  # a pseudo-value may be negative
                self.expected[level, month] = risks[own].sum()

    def ratios_before(self, month: int, dispersion: float) -> dict[str, Known]:
        observed = self.observed[:, :month].sum(axis=1)
        expected = self.expected[:, :month].sum(axis=1)
        ratios = {}
        for level in np.flatnonzero((observed >= FEWEST_GROUP_EVENTS) & (expected > 0)):
            ratios[self.names[level]] = Known(observed[level] / expected[level], sqrt(dispersion / observed[level]))
        return ratios

    def moved(self, months: slice, before: dict[str, Known], dispersion: float, p: float) -> Iterator[tuple[str, bool]]:
        """Each level that changed when the others did not, and whether it has more events than before."""
        names = [name for name in self.names if name in before]
        if len(names) < 2:
            return
        positions = [self.names.index(name) for name in names]
        ratios, errors = np.array([before[name] for name in names]).T
        observed = self.observed[positions, months].sum(axis=1)
        as_before = self.expected[positions, months].sum(axis=1) * ratios
        for level, name in enumerate(names):
            others = np.arange(len(names)) != level
            others_observed = observed[others].sum()
            if others_observed < FEWEST_GROUP_EVENTS or not as_before[level]:
                continue
            others_change = others_observed / as_before[others].sum()
            own_change = observed[level] / as_before[level]
            if _is_slight(own_change) or _is_slight(own_change / others_change):
                continue
            weighted_errors = errors[others] * as_before[others] / as_before[others].sum()
            variance = errors[level] ** 2 + weighted_errors @ weighted_errors + dispersion / others_observed
            if _tail(observed[level] / dispersion, as_before[level] * others_change / dispersion, variance) < p:
                yield name, bool(own_change > others_change)


def _is_slight(ratio: float) -> bool:
    return 1 / LEAST_GROUP_RATIO < ratio < LEAST_GROUP_RATIO


def _tail(count: float, mean: float, variance: float) -> float:
    """The chance of a count so far to its side of a Poisson mean whose log has this variance: a negative binomial."""
    size = 1 / variance
    share = size / (size + mean)
    if count < mean:
        return float(betainc(size, count + 1, share))
    return float(betainc(count, size + 1, 1 - share))


def group_alarms(
    groups: dict[str, GroupCounts], periods: list[str], reference: Reference, dispersion: float
) -> Iterator[Alarm]:
    """A column that development did not measure, such as the site, is compared with its own earlier months."""
    levels = sum(len(counts.names) for counts in groups.values())
    sides = 2
    p = FALSE_ALARMS / (MONTHS_IN_YEAR * len(GROUP_MONTHS) * max(levels, 1) * sides)
    for column, counts in groups.items():
        for month in np.flatnonzero(counts.expected.any(axis=0)).tolist():
            moved: dict[str, bool] = {}
            for length in GROUP_MONTHS:
                first = max(month + 1 - length, 0)
                before = reference.group_ratios.get(column) or counts.ratios_before(first, dispersion)
                moved.update(counts.moved(slice(first, month + 1), before, dispersion, p))
            for level, has_more in moved.items():
                yield _group_alarm(column, level, has_more, periods[month])


def _group_alarm(column: str, level: str, has_more: bool, period: str) -> Alarm:
    change = f"observed ÷ expected {'rose' if has_more else 'fell'} against the other groups"
    return Alarm(
        code=AlarmCode.GROUP_SHIFT,
        column=column,
        level=level,
        period=period,
        message=f"Where {column} is “{level}”, {change}, by more than chance explains.",
        summary=f"In a group by {column}, observed ÷ expected moved against the others, by more than chance explains.",
    )
