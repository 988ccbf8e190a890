"""Holds a table's times to the columns beside them, where a header shows an end, a start, a death or a stay."""

import re
from collections.abc import Iterator

import numpy as np

from cvaudit.arrays import Mask
from cvaudit.assembly.checks import orphans, times
from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK, Inspection
from cvaudit.assembly.checks.registers import has_own_dates, is_absent
from cvaudit.assembly.checks.sample import Sample, guessed
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import STAY_KEY, filled, row_keys
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.definition import Purpose, Variable, names_death
from cvaudit.study.cohort_file.windows import Anchor, Moment
from cvaudit.study.spelling import name_key, words

MOST_AT_START = 0.1  # of a table's rows, that are dated at the very minute at which their stay began
MOST_ON_FIRST_DAY = 0.9  # with dates alone, since much is rightly done on the first day
MOST_LONG_AFTER = 0.05  # of the deaths in hospital, that are over a day after the end of their stay

_WHEN = r"(date ?time|date|time|dttm|dt|at|on)"
_START = re.compile(rf"\b(start(ed)?|begin|began|from|in|admit(ted)?|admission|onset){_WHEN}?\b")
_END = re.compile(rf"\b(end(ed)?|stop(ped)?|until|to|out|disch(arged?)?){_WHEN}?\b")
_ONLY_WHEN = re.compile(rf"\b{_WHEN}\b")


def unnamed_end(sample: Sample) -> Iterator[Finding]:
    defined = sample.seen.table.defined
    if defined.has("end") or not has_own_dates(defined, "time"):
        return
    for header in _partners(sample, _START, _END):
        if seen := sample.with_time("end", header):
            yield from guessed(times.ends_before_start(seen), header, "the end")
            return


def unnamed_stay(sample: Sample) -> Iterator[Finding]:
    """A column that is headed as the ids of stays are, and mostly holds them."""
    registers = sample.seen.registers
    if sample.seen.table.defined.settings.stay:
        return
    for register in registers.with_stay_ids.values():
        if header := sample.headed(register.defined.settings.stay or ""):
            seen = sample.with_stay(header)
            keys = np.concatenate([row_keys(filled(rows, *STAY_KEY), STAY_KEY) for rows in seen.pieces()])
            if len(keys) > 2 * np.count_nonzero(is_absent(keys, registers.stays)):
                yield from guessed([*orphans.orphan_stays(seen), *times.outside_stay(seen)], header, "the stay")
                return


def unnamed_death(sample: Sample) -> Iterator[Finding]:
    """A column of all deaths has many long after discharge. One of deaths in hospital has hardly any."""
    registers = sample.seen.registers
    if sample.seen.name not in registers.with_stay_ids:
        return
    checked: set[str] = set()
    for table in registers.of_deaths.values():
        checked.update(map(name_key, table.defined.settings.time))

    def is_late(rows: PieceRows) -> Mask:
        return registers.ends.passed_by(rows, "time") > 0

    def is_long_after(rows: PieceRows) -> Mask:
        return registers.ends.passed_by(rows, "time") > DAY

    for header in sample.headers:
        if not names_death(header) or name_key(header) in checked or not (seen := sample.with_time("time", header)):
            continue
        deaths = sum(len(filled(rows, "time")) for rows in seen.pieces())
        if seen.count(is_long_after).rows > MOST_LONG_AFTER * deaths:
            continue
        if tally := seen.query(is_late, "time", "a death after its stay"):
            summary = f"{seen.name} has deaths that are dated after their stay ended"
            detail = tally.counted("deaths after their stay")
            found = finding(FindingCode.OUTSIDE_STAY, "note", summary, detail, subject=seen.name, count=tally.rows)
            yield from guessed([found], header, "the time of a death in hospital")
            return


def dated_at_start(sample: Sample) -> Iterator[Finding]:
    """Diagnoses are often given the time of admission, though they were coded after discharge."""
    seen = sample.seen
    defined = seen.table.defined
    if not (defined.settings.stay and defined.settings.code and defined.has("time")) or defined.settings.elapsed:
        return
    if seen.name in seen.registers.of_stays:
        return
    if found := _at_start(seen):
        yield found
        return
    for header in _partners(sample, _END, _START):
        if (other := sample.with_time("time", header)) and (found := _at_start(other.read_by([]))):
            yield from guessed([found], header, "the start")
            return


def _at_start(seen: Inspection) -> Finding | None:
    registers = seen.registers
    is_timed = "time" in seen.table.timed_roles

    def is_at_start(rows: PieceRows) -> Mask:
        """All that happens in a visit with no length is rightly at its start."""
        since_start = registers.starts.passed_by(rows, "time")
        until_end = -registers.ends.passed_by(rows, "time")
        if is_timed:
            return (since_start == 0) & (until_end > 0) & (rows.values("time", "number") % DAY > 0)
        return (since_start <= 0) & (since_start > -DAY) & (until_end >= DAY)

    tally = seen.read_by(filter(_can_see_own_stay, seen.variables)).count(is_at_start)
    if tally.rows < max(FEWEST_TO_BLOCK, (MOST_AT_START if is_timed else MOST_ON_FIRST_DAY) * seen.table.rows):
        return None
    defined = seen.table.defined
    looks_ahead = bool(tally.read) and 2 * tally.rows > seen.table.rows and not defined.has("known")
    remedy = "That may not be when they were known."
    if looks_ahead:
        remedy = "A predictor may then see what was found later in the stay. Date them by its end, or give 'known'."
    return finding(
        FindingCode.DATED_AT_START,
        "warn" if looks_ahead else "note",
        f"{seen.name} has many rows that are dated at the very start of their stay",
        tally.counted("rows at the start of their stay") + " of " + stated.count(f"{seen.name}: rows", seen.table.rows),
        remedy,
        subject=seen.name,
        count=tally.rows,
    )


def _can_see_own_stay(variable: Variable) -> bool:
    window = variable.window
    if variable.purpose is not Purpose.PREDICTOR or window is None:
        return False
    return window.includes_end or window.end not in (Moment(Anchor.INDEX), Moment(Anchor.START))


def _partners(sample: Sample, own: re.Pattern[str], other: re.Pattern[str]) -> list[str]:
    """The headers that differ from that of the table's time as `drug_end` does from `drug_start`, the likest first."""
    time = sample.seen.table.defined.settings.time[0]
    if not own.search(words(time)):
        return []
    found = []
    for header in sample.headers:
        if other.search(words(header)) and _subject(header, other) == _subject(time, own):
            found.append(header)
    return sorted(found, key=lambda header: "time" not in words(header))


def _subject(header: str, pattern: re.Pattern[str]) -> list[str]:
    return _ONLY_WHEN.sub("", pattern.sub("", words(header))).split()
