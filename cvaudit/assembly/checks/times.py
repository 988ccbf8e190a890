"""Times that are missing or cannot be right, and dates that cannot be placed before or after the index."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK, KEPT_AS_THEY_ARE, Inspection, Tally
from cvaudit.assembly.checks.registers import has_own_dates
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import DAY, in_figures
from cvaudit.assembly.tables.keys import blank_rows, distinct_keys, utc_offsets
from cvaudit.assembly.tables.stored import DatesAlone, PieceRows
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.stated import listing
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import LOOKING_UP
from cvaudit.study.cohort_file.tables import TimeRole

MOST_IMPOSSIBLE = 0.05  # of a table's rows. More are no slips, but swapped columns or dates that were misread
MOST_AT_MIDNIGHT = 0.1  # of timed rows; hourly charting puts 4% there. More are dates without their time
FAR_FUTURE = np.datetime64("2100", "ms").astype(float)  # not today, so that a build can be reproduced


def undated(seen: Inspection) -> Iterator[Finding]:
    """In a table with neither codes nor values, such as one of deaths, a blank time says that nothing happened."""
    defined = seen.table.defined
    holds_events = defined.settings.code or defined.settings.value or seen.name in seen.registers.of_stays
    if not defined.has("time") or not holds_events or defined.layout.undated_rows_are_static:
        return
    if defined.layout.spreads_records and defined.lists_deaths:  # there every row has an event's name for its code
        return
    if tally := seen.query(lambda rows: blank_rows(rows, "time"), "time", "no time"):
        summary = f"{seen.name} has rows with no time"
        remedy = "Such a row is in no window. Fill its time in."
        detail = tally.detail("rows with no time")
        yield finding(FindingCode.NO_TIME, tally.severity, summary, detail, remedy, subject=seen.name, count=tally.rows)


def ends_before_start(seen: Inspection) -> Iterator[Finding]:
    if tally := _before_time(seen, "end", "ends before it starts"):
        yield _impossible(seen, FindingCode.ENDS_BEFORE_START, "that end before they start", tally, seen.is_index)


def known_too_soon(seen: Inspection) -> Iterator[Finding]:
    if tally := _before_time(seen, "known", "known before it happened"):
        yield _impossible(seen, FindingCode.KNOWN_TOO_SOON, "that were known before their own time", tally, False)


def _before_time(seen: Inspection, role: TimeRole, problem: str) -> Tally:
    table = seen.table
    if any(not table.defined.has(each) or each in table.defined.borrowed for each in ("time", role)):
        return Tally(seen.name)

    def is_earlier(rows: PieceRows) -> Mask:
        clocks_apart = np.nan_to_num(utc_offsets(rows, "time") - utc_offsets(rows, role))
        latest = rows.values(role, "number") + table.rest_of_day(rows, role) + clocks_apart
        return latest < rows.values("time", "number")

    return seen.query(is_earlier, role, problem)


def shifted_dates(seen: Inspection) -> Iterator[Finding]:
    days = seen.table.days
    if seen.is_index and 2 * np.count_nonzero(days >= FAR_FUTURE) > len(days):
        summary = f"Most dates in {seen.name} lie far in the future"
        remedy = "If they were shifted for privacy, calendar periods and the end of the data mean nothing."
        yield finding(FindingCode.FAR_DATE, "note", summary, remedy=remedy, subject=seen.name)


def outside_stay(seen: Inspection) -> Iterator[Finding]:
    """Tests on the way in and results after discharge are usual, and matter only where rows are chosen by stay."""
    registers = seen.registers
    defined = seen.table.defined
    if not (defined.settings.stay and has_own_dates(defined, "time")) or seen.name in registers.of_stays:
        return

    def is_early(rows: PieceRows) -> Mask:
        return registers.starts.passed_by(rows, "time") + seen.table.rest_of_day(rows, "time") < 0

    early = seen.query(is_early, "time", "before its stay")
    late = seen.query(lambda rows: registers.ends.passed_by(rows, "time") > 0, "time", "after its stay")
    if not (tally := early + late):
        return
    parts = []
    if early:
        parts.append(early.counted("rows before their stay") + " before it began")
    if late:
        parts.append(late.counted("rows after their stay") + " after it ended")
    matters = any(each.same_stay for each in seen.selections) or tally.rows > MOST_IMPOSSIBLE * seen.table.rows
    yield finding(
        FindingCode.OUTSIDE_STAY,
        tally.severity if matters else "note",
        f"{seen.name} has rows that are dated outside their stay",
        listing(parts) + tally.of_which_read,
        "Check their times and stays. A window goes by a row's own time." if matters else "",
        subject=seen.name,
        count=tally.rows,
    )


def outside_life(seen: Inspection) -> Iterator[Finding]:
    registers = seen.registers
    if not has_own_dates(seen.table.defined, "time"):
        return

    def is_before_birth(rows: PieceRows) -> Mask:
        born = registers.births.reindex(distinct_keys(rows, "patient")).to_numpy()
        days = in_figures(rows.distinct("time", "number").to_numpy())
        return days.take(rows.codes("time")) < born.take(rows.codes("patient"))

    def is_after_death(rows: PieceRows) -> Mask:
        return registers.deaths.passed_by(rows, "time") > 0

    if len(registers.births) and (tally := seen.query(is_before_birth, "time", "before the patient's birth")):
        yield _impossible(seen, FindingCode.BEFORE_BIRTH, "that are dated before the patient's birth", tally, True)
    if len(registers.deaths.times) and (tally := seen.query(is_after_death, "time", "after the patient's death")):
        yield _impossible(seen, FindingCode.AFTER_DEATH, "that are dated after the patient's death", tally, True)


def _impossible(seen: Inspection, code: FindingCode, what: str, tally: Tally, can_block: bool) -> Finding:
    is_widespread = tally.rows >= FEWEST_TO_BLOCK and tally.rows > MOST_IMPOSSIBLE * seen.table.rows
    severity: Severity = "block" if can_block and tally.read and is_widespread else tally.severity
    remedy = "Correct the dates or the ids."
    if is_widespread:
        remedy = "Check which columns are named, and how their dates are read."
    return finding(
        code,
        severity,
        f"{seen.name} has rows {what}",
        tally.detail(f"rows {what}"),
        remedy,
        subject=seen.name,
        count=tally.rows,
        if_waived=KEPT_AS_THEY_ARE,
    )


def dates_on_index_day(seen: Inspection, episodes: Episodes, had_earlier_event: Episodes) -> Iterator[Finding]:
    """A date alone is taken as its midnight, which puts it before an index that it may really have followed.

    An event that is so dated may be the very reason why someone is not in the cohort.
    """
    if seen.table.defined.settings.elapsed:
        return
    windowed = [each for each in seen.variables if each.window and each.verb not in LOOKING_UP]
    roles = [each.rows.by for each in windowed if each.rows and each.rows.by]
    events = [event for outcome in seen.tables.definition.outcomes for event in outcome.ending_events]
    own_events = [event for event in events if event.rows.table == seen.name]
    roles += [event.rows.by for event in own_events if event.rows.by]
    dated_roles = [role for role in dict.fromkeys(roles) if _holds_dates_alone(seen, role)]
    if not dated_roles:
        return
    remedy = "Export the times, or end the windows on the day before."
    if own_events:
        episodes = replace(episodes, frame=pd.concat([episodes.frame, had_earlier_event.frame]))
        remedy = "An event on the day of the prediction is thus taken to have come before it. Export the times."
    days = _days_with_timed_moments(episodes)

    def on_those_days(role: TimeRole) -> Iterator[PieceRows]:
        for rows in seen.pieces():
            times = rows.distinct(role, "number").to_numpy()
            rows = rows.where(rows.having(role, np.isin(times, days.levels[1])))
            pairs = pd.MultiIndex.from_arrays([rows.texts("patient").to_pandas(), rows.values(role, "number")])
            yield rows.where(pairs.isin(days))

    tally = Tally(seen.name)
    for role in dated_roles:
        tally += seen.query_rows(on_those_days(role), role, "no time of day, on the day of the index or prediction")
    if tally:
        yield finding(
            FindingCode.DATE_ONLY,
            tally.severity,
            f"{seen.name} has rows with a date and no time of day, on the day of a timed index or prediction",
            tally.detail("rows with a date alone on that day"),
            f"Each is taken as that day's midnight, though it may have come later. {remedy}",
            subject=seen.name,
            count=tally.rows,
        )


def _holds_dates_alone(seen: Inspection, role: TimeRole) -> bool:
    if seen.table.dates_alone(role) is not DatesAlone.NONE:
        return True
    at_midnight = 0
    for rows in seen.pieces():
        at_midnight += int(np.count_nonzero(rows.having(role, rows.distinct(role, "number").to_numpy() % DAY == 0)))
    return at_midnight > MOST_AT_MIDNIGHT * seen.table.rows


def _days_with_timed_moments(episodes: Episodes) -> pd.MultiIndex:
    """Each patient, with the midnight before an index or a prediction that is not itself at midnight."""
    origin = episodes.frame["origin"].to_numpy(float)
    moments = np.concatenate([origin, origin + episodes.predict])
    patients = np.tile(episodes.frame["patient"].to_numpy(object), 2)
    is_timed = moments % DAY > 0
    return pd.MultiIndex.from_arrays([patients[is_timed], moments[is_timed] // DAY * DAY])
