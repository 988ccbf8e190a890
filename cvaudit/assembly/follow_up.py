"""How long each episode was followed, and whose outcome it is too early to know.

An event is known before its absence is. So those who came too late to be followed to the end are set aside together,
by when they came, and never by what became of them.
"""

from datetime import date, datetime, time
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.breaks import are_still_registered, first_break, periods_of
from cvaudit.assembly.end_of_data import end_of_data
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import DAY, REST_OF_DAY
from cvaudit.assembly.tables.stored import DatesAlone, last_of_each_day
from cvaudit.study.cohort_file.definition import Selection, TimeOf, Variable
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.cohort_file.windows import ALL_TIME, Anchor, Moment

LONG_STAY = 0.99  # the quantile of finished stays; the very longest is often a wrong date

_STAY_END = Moment(Anchor.END)


class FollowUp(NamedTuple):
    """Since each index, or NaN for an episode that has none of the stated ends."""

    until: Floats  # when someone with no event is censored
    last_counted: Floats  # the last moment at which an event counts, since a date alone stands for all of its day
    watched: Floats  # up to here, no event can have been missed


def follow_up(tables: Tables, variable: Variable, episodes: Episodes) -> FollowUp:
    """To the earliest of the stated ends that each episode has."""
    if tables.definition.is_followed_to_end_of_data(variable):
        end_of_tables = _end_of_tables(tables, episodes)
        return FollowUp(end_of_tables, end_of_tables, end_of_tables)
    if not variable.followed_until:
        endless = np.full(len(episodes), np.inf)
        return FollowUp(endless, endless, endless)
    ends = [_to_end(tables, variable, end, episodes) for end in variable.followed_until]
    return FollowUp(*np.fmin.reduce(ends))


def _to_end(tables: Tables, variable: Variable, end: date | Moment | TimeOf, episodes: Episodes) -> FollowUp:
    """What ended a patient's own follow-up may have been an event of that same day, as death ends a stay."""
    if isinstance(end, TimeOf):
        return _to_recorded_end(tables, variable, end, episodes)
    if isinstance(end, Moment):
        moment = episodes.at(end)
        return FollowUp(moment, moment + episodes.rest_of_day(end), moment)
    if isinstance(end, datetime):
        moment = episodes.at(end)
        return FollowUp(moment, moment, moment)
    # Everyone was watched for the whole of that day. Where events are placed at their midnight, so is its end.
    midnight = _midnight(end, episodes)
    assert variable.rows
    are_dates = tables.loaded[variable.rows.table].dates_alone(variable.rows.by) is DatesAlone.ALL
    return FollowUp(midnight if are_dates else midnight + DAY, midnight + REST_OF_DAY, midnight + REST_OF_DAY)


def _midnight(day: date, episodes: Episodes) -> Floats:
    return episodes.at(datetime.combine(day, time()))


def last_possible(tables: Tables, variable: Variable, episodes: Episodes, followed: Floats) -> Floats:
    """How long each episode could have been followed, had nothing of its own cut that short."""
    stated = _stated_date(variable, episodes)
    if stated is not None:
        return stated
    return _end_of_tables(tables, episodes, followed) if variable.followed_until else followed


def awaits_stays(tables: Tables, variable: Variable, episodes: Episodes) -> Mask:
    """Each stay that is not over, and all that began as lately, of which only the short ones can be over."""
    nobody = np.zeros(len(episodes), bool)
    if not tables.definition.waits_for_stay(variable):
        return nobody
    stay_end = episodes.at(_STAY_END)
    is_open = np.isnan(stay_end)
    if is_open.all():
        # Unless the outcome is looked for within the stay, the index's rows may be of a kind that has no end.
        return is_open if variable.window and variable.rows and variable.rows.same_stay else nobody

    last_known = _stated_date(variable, episodes)
    if last_known is None:
        last_known = _end_of_tables(tables, episodes)
    else:
        is_open |= stay_end > last_known
    is_recent = last_known < _end_of_long_stay(episodes)
    if episodes.timeline.is_dated and (is_open & is_recent).any():
        return is_open | is_recent
    return is_open


