"""Thins and reworks what is given over follow-up, so that no step is that of a few people."""

from collections.abc import Sequence

from cvaudit.disclosure.context import HIDDEN_ESTIMATE, Context, Fields, changed
from cvaudit.disclosure.counts.fates import fates_of
from cvaudit.disclosure.counts.populations import MAIN
from cvaudit.evidence.base import Curve
from cvaudit.evidence.results import Results
from cvaudit.evidence.time_course import CohortFollowUp, CoursePoint, GroupCourse

QUARTILES = ("lower_quartile", "median", "upper_quartile")


def thinned_auc(curve: Curve | None, events_so_far: Sequence[int], few_rows: int) -> Curve | None:
    """The AUC's step between two times tells the ranks of the events between them."""
    kept = _after_enough_events(events_so_far, few_rows)
    if curve is None or len(kept) < 2:
        return None
    parts = {}
    for name, values in curve:
        if values:
            parts[name] = tuple(values[index] for index in kept)
    return changed(curve, **parts)


def thinned_course(group: GroupCourse, few_rows: int) -> GroupCourse:
    """A curve's step, times the number at risk, is the events between two times. It keeps its start."""
    kept = {0, *_after_enough_events([point.events or 0 for point in group.points], few_rows)}
    return changed(group, points=tuple(group.points[index] for index in sorted(kept)))


def _after_enough_events(events_so_far: Sequence[int], few_rows: int) -> list[int]:
    """The positions of times that have more than a few events between them, and before the first.

    They are chosen backwards from the horizon, whose figures are shown anyway.
    """
    kept: list[int] = []
    for index, events in reversed(list(enumerate(events_so_far))):
        if not kept or min(events, events_so_far[kept[0]] - events) > few_rows:
            kept.insert(0, index)
    return kept


def courses(results: Results, context: Context) -> Fields:
    """A risk is a count over its group's size, or nearly so, and is hidden if either is."""
    shown = {}
    for name, groups in results.risk_group_curves.items():
        places = [context.under("risk_group_curves", name, index) for index in range(len(groups))]
        if context.at("performance", name).hides_size or any(place.hides("n") for place in places):
            continue
        safe = []
        for group, place in zip(groups, places, strict=True):
            points = [_point(point, place.under("points", index)) for index, point in enumerate(group.points)]
            safe.append(changed(group, points=tuple(points)))
        shown[name] = tuple(safe)
    return {"risk_group_curves": shown}


def _point(point: CoursePoint, context: Context) -> CoursePoint:
    """Of its counts, the report prints only those at risk."""
    risk = HIDDEN_ESTIMATE if context.hides("events") else point.risk
    return changed(point, risk=risk, events=None, competing=None, censored=None)


def cohort_follow_up(followed: CohortFollowUp, context: Context) -> Fields:
    """A quartile is some patient's time, and by this method may be the longest of all."""
    name = str(context.path[-1])
    cohort = context.at("cohort") if name == MAIN else context.at("cohorts", name)
    few_rows = context.people.most_rows(context.policy.threshold)
    fields: Fields = {}
    for key, followed_so_long in zip(QUARTILES, fates_of(context.results)[name].followed_to_quartiles, strict=True):
        is_in_a_crowd = cohort.has_quartiles("n") and followed_so_long > few_rows
        fields[key] = getattr(followed, key) if is_in_a_crowd else None
    if cohort.hides_size or cohort.has_small_outcome:
        return fields | {"person_time": None, "observed_risk": None}
    return fields | {"person_time": followed.person_time, "observed_risk": followed.observed_risk}
