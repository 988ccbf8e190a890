"""Times in UTC that would give other cells by the hospital's clock, where the cohort file does not name its zone."""

from collections.abc import Iterator
from dataclasses import replace

from cvaudit.arrays import Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.tables.clocks import Clock, is_in_utc
from cvaudit.assembly.tables.fields import HOUR, YEAR_IN_FIGURES, Field, Kind, in_figures
from cvaudit.assembly.tables.keys import distinct_keys
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import Verb
from cvaudit.study.cohort_file.definition import Definition, TimeOf

# How far the world's clocks are from UTC.
MOST_BEHIND = 12 * HOUR
MOST_AHEAD = 14 * HOUR
MOST_APART = 24 * HOUR  # a birth in UTC may be a day out, either way

_REMEDY = "Give the hospital's zone in the cohort file, as in 'time_zone: America/New_York', or 'time_zone: UTC'."


def utc_beside_local_times(seen: Inspection) -> Iterator[Finding]:
    """Every time is counted from the index, and by the clock unless both have an offset."""
    tables = seen.tables
    definition = tables.definition
    if not seen.is_index or definition.settings.time_zone:
        return
    of_index = _clocks_of_index(tables)
    unlike = []
    for time in _compared_with_index(definition):
        if _are_unlike(of_index, _clocks(tables, time)):
            unlike.append(f"{time.table}.{time.role}")
    if unlike:
        yield finding(
            FindingCode.UTC_TIMES,
            "warn",
            "Times in UTC are compared with dates or times that have no zone",
            f"The index is compared in this way with {listed(unlike)}",
            f"A row may fall on the wrong day, or in the wrong window. {_REMEDY}",
            subject=seen.name,
        )


def ages_by_utc(seen: Inspection) -> Iterator[Finding]:
    """It looks at the index's table, and so also at those whom such an age has excluded."""
    tables = seen.tables
    definition = tables.definition
    role = definition.timeline.at
    if not seen.is_index or definition.settings.time_zone or role is None:
        return
    if _has_births_in_utc(tables):
        behind, ahead = MOST_APART, MOST_APART
    elif is_in_utc(_clocks_of_index(tables)):
        behind, ahead = MOST_BEHIND, MOST_AHEAD
    else:
        return
    if not len(births := seen.registers.births):
        return

    def is_near_birthday(rows: PieceRows) -> Mask:
        born = births.reindex(distinct_keys(rows, "patient")).to_numpy().take(rows.codes("patient"))
        times = rows.values(role, "number")
        youngest = (in_figures(times - behind) - born) // YEAR_IN_FIGURES
        oldest = (in_figures(times + ahead) - born) // YEAR_IN_FIGURES
        return youngest < oldest

    index = replace(seen, selections=[definition.index])
    chosen = map(tables.chooser(definition.index), seen.pieces())
    near = (rows.where(is_near_birthday(rows)) for rows in chosen)
    if tally := index.query_rows(near, role, "so near a birthday that the age depends on the time zone"):
        yield finding(
            FindingCode.UTC_AGE,
            "warn",
            f"Ages are worked out from times in UTC, and {seen.name} has rows so near a birthday that it matters",
            tally.counted("rows whose age depends on the time zone"),
            f"Each age may be a year out. {_REMEDY}",
            subject=seen.name,
            count=tally.rows,
        )


def _clocks(tables: Tables, time: TimeOf) -> set[Clock]:
    time = tables.definition.tables[time.table].borrowed.get(time.role, time)
    return tables.loaded[time.table].clocks.get(time.role, set())


def _clocks_of_index(tables: Tables) -> set[Clock]:
    timeline = tables.definition.timeline
    if timeline.at:
        return _clocks(tables, TimeOf(tables.definition.index.table, timeline.at))
    return {Clock.NO_OFFSET} if timeline.date and timeline.date.tzinfo is None else set()


def _are_unlike(one: set[Clock], other: set[Clock]) -> bool:
    return (is_in_utc(one) and Clock.NO_OFFSET in other) or (is_in_utc(other) and Clock.NO_OFFSET in one)


def _compared_with_index(definition: Definition) -> list[TimeOf]:
    times = []
    if "end" in definition.roles_used(definition.index.table):
        times.append(TimeOf(definition.index.table, "end"))
    for variable in definition.variables.values():
        if variable.verb is Verb.AGE:
            continue
        for rows in filter(None, [variable.rows, *variable.competing.values()]):
            if rows.by and variable.window:
                times.append(TimeOf(rows.table, rows.by))
            if definition.tables[rows.table].has("known"):
                times.append(TimeOf(rows.table, "known"))
        times += [end for end in variable.followed_until if isinstance(end, TimeOf)]
    return list(dict.fromkeys(times))


def _has_births_in_utc(tables: Tables) -> bool:
    for variable in tables.definition.variables.values():
        if variable.rows and variable.settings.born:
            clocks = tables.loaded[variable.rows.table].clocks
            if is_in_utc(clocks.get(Field(Kind.BIRTH, variable.settings.born), set())):
                return True
    return False
