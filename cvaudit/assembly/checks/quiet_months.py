"""Months in which a table, or the codes of a column, all but stop although patients kept coming."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.registers import has_own_dates
from cvaudit.assembly.choosing import Chooser
from cvaudit.assembly.code_sets import Patterns
from cvaudit.assembly.episodes import Bounds, Episodes
from cvaudit.assembly.follow_up import follow_up
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import combinations, distinct_keys, filled
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.definition import Purpose
from cvaudit.study.cohort_file.layouts import MEDS

QUIET_SHARE = 0.2  # of the patients expected in a month
FEWEST_EXPECTED = 15  # patients in a run of months. By chance, under a fifth of so many come once in 25,000 runs
FEWEST_IN_USUAL_MONTH = 5  # a thinner table has empty months by chance, as where each patient's dates are shifted
STRAY_SHARE = 0.01  # of the patients at either end, whose dates may be slips and do not stretch a table's period
MOST_RUNS_NAMED = 6

_BIRTH = Patterns.of(["MEDS_BIRTH"])


class _Use(NamedTuple):
    """When the cohort reads some rows."""

    first_month: float  # since 1970
    outcome_periods: list[Bounds]
    may_build_up: bool  # as deaths do, with the number of patients who have come so far


def quiet_months(seen: Inspection, episodes: Episodes, first_index: float) -> Iterator[Finding]:
    """Patients are counted and not rows, since one long stay can fill a month."""
    defined = seen.table.defined
    if not defined.has("time") or defined.settings.elapsed or defined.layout is MEDS["births"]:
        return
    own = _patients_by_month(seen)
    index = seen.tables.loaded[seen.tables.definition.index.table]
    if has_own_dates(index.defined, "time") and not seen.is_index:
        activity = _patients_by_month(replace(seen, table=index))
    else:
        activity = _steady_activity(own)
    if found := _finding(seen.name, f"{seen.name} goes quiet", own, activity, _use(seen, episodes, first_index)):
        yield found
        return
    for variable in seen.variables:
        if variable.rows and variable.rows.codes:
            with_codes = _patients_by_month(seen, seen.tables.chooser(variable.rows))
            summary = f"The codes of {variable.name} go quiet in {seen.name}"
            use = _use(seen.read_by([variable]), episodes, first_index)
            if found := _finding(f"{seen.name}.{variable.name}", summary, with_codes, own, use):
                yield found


def _patients_by_month(seen: Inspection, choose: Chooser | None = None) -> pd.Series:
    """By months since 1970."""
    holds_births = seen.table.defined.layout is MEDS["events"]

    def months(rows: PieceRows) -> pd.DataFrame:
        if holds_births:  # they go back a lifetime before any feed began
            rows = rows.where(~rows.matching("code", _BIRTH.match))
        return _months_of_patients(choose(rows) if choose else rows)

    frames = seen.in_pieces(months)
    return pd.concat(frames).drop_duplicates()["month"].value_counts().sort_index()


def _months_of_patients(piece: PieceRows) -> pd.DataFrame:
    """The calendar is slow to work out, so it is asked once for each day."""
    rows = filled(piece, "patient", "time")
    day_of_row, days = pd.factorize(rows.values("time", "number").astype(np.int64) // DAY)
    month_of_day, months = pd.factorize(days.astype("datetime64[D]").astype("datetime64[M]").astype(int))
    patients = distinct_keys(rows, "patient")
    codes = [rows.codes("patient"), month_of_day.take(day_of_row)]
    patient_codes, month_codes = combinations(codes, [len(patients), len(months)]).codes
    return pd.DataFrame({"patient": patients[patient_codes], "month": months[month_codes]})


def _steady_activity(patients: pd.Series) -> pd.Series:
    """The same for each month of a table's own period. Its first and last months may be only parts."""
    share_so_far = patients.cumsum() / patients.sum()
    months = patients.index[(share_so_far > STRAY_SHARE) & (share_so_far.shift(fill_value=0) < 1 - STRAY_SHARE)]
    within = range(months.min() + 1, months.max()) if len(months) else range(0)
    if not within or patients.reindex(within, fill_value=0).median() < FEWEST_IN_USUAL_MONTH:
        return pd.Series([], dtype=float)
    return pd.Series(1.0, within)


