"""Puts a later extract's months, groups and alarms together."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cvaudit.arrays import Indices, Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.monitoring import Alarm, AlarmCode, ChartPoint, Completeness, Month, Watched
from cvaudit.monitoring import changes, cusum
from cvaudit.monitoring.measuring import Measurer
from cvaudit.monitoring.months import Calendar
from cvaudit.monitoring.patients import Patients
from cvaudit.monitoring.pending import Outcomes
from cvaudit.monitoring.shifts import WatchedColumn, shift_alarms
from cvaudit.stats.repeated_rows import design_effect

Groups = dict[str, dict[str, Mask]]  # column → level → the monitored rows that have it

_SUMMARIES = {
    AlarmCode.MORE_EVENTS: "More patients had the outcome than the model predicted, by more than chance explains.",
    AlarmCode.FEWER_EVENTS: "Fewer patients had the outcome than the model predicted, by more than chance explains.",
}


@dataclass(frozen=True, repr=False)
class LaterRows:
    """Every dated row that is new to the model, eligible or not."""

    cohort: Cohort
    dates: np.ndarray
    # By reason, the dates of all the rows that are not monitored. The run's own patients are among them.
    left_out_dates: dict[str, np.ndarray] = field(default_factory=dict)
    unreachable: dict[str, Mask] = field(default_factory=dict)  # by input, the values beyond the model's reach


class Watch:
    def __init__(
        self, patients: Patients, later: LaterRows, baseline: Gate, columns: list[str], model_error: float
    ) -> None:
        """`baseline` is the run's gate, and `columns` are those whose shifts are looked for."""
        self.patients = patients
        self.later = later
        self.baseline = baseline
        self.calendar = Calendar.spanning(later.dates)
        self.months = self.calendar.rows_by_month(patients.dates)
        self.later_months = self.calendar.rows_by_month(later.dates)
        self.outcomes = Outcomes.of(patients, self.months)
        self.completeness = self.outcomes.completeness
        self.measurer = Measurer(patients, self.outcomes.is_pending)
        self.left_out_months = {reason: self.calendar.numbers(dates) for reason, dates in later.left_out_dates.items()}
        self.columns: dict[str, WatchedColumn] = {}
        for name in columns:
            self.columns[name] = WatchedColumn(name, baseline, later.cohort, later.unreachable.get(name))
        self.dispersion = self._dispersion()
        self.charts = self._charts(model_error)

    def alarms(self, groups: Groups, reference: changes.Reference) -> tuple[Alarm, ...]:
        names = self.calendar.names
        found = []
        for code, chart in self.charts.items():
            for month in np.flatnonzero(chart.sounded):
                found.append(Alarm(code=code, period=names[month], message=_SUMMARIES[code], summary=_SUMMARIES[code]))
        found += self._changes(groups, reference)
        months = dict(zip(names, self.later_months, strict=True))
        found += shift_alarms(list(self.columns.values()), self.baseline, self.later.cohort.people, months)
        return tuple(sorted(found, key=lambda alarm: str(alarm.period)))

    def periods(self, groups: Groups) -> tuple[Month, ...]:
        return tuple(self._month(number, groups) for number in range(self.calendar.count))

    def measured_rows(self) -> Indices:
        """The known outcomes of the months that are not open."""
        is_measured = ~self.outcomes.is_pending
        for rows, completeness in zip(self.months, self.completeness, strict=True):
            if completeness is Completeness.OPEN:
                is_measured[rows] = False
        return np.flatnonzero(is_measured)

    def by_group(
        self, rows: Indices, groups: Groups, is_open: bool = False, only: str | None = None
    ) -> dict[str, dict[str, Watched]]:
        found: dict[str, dict[str, Watched]] = {}
        for column, levels in groups.items():
            found[column] = {}
            for level, has_level in levels.items():
                found[column][level] = Watched(**self.measurer.fields(rows[has_level[rows]], is_open, only))
        return found

    def _changes(self, groups: Groups, reference: changes.Reference) -> Iterator[Alarm]:
        names = self.calendar.names
        is_measured = np.zeros(len(self.patients.cohort), bool)
        is_measured[self.measured_rows()] = True
        months = [rows[is_measured[rows]] for rows in self.months]
        yield from changes.measure_alarms(self.measurer, dict(zip(names, months, strict=True)), reference)
        counts = {}
        for column, levels in groups.items():
            counts[column] = changes.GroupCounts(levels, months, self.outcomes.observed, self.patients.risks)
        yield from changes.group_alarms(counts, names, reference, self.dispersion)

    def _month(self, number: int, groups: Groups) -> Month:
        rows = self.months[number]
        later_rows = self.later_months[number]
        is_open = self.completeness[number] is Completeness.OPEN
        points = {}
        for code, chart in self.charts.items():
            points[code.value] = ChartPoint(peak=chart.peaks[number], limit=chart.limits[number])
        left_out = self._left_out(number)
        return Month(
            period=self.calendar.names[number],
            completeness=self.completeness[number],
            left_out=sum(left_out.values()),
            left_out_by_reason=left_out,
            charts=points,
            columns={name: column.mix(later_rows) for name, column in self.columns.items()},
            groups=self.by_group(rows, groups, is_open, only="oe"),
            **self.measurer.fields(rows, is_open),
        )

    def _left_out(self, number: int) -> dict[str, int]:
        """A month's rows under each reason that it has."""
        rows = {reason: int((months == number).sum()) for reason, months in self.left_out_months.items()}
        return {reason: count for reason, count in rows.items() if count}

    def _dispersion(self) -> float:
        """How many times the variance of a count of events exceeds that of independent, uncensored patients."""
        is_known = ~self.outcomes.is_pending
        if not is_known.any():
            return 1.0
        residuals = (self.outcomes.observed - self.patients.risks)[is_known]
        # Centred, so that a drift is not taken for likeness among a patient's rows.
        of_repeats = design_effect(residuals - residuals.mean(), self.patients.cohort.people[is_known])
        return round(of_repeats * self.outcomes.event_weight, 2)

    def _charts(self, model_error: float) -> dict[AlarmCode, cusum.Chart]:
        dates, risks = self.patients.dates, self.patients.risks
        days = cusum.Days(dates, self.calendar.numbers(dates), self.calendar.count, risks)
        limits = cusum.control_limits(days, model_error, self.dispersion)
        charts = {}
        for code, odds_ratio in cusum.ODDS_RATIOS.items():
            charts[code] = cusum.chart(days, self.outcomes.least_alarming(code, risks), odds_ratio, limits[code])
        return charts
