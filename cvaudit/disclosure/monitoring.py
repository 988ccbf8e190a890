"""Reworks a monitoring report, whose months may hold very few patients."""

from collections.abc import Set
from dataclasses import replace

from cvaudit.disclosure import performance
from cvaudit.disclosure.context import HIDDEN_ESTIMATE, Context, Fields
from cvaudit.disclosure.counts.cells import Cell, CountTable
from cvaudit.disclosure.counts.people import People
from cvaudit.evidence.monitoring import TOLERATED_PENDING, Alarm, Completeness, Monitoring, Month, Watched

_COUNTS = ("n", "events", "non_events", "pending")

# A month is measured only if few of it are pending. With this many times a small count, that says nothing.
_ROWS_FOR_EACH_PENDING = 1 / TOLERATED_PENDING

# Far less than this share pending leaves a month open, so to call such a month open sets no close bound.
_PLAINLY_OPEN_SHARE = 0.5


def watched(scores: Watched, context: Context) -> Fields:
    if not context.hides(*_COUNTS):
        mean_risk = None if context.hides_performance else scores.mean_risk
        return performance.measures(scores, context) | {"mean_risk": mean_risk}
    if isinstance(scores, Month) and _completeness_could_tell(scores, context):
        return {**dict.fromkeys(scores.estimates, HIDDEN_ESTIMATE), "decimals": {}, "mean_risk": None}
    if isinstance(scores, Month) and scores.completeness is Completeness.OPEN:
        # Nothing was measured, so each estimate holds only the reason.
        return {**scores.estimates, "decimals": {}, "mean_risk": None}
    # The measures are of the known outcomes, whose number is hidden if any of these counts is.
    as_if_hidden = replace(context, hidden={*context.hidden, context.places[*context.path, "events"]})
    return performance.measures(scores, as_if_hidden) | {"mean_risk": None}


def month(scores: Month, context: Context) -> Fields:
    is_told = context.hides(*_COUNTS) and _completeness_could_tell(scores, context)
    return {"completeness": None if is_told else scores.completeness}


def _completeness_could_tell(scores: Month, context: Context) -> bool:
    """Whether a month was measured sets a bound on its share pending."""
    if scores.completeness is Completeness.COMPLETE and not context.hides("pending"):
        return False
    if scores.completeness is Completeness.OPEN:
        return context.hides("n", "pending") and not _is_plainly_open(scores, context)
    small = context.people.most_rows(context.policy.threshold)
    is_large = (scores.n or 0) > _ROWS_FOR_EACH_PENDING * small
    return not (is_large and scores.completeness is Completeness.PROVISIONAL)


def _is_plainly_open(scores: Month, context: Context) -> bool:
    if context.is_small("n", "pending"):
        return False
    return (scores.pending or 0) > _PLAINLY_OPEN_SHARE * (scores.n or 0)


def alarms(monitoring: Monitoring, context: Context) -> Fields:
    """An alarm in a month of a few patients says what became of them, so it loses its month, and its place in time."""
    # An alarm about a column in a month with nobody monitored rests on rows that were left out, which may be few.
    empty_months = {each.period for each in monitoring.periods if not each.n}
    hidden_months = set()
    for index, each in enumerate(monitoring.periods):
        if context.under("periods", index).hides("n", "events"):
            hidden_months.add(each.period)
    dated = []
    undated = []
    for cause in monitoring.alarms_by_cause:
        untold = hidden_months | empty_months if cause[0].column else hidden_months
        dated += [each for each in cause if each.period not in untold]
        if any(each.period in untold for each in cause):
            undated.append(cause[0].model_copy(update={"period": None}))
    dated.sort(key=lambda each: str(each.period))
    undated.sort(key=lambda each: each.summary)
    return {"alarms": (*undated, *dated)}


def alarm(sounded: Alarm, context: Context) -> Fields:
    return {"message": sounded.summary}


def hints_on_repeats(table: CountTable, hidden: Set[Cell], people: People) -> tuple[str, ...]:
    """Says why counts above the threshold were taken for small ones. It is for the terminal alone."""
    hidden_in_print = [cell for cell in table.worth if cell in hidden]
    if not any(cell.size > people.threshold and people.is_small(cell) for cell in hidden_in_print):
        return ()
    most_rows = people.most_rows(people.threshold)
    cause = (
        f"Hint: counts of up to {most_rows:,} rows are hidden. Some patients have several rows, and monitoring does "
        f"not count the people in each month or group, so that many rows could belong to {people.threshold} people."
    )
    remedy = (
        "An extract with one row for each patient would show more. To monitor one instead, do not send this pack, and "
        "release the new report with --ignore-pack and this release's line in 'cvaudit log'."
    )
    return (f"{cause} {remedy}",)
