"""The clinical course: how often each of several competing events has happened by each time."""

from collections.abc import Iterable
from math import ceil, log10

import numpy as np

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.groups import has_level
from cvaudit.describe.characteristics import quartiles
from cvaudit.errors import CvauditError
from cvaudit.evidence.description import AtRisk, FollowUp, IncidenceStep
from cvaudit.stats.aalen_johansen import aalen_johansen
from cvaudit.stats.counts import Z
from cvaudit.stats.grids import SLACK, Y_DIGITS, inner_range, round_grid, tidy
from cvaudit.stats.repeated_rows import design_effect
from cvaudit.study.plan import Incidence

MOST_STEPS = 3000
AT_RISK_STEPS = 7
SHORTEST_COURSE = 1e-9
FEWEST_ENDED_BY_OUTCOME = 0.9  # of the rows with the outcome; the rest are slips
EVERYBODY = 1 - 1e-12  # an incidence above this has no interval


def course(cohort: Cohort, plan: Incidence) -> tuple[dict[str, tuple[IncidenceStep, ...]], FollowUp]:
    """A row whose time is missing, negative or implausible, or that has no event, is left out and counted."""
    schema = cohort.schema
    values = cohort.blanked([plan.time]).values
    known = ((values[plan.time] >= 0) & values[plan.event].notna()).to_numpy()
    if not known.any():
        raise CvauditError("incidence", "No row has both a time and an event.", "Check 'where', 'time' and 'event'.")
    times = values[plan.time].to_numpy()[known]
    cells = values[plan.event][known]

    column = schema.columns[plan.event]
    censoring = plan.censored or (column.level_names[0] if column.type == "binary" else None)
    causes: dict[str, Mask] = {}
    ended = np.zeros(len(times), bool)
    for level in column.level_names:
        if level != censoring:
            causes[level] = has_level(cells, column, level).to_numpy()
            ended |= causes[level]

    _, latest = inner_range(times, tail=0)
    round_times = round_grid(0, latest, AT_RISK_STEPS)
    follow_up = FollowUp(
        where=plan.where,
        time_label=schema.label(plan.time),
        unit=schema.columns[plan.time].unit,
        n=len(times),
        left_out=int((~known).sum()),
        events={level: int(rows.sum()) for level, rows in causes.items()},
        censored=int((~ended).sum()),
        time=quartiles(times),
        at_risk=tuple(AtRisk(time=time, n=int((times >= time).sum())) for time in round_times),
        censors_outcome=not schema.roles.follow_up and _censors(cohort.responses.had_event[known], times, ended),
        event_labels=_binary_labels(schema.label(plan.event), causes) if column.type == "binary" else {},
    )
    people = cohort.people[known]
    return {level: _steps(times, rows, ended, people) for level, rows in causes.items()}, follow_up


def _binary_labels(label: str, codes: Iterable[str]) -> dict[str, str]:
    """`label` is that of the column, and so names the event that it marks as present."""
    meanings = {"0": f"{label} absent", "1": label, "2": "Competing event"}
    return {code: meanings[code] for code in codes}


def _censors(had_outcome: Mask, times: Floats, ended: Mask) -> bool:
    """Whether someone without the outcome was censored while others went on to have it.

    If those with the outcome are often censored too, the course is not the way to that outcome, but what follows it.
    """
    if not had_outcome.any() or ended[had_outcome].mean() < FEWEST_ENDED_BY_OUTCOME:
        return False
    last_outcome = times[had_outcome & ended].max()
    return bool((~had_outcome & ~ended & (times < last_outcome)).any())


def _steps(times: Floats, cause: Mask, ended: Mask, people: Indices) -> tuple[IncidenceStep, ...]:
    """Times are rounded up to a power of ten, so the steps are exact at round times and do not grow with the rows."""
    exact = aalen_johansen(times, cause, ended)
    if not len(exact.times):
        return ()
    unit = 10.0 ** ceil(log10(max(times.max(), SHORTEST_COURSE) / MOST_STEPS))
    ticks = np.ceil(exact.times / unit - SLACK)
    is_last_at_tick = np.append(ticks[1:] != ticks[:-1], True)
    incidence = np.minimum(exact.incidence[is_last_at_tick], 1)
    error = np.sqrt(exact.variance[is_last_at_tick] * design_effect(cause - cause.mean(), people))

    # On the log(−log) scale, the limits are the incidence to this power and to its inverse.
    powers = np.exp(Z * error / np.abs(incidence * np.log(incidence)))
    steps = []
    for tick, value, power in zip(ticks[is_last_at_tick], incidence, powers, strict=True):
        time = tidy(tick * unit)
        if value > EVERYBODY or not np.isfinite(power):
            steps.append(IncidenceStep(time=time, estimate=value, reason="its interval is undefined for these data"))
        else:
            low, high = tidy(value**power, Y_DIGITS), tidy(value ** (1 / power), Y_DIGITS)
            steps.append(IncidenceStep(time=time, estimate=value, low=low, high=high))
    return tuple(steps)
