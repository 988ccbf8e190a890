"""Reworks measures of performance. Each measure's own rule comes from the outcome's register."""

from collections.abc import Collection
from math import floor, log10

from cvaudit.disclosure.context import HIDDEN_ESTIMATE, Context, Fields
from cvaudit.disclosure.counts.cells import POSSIBLE_VALUES
from cvaudit.disclosure.counts.terms import has_continuous_term
from cvaudit.disclosure.curves import grouped_curves
from cvaudit.disclosure.ranks_alone import keeps_its_ranking, shows_ranks_alone
from cvaudit.disclosure.thresholds import with_safe_rates
from cvaudit.evidence.performance import Curves, Measures, Performance
from cvaudit.evidence.release_rules import Statistic
from cvaudit.evidence.updates import Update
from cvaudit.measures.measure import Measure, MeasureRelease
from cvaudit.quantities.topics.validation import pooled_measures

# With fewer decimals than this, a measure would say nothing.
_FEWEST_DECIMALS = {MeasureRelease.ROUNDED: 2, MeasureRelease.MEAN_OF_ROWS: 2, MeasureRelease.RATIO_TO_EVENTS: 1}

_DECIMALS_OF_A_LONE_RANKING = 2


def measures(scores: Measures, context: Context) -> Fields:
    """A measure is hidden if the report does not print it here, or if the register has no rule for it."""
    fields: Fields = {**dict.fromkeys(scores.estimates, HIDDEN_ESTIMATE), "decimals": {}}
    for key in scores.estimates.keys() & _printed(context):
        measure = context.outcome.measures[key]
        decimals = _safe_decimals(measure, scores) if context.hides_size else measure.decimals
        if context.results.withheld.measures:
            decimals = min(decimals, _DECIMALS_OF_A_LONE_RANKING)
        if decimals >= measure.decimals:
            fields[key] = scores.estimates[key]
        elif decimals >= _FEWEST_DECIMALS[measure.release]:
            coarse = scores.estimates[key].mapped(Statistic(decimals).rounded)
            if coarse.low is not None and coarse.low == coarse.high:
                continue  # "0.0 to 0.0" would read as certainty
            fields[key] = coarse
            fields["decimals"][key] = decimals
    fields["decimals"] = dict(sorted(fields["decimals"].items()))
    return fields


def _printed(context: Context) -> Collection[str]:
    wording = context.outcome.wording
    if context.hides_performance:
        return [wording.leading_measure] if keeps_its_ranking(context) else []
    match context.path:
        case ("performance", _) | ("performance", _, "as_used"):
            return list(context.outcome.measures)
        case ("clusters", *_):
            return pooled_measures(context.results)
        case ("updates", *_):
            return list(context.outcome.measures)
    is_of_primary = context.path[-1] == "primary"
    if shows_ranks_alone(context) and not is_of_primary:
        return [wording.leading_measure]
    return wording.headline_measures


def _safe_decimals(measure: Measure, scores: Measures) -> int:
    """So few that, in a group whose counts are hidden, the last digit cannot tell a count from its neighbours."""
    match measure.release:
        case MeasureRelease.MEAN_OF_ROWS:
            steps = (scores.n or 0) / POSSIBLE_VALUES
        case MeasureRelease.RATIO_TO_EVENTS:
            steps = (scores.rarer_class or 0) / POSSIBLE_VALUES
        case MeasureRelease.ROUNDED:
            # A concordance is a fraction of the pairs, so more digits than this would rule some denominators out.
            steps = (scores.events or 0) * (scores.non_events or 0)
    return floor(log10(max(steps, 1)))


def performance(scores: Performance, context: Context) -> Fields:
    if context.hides_performance or context.path[0] != "performance":
        return {"observed_risk": None, "null_brier": None, "thresholds": (), "curves": Curves()}
    thresholds = []
    for index, row in enumerate(scores.thresholds):
        thresholds.append(with_safe_rates(row, context.under("thresholds", index), context.hides_size))
    return {
        "observed_risk": None if context.hides_size else scores.observed_risk,
        "null_brier": None if context.hides_size else scores.null_brier,
        "thresholds": tuple(thresholds),
        "curves": grouped_curves(scores, tuple(thresholds), context),
    }


def update(updated: Update, context: Context) -> Fields:
    """An updated model expects just the events that its cohort had, so it tells them if they are hidden."""
    cohort = context.at("performance", updated.cohort)
    if cohort.hides_performance or cohort.hides_size or context.results.withheld.fit:
        return {
            "intercept": HIDDEN_ESTIMATE,
            "slope": None if updated.slope is None else HIDDEN_ESTIMATE,
            "performance": None,
            "curves": Curves(),
            "corrected": None,
            "corrected_curves": Curves(),
            "validated": {},
        }
    return {
        "intercept": updated.intercept,
        "slope": updated.slope,
        "performance": updated.performance,
        "curves": _smooth_alone(updated.curves, context),
        "corrected": updated.corrected,
        "corrected_curves": _smooth_alone(updated.corrected_curves, context),
        "validated": updated.validated,
    }


def _smooth_alone(curves: Curves, context: Context) -> Curves:
    """On the others each patient is a step. Through a few distinct risks, even this would give the rate at each."""
    return Curves(calibration=curves.calibration if has_continuous_term(context.results) else None)