def _finding(subject: str, summary: str, patients: pd.Series, activity: pd.Series, use: _Use) -> Finding | None:
    if activity.empty:
        return None
    found = patients.reindex(activity.index, fill_value=0)
    expected = activity * found.sum() / activity.sum()
    is_low = ((found < QUIET_SHARE * expected) & (found.index >= use.first_month)).to_dict()
    runs = [list(months) for low, months in groupby(is_low, is_low.__getitem__) if low]
    runs = [months for months in runs if expected[months].sum() >= FEWEST_EXPECTED]
    if runs and use.may_build_up and _is_slow_start(runs[0], found, activity, use.first_month):
        runs = runs[1:]
    if not runs:
        return None

    spans = [_span(months) for months in runs[:MOST_RUNS_NAMED]]
    if len(runs) > MOST_RUNS_NAMED:
        spans.append("later")
    quiet = np.concatenate(runs)
    detail = stated.worded(
        "in {}, it has {} where about {} would be expected",
        listed(spans),
        stated.count(f"{subject}: patients in quiet months", int(found[quiet].sum()), "patient"),
        stated.count(f"{subject}: patients expected in quiet months", round(expected[quiet].sum())),
    )
    loses_events = any(_meet(periods, months) for periods, months in product(use.outcome_periods, runs))
    remedy = "Ask whether the feed was down or its codes changed, and export it again or leave that period out."
    if loses_events:
        remedy += " A lost event passes for no event. If the feed has ended, give the outcome 'followed_until'."
    return finding(
        FindingCode.QUIET_MONTHS,
        "block" if loses_events else "warn",
        summary,
        detail,
        remedy,
        subject=subject,
        if_waived="What is not recorded in those months is taken not to have happened.",
    )


def _is_slow_start(months: list[int], found: pd.Series, activity: pd.Series, first_month: float) -> bool:
    """Whether these are the first months, and have their share by the patients so far. A late feed has none."""
    if months[0] != found.index[found.index >= first_month][0]:
        return False
    so_far = activity.cumsum()
    expected = so_far[months].sum() * found.sum() / so_far.sum()
    return bool(found[months].sum() >= QUIET_SHARE * expected)


def _use(seen: Inspection, episodes: Episodes, first_index: float) -> _Use:
    """An export often holds some history from before the study, in which no window need find a table complete."""
    reaches = [0.0]  # from the index
    for variable in seen.variables:
        if variable.window and variable.purpose is not Purpose.OUTCOME:
            reaches.append(np.fmin.reduce(episodes.bounds(variable.window).low, initial=0))
    first_time = first_index + min(reaches)
    first_month = -np.inf
    if np.isfinite(first_time):
        first_month = float(np.datetime64(int(first_time), "ms").astype("datetime64[M]").astype(int))
    gives_predictors = any(variable.purpose is not Purpose.OUTCOME for variable in seen.variables)
    is_of_stays = seen.is_index or any(rows.same_stay for rows in seen.selections)
    return _Use(first_month, _outcome_periods(seen, episodes), may_build_up=not (gives_predictors or is_of_stays))


def _outcome_periods(seen: Inspection, episodes: Episodes) -> list[Bounds]:
    """For each outcome or competing event that the table gives, when each episode is watched, by the calendar."""
    origin = episodes.frame["origin"].to_numpy(float)
    periods = []
    for outcome in seen.tables.definition.outcomes:
        for rows in (outcome.rows, *outcome.competing.values()):
            if rows and rows in seen.selections and outcome.window:
                window = episodes.bounds(outcome.window)
                last = np.minimum(window.high, follow_up(seen.tables, outcome, episodes).watched)
                if rows.same_stay:
                    last = np.fmin(last, episodes.frame["end"].to_numpy(float))
                periods.append(Bounds(origin + np.maximum(window.low, episodes.predict), origin + last))
    return periods


def _meet(periods: Bounds, months: list[int]) -> bool:
    start, end = np.array([months[0], months[-1] + 1], "datetime64[M]").astype("datetime64[ms]").astype(float)
    return bool((np.maximum(periods.low, start) < np.minimum(periods.high, end)).any())


def _span(months: list[int]) -> str:
    first, last = (str(np.datetime64(month, "M")) for month in (months[0], months[-1]))
    return first if first == last else f"{first} to {last}"
