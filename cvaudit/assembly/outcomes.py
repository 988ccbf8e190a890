"""An outcome: who had it too early, who is still pending, and for a time to an event, how follow-up ended."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.columns import Computed, compute
from cvaudit.assembly.earlier_events import counted_earlier
from cvaudit.assembly.episodes import INSTANT, Bounds, Episodes
from cvaudit.assembly.follow_up import FollowUp, added_by_long_stay, awaits_stays, follow_up, last_possible
from cvaudit.assembly.losses import refuse_losses, were_unregistered
from cvaudit.assembly.rounding import tidied
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.undated_events import Dated, awaits_dates
from cvaudit.evidence.build import BuiltOutcome, CompetingCount
from cvaudit.study.cohort_file.columns import EVENTS, Verb
from cvaudit.study.cohort_file.definition import Variable
from cvaudit.study.cohort_file.windows import Anchor, Moment

NO_EVENT = 0
EVENT = 1
FIRST_COMPETING_EVENT = 2  # the others follow, in the order of the cohort file


@dataclass(frozen=True, repr=False)
class Outcome:
    column: Computed
    evidence: BuiltOutcome
    days: pd.Series | None = None  # of follow-up, for a time to an event


def build_outcome(tables: Tables, variable: Variable, episodes: Episodes) -> Outcome:
    earlier = counted_earlier(tables, variable, episodes)
    if variable.rows is None or variable.window is None:
        return _as_recorded(tables, variable, episodes)

    bounds = episodes.bounds(variable.window, variable.rows.same_stay)
    if variable.verb in EVENTS:
        bounds = Bounds(np.maximum(bounds.low, episodes.predict), bounds.high)
    column = compute(tables, variable, episodes, _to_end_of_day(variable, episodes, bounds))
    followed = follow_up(tables, variable, episodes)
    if variable.verb is Verb.TIME_TO:
        outcome = _time_to_event(tables, column, episodes, bounds, followed)
    else:
        outcome = _within_window(tables, column, episodes, bounds, followed)
    return replace(outcome, evidence=outcome.evidence.model_copy(update={"earlier": earlier}))


def _to_end_of_day(variable: Variable, episodes: Episodes, bounds: Bounds) -> Bounds:
    """A window that closes with a stay, which has only a date for its end, takes in the events of that day."""
    window = variable.window
    if variable.verb not in EVENTS or not (window and window.end and window.includes_end):
        return bounds
    return Bounds(bounds.low, bounds.high + episodes.rest_of_day(window.end))


def _first_events(tables: Tables, column: Computed, episodes: Episodes, bounds: Bounds) -> tuple[Floats, Floats]:
    """When each episode's first event came, and its code. The outcome wins a tie, and then the event listed first.

    A date alone ties with every moment of its day: someone who was admitted on the day of their death was admitted.
    """
    assert column.summary
    times = np.nan_to_num(column.summary.frame["earliest"].to_numpy(float), nan=np.inf)
    codes = np.where(np.isfinite(times), EVENT, NO_EVENT).astype(float)
    # A death in the gap before a window that opens late still rules the outcome out.
    since_prediction = Bounds(np.minimum(bounds.low, episodes.predict + INSTANT), bounds.high)
    since_prediction = _to_end_of_day(column.variable, episodes, since_prediction)
    for code, selection in enumerate(column.variable.competing.values(), FIRST_COMPETING_EVENT):
        found = tables.summarise(selection, episodes, since_prediction).frame
        is_sooner = found["first_over"].to_numpy(float) < times
        times[is_sooner] = found["earliest"].to_numpy(float)[is_sooner]
        codes[is_sooner] = code
    return times, codes


def _as_recorded(tables: Tables, variable: Variable, episodes: Episodes) -> Outcome:
    """An outcome with no window. While its stay is not over, a cell that says "no" only means "not yet"."""
    column = compute(tables, variable, episodes)
    is_pending = awaits_stays(tables, variable, episodes)
    evidence = BuiltOutcome(pending=int(is_pending.sum()))
    if variable.verb is Verb.ANY:
        codes = column.values.to_numpy(float)
        evidence = _event_counts(variable, codes, is_pending | np.isnan(codes))
    return Outcome(replace(column, values=column.values.mask(is_pending)), evidence)


def _within_window(tables: Tables, column: Computed, episodes: Episodes, bounds: Bounds, followed: FollowUp) -> Outcome:
    """Everyone whose window passes the end of the data is pending, whatever has happened to them so far."""
    variable = column.variable
    needed = bounds.high
    if variable.rows and variable.rows.same_stay and episodes.timeline.has_end:
        needed = np.minimum(needed, np.nan_to_num(episodes.at(Moment(Anchor.END)), nan=np.inf))
    possible = last_possible(tables, variable, episodes, followed.watched)
    is_beyond_data = possible < needed + added_by_long_stay(variable, episodes)
    is_unknown = np.isnan(followed.watched) | ~bounds.are_known
    is_pending = is_beyond_data | is_unknown | awaits_stays(tables, variable, episodes)
    is_lost = (followed.watched < needed) & ~is_pending

    if variable.verb is Verb.ANY:
        times, codes = _first_events(tables, column, episodes, bounds)
        is_pending |= were_unregistered(tables.definition, variable, episodes, followed, times)
        is_undated = _awaits_dates(tables, variable, episodes, bounds, codes, is_pending)
        is_pending |= is_undated
        is_lost &= ~is_pending & (codes == NO_EVENT)  # the event itself may be what ended follow-up, as a death does
        refuse_losses(tables.definition, variable, lost=int(is_lost.sum()), followed=int((~is_pending).sum()))
        values = pd.Series(codes == EVENT, episodes.frame.index, float)
        evidence = _event_counts(variable, codes, is_pending | is_lost, undated=int(is_undated.sum()))
    else:
        values = column.values
        evidence = BuiltOutcome(pending=int(np.count_nonzero(is_pending | is_lost)))
    beyond_data = int(is_beyond_data.sum()) if tables.definition.is_followed_to_end_of_data(variable) else 0
    evidence = evidence.model_copy(update={"beyond_data": beyond_data, "lost": int(is_lost.sum())})
    return Outcome(replace(column, values=values.mask(is_pending | is_lost)), evidence)


def _time_to_event(tables: Tables, column: Computed, episodes: Episodes, bounds: Bounds, followed: FollowUp) -> Outcome:
    variable = column.variable
    times, codes = _first_events(tables, column, episodes, bounds)
    is_too_late = times > followed.last_counted
    after_follow_up = int(np.count_nonzero(is_too_late & (codes == EVENT)))
    codes[is_too_late] = NO_EVENT

    window_end = episodes.at(variable.window.end) if variable.window and variable.window.end else np.inf
    is_censored = codes == NO_EVENT
    times = np.where(is_censored, np.minimum(followed.until, window_end), times)
    days = tidied((times - episodes.predict) / DAY)
    is_unknown = np.isnan(followed.until) | np.isnan(bounds.low)
    is_pending = (is_censored & ~(days > 0)) | is_unknown | awaits_stays(tables, variable, episodes)
    while_followed = Bounds(bounds.low, np.minimum(bounds.high, followed.last_counted))
    is_undated = _awaits_dates(tables, variable, episodes, while_followed, codes, is_pending)
    is_pending |= is_undated
    evidence = _event_counts(variable, codes, is_pending, undated=int(is_undated.sum()))
    codes[is_pending] = np.nan
    days[is_pending] = np.nan

    evidence = evidence.model_copy(update={"follow_up": variable.follow_up_name, "after_follow_up": after_follow_up})
    index = episodes.frame.index
    return Outcome(replace(column, values=pd.Series(codes, index)), evidence, pd.Series(days, index))


def _awaits_dates(
    tables: Tables, variable: Variable, episodes: Episodes, bounds: Bounds, codes: Floats, is_pending: Mask
) -> Mask:
    dated = Dated(has_outcome=codes == EVENT, has_any_event=codes != NO_EVENT, is_pending=is_pending)
    return awaits_dates(tables, variable, episodes, _to_end_of_day(variable, episodes, bounds), dated)


def _event_counts(variable: Variable, codes: Floats, is_pending: Mask, undated: int = 0) -> BuiltOutcome:
    known = codes[~is_pending]
    competing = {}
    for code, name in enumerate(variable.competing, FIRST_COMPETING_EVENT):
        written_as = code if variable.verb is Verb.TIME_TO else NO_EVENT
        competing[name] = CompetingCount(code=written_as, rows=int(np.count_nonzero(known == code)))
    return BuiltOutcome(
        counts_events=True,
        events=int(np.count_nonzero(known == EVENT)),
        no_event=int(np.count_nonzero(known == NO_EVENT)),
        competing=competing,
        pending=int(is_pending.sum()),
        pending_events=int(np.count_nonzero(codes[is_pending] == EVENT)),
        undated=undated,
    )
