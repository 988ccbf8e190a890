"""What the run found, as far as later patients are compared with it."""

from dataclasses import replace
from math import log, sqrt

from cvaudit.evidence.base import Estimate
from cvaudit.evidence.monitoring import Watched, run_words
from cvaudit.evidence.performance import Performance
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.monitoring.changes import (
    FEWEST_GROUP_EVENTS,
    FEWEST_IN_STRETCH,
    MEASURES,
    Known,
    Reference,
    standard_error,
)
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.stats.counts import Z


def own_scores(run: Results) -> Performance:
    """On the rows of the run's main cohort."""
    return run.performance[OwnSet.APPARENT if run.develops else OwnSet.EVALUATION]


def reference_set(run: Results) -> str:
    """The fairest that the run has of its main cohort."""
    return next(own for own in (OwnSet.EVALUATION, OwnSet.CORRECTED, OwnSet.APPARENT) if own in run.performance).value


def reference(run: Results) -> Watched:
    own = own_scores(run)
    observed = studied_outcome(run.gate).observed_risk(own)
    return Watched(
        n=own.n,
        events=own.events,
        mean_risk=observed / own.oe.estimate if observed and own.oe.estimate else None,
        incomplete=run.cohort.incomplete if run.cohort else None,
        **run.performance[reference_set(run)].estimates,
    )


def for_alarms(run: Results) -> Reference:
    found = alarm_reference(own_scores(run), run.performance[reference_set(run)])
    return replace(found, name=run_words(is_given=not run.develops).name)


def alarm_reference(own: Performance, fairest: Performance) -> Reference:
    """A corrected measure may have no interval, and then takes that of the apparent one."""
    measures = {}
    # From a smaller sample, the AUC and the slope are too uncertain and too flattering to hold a model to.
    has_enough_events = (own.events or 0) >= FEWEST_IN_STRETCH
    for key in MEASURES if has_enough_events else ():
        estimate = fairest.estimates.get(key, Estimate())
        error = standard_error(estimate) or standard_error(own.estimates.get(key, Estimate()))
        if estimate.estimate is not None and error:
            measures[key] = Known(estimate.estimate, error)
    ratios: dict[str, dict[str, Known]] = {}
    for column, levels in own.subgroups.items():
        for level, scores in levels.items():
            error = error_of_log(scores.oe)
            if scores.oe.estimate and error and (scores.events or 0) >= FEWEST_GROUP_EVENTS:
                ratios.setdefault(column, {})[level] = Known(scores.oe.estimate, error)
    return Reference(measures, ratios)


def model_error(run: Results) -> float:
    """The standard error of the log of the model's mean risk, which is that of its own observed ÷ expected.

    That interval already allows for repeated patients and censoring. A given model is taken as it stands, since the
    sample that it came from is not known.
    """
    if not run.develops:
        return 0.0
    own = own_scores(run)
    return error_of_log(own.oe) or 1 / sqrt(own.events or 1)


def error_of_log(ratio: Estimate) -> float | None:
    return log(ratio.high / ratio.low) / (2 * Z) if ratio.low and ratio.high else None
