"""A model on later patients: its months, its groups and its case mix."""

from collections.abc import Iterator

from cvaudit.evidence.monitoring import ColumnMix, Month, Watched
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.measures.measure import Measure
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.place import ROOT, Place
from cvaudit.quantities.precision import PERCENT, POINTS, decimals, significant
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.topics.performance import scored

LATER = "monitored"  # what a scope calls the later patients

_MEDIAN = significant(3)


def monitoring(results: Results) -> Iterator[Quantity]:
    watched = results.monitoring
    if watched is None:
        return
    measures = dict(studied_outcome(results.gate).measures.items())
    earlier = OwnSet.EVALUATION.value if watched.is_given else OwnSet.DEVELOPMENT.value
    at = ROOT.under("monitoring", cohort=LATER)
    yield at.count("n", "Rows monitored", watched.n)
    yield at.count("events", "Events", watched.events)
    yield at.count("pending", "Outcomes pending", watched.pending)
    yield at.count("reused_ids", "Rows whose identifier seems to have been reused", watched.reused_ids)
    yield at.number("model_error", "Relative standard error of the model's mean risk", watched.model_error, PERCENT)
    yield at.number("dispersion", "Rise in variance from repeats and censoring", watched.dispersion, decimals(2))
    for index, step in enumerate(watched.left_out):
        yield at.under("left_out", index).count("rows", step.reason, step.rows)
    for name, values in watched.implausible.items():
        within = at.under("implausible", name)
        yield within.count("rows", f"{name}, implausible values", values.rows)
        yield within.share("share", f"{name}, share of monitored rows implausible", values.rows, watched.n)
    for reason, rows in watched.reasons_in_left_out_months.items():
        yield at.under("left_out_months").count(reason, f"{reason}, in the months with no row monitored", rows)
    for index, month in enumerate(watched.periods):
        yield from _month(at.under("periods", index, group=month.period), month, measures)
    for index, alarm in enumerate(watched.alarms):
        for position, number in enumerate(alarm.stated):
            within = at.under("alarms", index, "stated", group=number.group or alarm.period)
            yield within.number(position, f"{alarm.column}, {number.label}", number.estimate, number.precision)

    yield from _watched(at.under("overall"), watched.overall, measures)
    yield from _groups(at.under("groups"), watched.groups, measures)
    yield from _watched(at.under("development", cohort=earlier), watched.development, measures)
    for column, levels in watched.development_groups.items():
        for level, scores in levels.items():
            within = at.under("development_groups", column, level, cohort=earlier, group=f"{column}: {level}")
            yield from scored(within, scores, measures)
    yield from _columns(at.under("columns"), watched.columns)
    yield from _columns(at.under("eligibility_columns"), watched.eligibility_columns)
    yield from _columns(at.under("columns_before", cohort=earlier), watched.columns_before)


def _watched(at: Place, scores: Watched, measures: dict[str, Measure]) -> Iterator[Quantity]:
    yield from scored(at, scores, measures)
    yield at.count("pending", "Outcomes pending", scores.pending)
    yield at.number("mean_risk", "Mean predicted risk", scores.mean_risk, PERCENT)
    yield at.share("incomplete_share", "Share that lack an input", scores.incomplete, scores.n)


def _month(at: Place, month: Month, measures: dict[str, Measure]) -> Iterator[Quantity]:
    yield from _watched(at, month, measures)
    if month.left_out is not None:
        yield at.count("left_out", "Rows left out", month.left_out)
    for code, point in month.charts.items():
        yield at.under("charts", code).number("peak", f"CUSUM for {code}, highest", point.peak, decimals(2))
        yield at.under("charts", code).number("limit", f"CUSUM for {code}, limit", point.limit, decimals(2))
    yield from _columns(at.under("columns"), month.columns)
    yield from _groups(at.under("groups"), month.groups, measures)


def _groups(at: Place, groups: dict[str, dict[str, Watched]], measures: dict[str, Measure]) -> Iterator[Quantity]:
    month = f"{at.scope.group}, " if at.scope.group else ""
    for column, levels in groups.items():
        for level, scores in levels.items():
            yield from _watched(at.under(column, level, group=f"{month}{column}: {level}"), scores, measures)


def _columns(at: Place, columns: dict[str, ColumnMix]) -> Iterator[Quantity]:
    for name, mix in columns.items():
        within = at.under(name)
        yield within.share("missing_share", f"{name}, share missing", mix.missing, mix.rows)
        yield within.share("implausible_share", f"{name}, share implausible", mix.implausible, mix.rows)
        yield within.number("median", f"{name}, median", mix.median, _MEDIAN)
        yield within.number("distance", f"{name}, largest gap from the run's shares", mix.distance, POINTS)
        for level, rows in mix.levels.items():
            yield within.under("level_shares").share(level, f"{name}: {level}", rows, sum(mix.levels.values()))
