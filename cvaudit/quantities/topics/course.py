"""The clinical course: follow-up, and the cumulative incidence of each first event."""

from bisect import bisect_right
from collections.abc import Iterator

from cvaudit.evidence.base import Estimate
from cvaudit.evidence.description import IncidenceStep
from cvaudit.evidence.numbers import HIDDEN
from cvaudit.evidence.results import Results
from cvaudit.quantities.place import ROOT
from cvaudit.quantities.precision import PERCENT, significant
from cvaudit.quantities.quantity import Quantity

_TIME = significant(4)


def follow_up(results: Results) -> Iterator[Quantity]:
    course = results.follow_up
    if course is None:
        return
    at = ROOT.under("follow_up")
    yield at.count("n", "Participants followed", course.n)
    yield at.count("left_out", "Without a usable time or event", course.left_out)
    yield at.count("censored", "Censored", course.censored)
    for event, number in course.events.items():
        yield at.under("events").count(event, f"First event: {course.label_of(event)}", number)
    if course.time:
        yield from at.under("time").quartiles(course.time_label, course.time)
    for index, point in enumerate(course.at_risk):
        then = at.under("at_risk", index)
        yield then.number("time", course.time_label, point.time, _TIME)
        yield then.count("n", f"At risk at time {_TIME.written(point.time)}", point.n)


def incidence(results: Results) -> Iterator[Quantity]:
    """`at.N` is the incidence at the time of `follow_up.at_risk.N`, and `final` is that after the last event."""
    course = results.follow_up
    if course is None:
        return
    for event, steps in results.incidence.items():
        at = ROOT.under("incidence", event)
        label = f"Cumulative incidence of {course.label_of(event)}"
        for index, point in enumerate(course.at_risk):
            reached = _reached(point.time, steps, is_released=results.disclosure is not None)
            yield at.under("at").estimate(index, f"{label} at time {_TIME.written(point.time)}", reached)
        if steps:
            yield at.estimate("final", f"{label} in the end", steps[-1], PERCENT)


def _reached(time: float, steps: tuple[IncidenceStep, ...], is_released: bool) -> Estimate:
    taken = bisect_right(steps, time, key=lambda step: step.time)
    last = steps[taken - 1] if taken else None
    # A release pack keeps only some times, so there the last step does not stand for later ones.
    if is_released and (last is None or last.time != time):
        return Estimate(reason=HIDDEN)
    return last or Estimate(estimate=0)
