"""Case mix and missingness against the run's extract, judged by the gate's own shifts.

The gate compares one extract with another, once. Here every column is compared every month, on few rows, and a patient
may come twice. So a shift that the gate finds must also pass an exact test that allows for all three.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.groups import has_level
from cvaudit.evidence import stated
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, Histogram
from cvaudit.evidence.gate import Distribution, Finding, Gate
from cvaudit.evidence.monitoring import Alarm, AlarmCode, ColumnMix
from cvaudit.gate.baseline.added import BASELINE
from cvaudit.gate.baseline.shifts import MISSING_SHIFT, shifted_distribution, shifted_missingness
from cvaudit.monitoring.cusum import MONTHS_IN_YEAR
from cvaudit.monitoring.patients import implausible_rows
from cvaudit.stats.counts import fisher_p

FALSE_ALARMS = 0.01  # in a year, shared among all months, columns and tests
TESTS_OF_A_COLUMN = 2  # its gaps, and its distribution; one that has implausible values gets a third

_UNUSABLE = -1  # in place of a bin: the value is missing or implausible


@dataclass(frozen=True)
class Strictness:
    p: float  # below which one column's shift in one month is beyond chance
    rows_alike_before: float  # how many rows count as one, since they are of one patient
    rows_alike_now: float

    def is_beyond_chance(self, before: Indices, rows_before: int, now: Indices, rows_now: int) -> bool:
        """Whether any of these counts has changed its share, by Fisher's test with Bonferroni's correction."""
        for part_before, part_now in zip(before.tolist(), now.tolist(), strict=True):
            old = np.array([part_before, rows_before - part_before]) / self.rows_alike_before
            new = np.array([part_now, rows_now - part_now]) / self.rows_alike_now
            if fisher_p(np.round([old, new])) < self.p / len(now):
                return True
        return False


class WatchedColumn:
    """A column's later values, put in the bins or levels that the run's gate counted. Text and dates have neither."""

    def __init__(self, name: str, gate: Gate, later: Cohort, is_unreachable: Mask | None = None) -> None:
        """`is_unreachable` marks the values that are implausible to the model, although the gate may pass them."""
        self.name = name
        quality = gate.columns[name]
        self.rows_before = gate.rows or 0
        self.missing_before = quality.missing or 0
        self.quality_before = quality
        self.before = quality.distribution
        histogram = self.before.histogram
        self.counts_before = np.array(histogram.counts if histogram else list(self.before.levels.values()), int)

        cells = later.values[name]
        self.is_missing = cells.isna().to_numpy()
        # The run counted only what its gate flagged, so only that is compared with it.
        self.is_flagged = implausible_rows(later, name)
        self.is_implausible = self.is_flagged if is_unreachable is None else self.is_flagged | is_unreachable
        is_valid = ~self.is_missing & ~self.is_flagged
        self.numbers: Floats | None = None
        self.bins = np.full(len(later), _UNUSABLE)
        if histogram:
            self.numbers = cells.to_numpy(float)
            self.bins[is_valid] = np.searchsorted(histogram.edges[1:-1], self.numbers[is_valid], "right")
        for position, level in enumerate(self.before.levels):
            self.bins[has_level(cells, later.schema.columns[name], level).to_numpy(bool)] = position

    @property
    def mix_before(self) -> ColumnMix:
        median = self.before.quartiles.median if self.before.quartiles else None
        return ColumnMix(rows=self.rows_before, missing=self.missing_before, median=median, levels=self.before.levels)

    def mix(self, rows: Indices) -> ColumnMix:
        counts = self._counts(rows)
        missing = int(self.is_missing[rows].sum())
        mix = ColumnMix(rows=len(rows), missing=missing, implausible=int(self.is_implausible[rows].sum()))
        if counts.sum() < FEWEST_ROWS_SHOWN or not self.counts_before.any():
            return mix
        gaps = self._compared(counts) / counts.sum() - self._compared(self.counts_before) / self.counts_before.sum()
        median = None
        if self.numbers is not None:
            median = float(np.median(self.numbers[rows[self.bins[rows] != _UNUSABLE]]))
        found = {"distance": float(np.abs(gaps).max()), "median": median, "levels": self._distribution(counts).levels}
        return mix.model_copy(update=found)

    def alarms(self, rows: Indices, period: str, strictness: Strictness) -> Iterator[Alarm]:
        missing = int(self.is_missing[rows].sum())
        for found in shifted_missingness(self.name, self.missing_before, self.rows_before, missing, len(rows)):
            if strictness.is_beyond_chance(
                np.array([self.missing_before]), self.rows_before, np.array([missing]), len(rows)
            ):
                yield _alarm(AlarmCode.MISSING_SHIFT, found, period)
        yield from self._implausible_alarm(rows, period, strictness)

        counts = self._counts(rows)
        if not counts.any():
            return
        for found in shifted_distribution(self.name, self.before, self._distribution(counts)):
            before = self._compared(self.counts_before)
            if strictness.is_beyond_chance(before, self.counts_before.sum(), self._compared(counts), counts.sum()):
                yield _alarm(AlarmCode.DISTRIBUTION_SHIFT, found, period)

    def _implausible_alarm(self, rows: Indices, period: str, strictness: Strictness) -> Iterator[Alarm]:
        """Flagged values are neither gaps nor in any bin, so the other two tests are blind to them."""
        now = int(self.is_flagged[rows].sum())
        if not now:
            return
        before = self.quality_before.implausible or 0
        if now / len(rows) - before / self.rows_before < MISSING_SHIFT:
            return
        if not strictness.is_beyond_chance(np.array([before]), self.rows_before, np.array([now]), len(rows)):
            return
        summary = f"The share of {self.name} that the gate finds implausible has risen since the baseline"
        share_before = stated.percent("share implausible", before, self.rows_before, group=BASELINE)
        share_now = stated.percent("share implausible", now, len(rows))
        message = stated.worded("{}: from {} to {}.", summary, share_before, share_now)
        yield Alarm(
            code=AlarmCode.IMPLAUSIBLE_SHIFT,
            column=self.name,
            period=period,
            message=str(message),
            summary=f"{summary}.",
            stated=message.numbers,
        )

    def _counts(self, rows: Indices) -> Indices:
        bins = self.bins[rows]
        return np.bincount(bins[bins != _UNUSABLE], minlength=len(self.counts_before))

    def _compared(self, counts: Indices) -> Indices:
        """For a number, the rows up to each edge. Otherwise those of each level."""
        return counts.cumsum() if self.before.histogram else counts

    def _distribution(self, counts: Indices) -> Distribution:
        if self.before.histogram:
            return Distribution(histogram=Histogram(edges=self.before.histogram.edges, counts=counts.tolist()))
        return Distribution(levels=dict(zip(self.before.levels, counts.tolist(), strict=True)))


def shift_alarms(
    columns: list[WatchedColumn], gate: Gate, people: Indices, months: dict[str, Indices]
) -> Iterator[Alarm]:
    """`people` and `months` are those of the later rows. A patient's rows are taken to be copies of each other."""
    with_flags = [each for each in columns if each.is_flagged.any()]
    tests = TESTS_OF_A_COLUMN * len(columns) + len(with_flags)
    p = FALSE_ALARMS / (MONTHS_IN_YEAR * max(tests, 1))
    # The run kept only the mean number of rows for each patient. This is what it gives if returns come at random.
    mean_rows = (gate.rows or 0) / gate.patients if gate.patients else 1
    rows_alike_before = max(2 * mean_rows - 1, _rows_alike(people)) if mean_rows > 1 else 1
    for period, rows in months.items():
        if not len(rows):
            continue
        strictness = Strictness(p, rows_alike_before, _rows_alike(people[rows]))
        for each in columns:
            yield from each.alarms(rows, period, strictness)


def _rows_alike(people: Indices) -> float:
    """Kish's design effect, where a person's rows are copies."""
    _, rows = np.unique(people, return_counts=True)
    return float(rows @ rows / rows.sum())


def _alarm(code: AlarmCode, found: Finding, period: str) -> Alarm:
    numbers = (*found.stated_in_summary, *found.stated)
    return Alarm(
        code=code, column=found.column, period=period, message=found.statement, summary=found.summary, stated=numbers
    )