def added_by_long_stay(variable: Variable, episodes: Episodes) -> Floats:
    """How much later a window that is counted from the stay's end would close, had the stay been a long one."""
    end = variable.window.end if variable.window else None
    if end is None or end.anchor is not Anchor.END or end == _STAY_END:
        return np.zeros(len(episodes))
    return np.fmax(_end_of_long_stay(episodes) - episodes.at(_STAY_END), 0)


def _stated_date(variable: Variable, episodes: Episodes) -> Floats | None:
    """The last moment that the cohort file says the data cover."""
    moments = []
    for end in variable.followed_until:
        if isinstance(end, datetime):
            moments.append(episodes.at(end))
        elif isinstance(end, date):
            moments.append(_midnight(end, episodes) + REST_OF_DAY)
    return np.fmin.reduce(moments) if moments else None


def _end_of_long_stay(episodes: Episodes) -> Floats:
    remaining = episodes.at(_STAY_END) - episodes.predict
    finished = remaining[~np.isnan(remaining)]
    return episodes.predict + (np.quantile(finished, LONG_STAY, method="higher") if len(finished) else np.inf)


def _to_recorded_end(tables: Tables, variable: Variable, end: TimeOf, episodes: Episodes) -> FollowUp:
    """A patient whose last row has begun and has no end, as a current registration has, is still followed."""

    def times(role: TimeRole) -> pd.DataFrame:
        rows = Selection(end.table, variable.path, by=role)
        return tables.summarise(rows, episodes, episodes.bounds(ALL_TIME)).frame

    ends = times(end.role)
    ended = ends["latest"].to_numpy(float)
    last_counted = ends["last_over"].to_numpy(float)
    if end.role != "end" or not tables.definition.tables[end.table].has("time"):
        return FollowUp(ended, last_counted, ended)
    end_of_tables = _end_of_tables(tables, episodes, ended)
    if tables.definition.tables[end.table].lists_registrations:
        periods = periods_of(tables.loaded[end.table], episodes)
        return _while_registered(periods, episodes, FollowUp(ended, last_counted, ended), end_of_tables)
    is_current = times("time")["latest"].to_numpy(float) > np.nan_to_num(ended, nan=-np.inf)
    until = np.where(is_current, end_of_tables, ended)
    return FollowUp(until, np.where(is_current, end_of_tables, last_counted), until)


def _while_registered(
    periods: pd.DataFrame, episodes: Episodes, to_last_end: FollowUp, end_of_tables: Floats
) -> FollowUp:
    is_current = are_still_registered(periods, episodes)
    left, last_before_leaving = first_break(periods, episodes)
    until = np.fmin(np.where(is_current, end_of_tables, to_last_end.until), left)
    last_counted = np.fmin(np.where(is_current, end_of_tables, to_last_end.last_counted), last_before_leaving)
    # Someone who was never registered is not followed, whatever other ends the outcome lists.
    is_absent = ~episodes.frame["patient"].isin(periods["patient"]).to_numpy()
    until[is_absent] = last_counted[is_absent] = np.minimum(episodes.predict, 0)[is_absent]
    return FollowUp(until, last_counted, until)


def _end_of_tables(tables: Tables, episodes: Episodes, known_follow_up: Floats | None = None) -> Floats:
    """Since each index. The data go on for as long as anybody is known to have been followed."""
    is_dated = episodes.timeline.is_dated
    origins = episodes.frame["origin"].to_numpy(float)
    times = [table.days for table in tables.loaded.values() if bool(table.defined.settings.elapsed) != is_dated]
    if known_follow_up is not None:
        times.append(origins + known_follow_up)
    if is_dated:
        return episodes.since_index(end_of_data(last_of_each_day(times), origins))
    elapsed = np.concatenate([*times, episodes.at(_STAY_END)])
    return np.full(len(episodes), np.fmax.reduce(elapsed, initial=-np.inf))
