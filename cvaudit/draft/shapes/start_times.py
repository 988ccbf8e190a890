"""Finds the start times of start-stop (counting-process) data, whose rows are not at risk from time zero."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Indices
from cvaudit.draft.other_times import MOST_EXCEEDING, exceeding_by_chance
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import Reason
from cvaudit.draft.shapes.wrong_shape import WrongShape
from cvaudit.evidence.base import NUMERIC_TYPES
from cvaudit.gate.heuristics.time_names import names_start

FEWEST_LATER_ROWS = 10  # rows after a patient's first; fewer could follow on by chance
FEWEST_FOLLOWING_ON = 0.8  # as a share of those, since a patient may be out of view between two rows
FEWEST_IN_ORDER = 0.95  # of the rows, in which the start is not after the stop


def find_start_times(proposals: Sequence[Proposal], follow_up: Proposal | None, people: Indices) -> WrongShape | None:
    numbers = [each for each in proposals if each.type in NUMERIC_TYPES]
    named = [each for each in numbers if names_start(each.name, each.label, follow_up.name if follow_up else "")]
    # One of the two must be known by its name or role, since a wide extract has too many pairs to try.
    pairs = [(start, stop) for start in named for stop in numbers]
    if follow_up:
        pairs += [(start, follow_up) for start in numbers]
    if pd.Series(people).duplicated().sum() >= FEWEST_LATER_ROWS:
        for start, stop in pairs:
            if start is not stop and _follow_on(start.row_values(), stop.row_values(), people):
                return _intervals(start, stop)
    for start in named:
        if follow_up and start is not follow_up and _enter_late(start.row_values(), follow_up.row_values()):
            return _late_entry(start, follow_up)
    return None


def _intervals(start: Proposal, stop: Proposal) -> WrongShape:
    cause = (
        f"This is start-stop (counting-process) data: each row is the part of a patient's follow-up from {start.name} "
        f"to {stop.name}, and cvaudit would take it for a whole follow-up, from time zero."
    )
    remedy = (
        "Export one row for each patient, with the predictors as they were at the start, and the time to the first "
        "event or to the end of follow-up."
    )
    return WrongShape(cause, remedy, (start, stop), Reason.BOUNDS_FOLLOW_UP)


def _late_entry(start: Proposal, stop: Proposal) -> WrongShape:
    cause = (
        f"Some patients seem to enter late, at the time in {start.name}, and cvaudit does not model late entry. "
        "It would count them as at risk from time zero, and give risks that are too low."
    )
    remedy = f"To predict from the moment of entry, export {stop.name} less {start.name} as the follow-up time."
    return WrongShape(cause, remedy, (start, stop), Reason.BOUNDS_FOLLOW_UP)


def _follow_on(starts: Floats, stops: Floats, people: Indices) -> bool:
    """Whether a patient's later rows start where another of their rows stops."""
    rows = pd.DataFrame({"person": people, "start": starts, "stop": stops}).dropna()
    is_in_order = rows["start"] <= rows["stop"]
    if is_in_order.mean() < FEWEST_IN_ORDER:
        return False
    rows = rows[rows["start"] < rows["stop"]]  # or a copy of a column would follow on from itself
    later = rows[rows["start"] > rows.groupby("person")["start"].transform("min")]
    if len(later) < FEWEST_LATER_ROWS:
        return False
    ends = pd.MultiIndex.from_frame(rows[["person", "stop"]])
    follows_on = pd.MultiIndex.from_frame(later[["person", "start"]]).isin(ends)
    return bool(follows_on.mean() >= FEWEST_FOLLOWING_ON)


def _enter_late(starts: Floats, follow_up: Floats) -> bool:
    """A time of entry is never after the row's own end of follow-up, as a time on some other clock often is."""
    is_ever_late = bool(np.any(starts > 0))
    return is_ever_late and bool((starts > follow_up).sum() <= MOST_EXCEEDING * exceeding_by_chance(starts, follow_up))
