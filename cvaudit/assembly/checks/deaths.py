"""Deaths that an outcome would miss: those with no date, and those outside hospital."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import PurePath

import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.registers import has_own_dates
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import blank_rows, filled, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.extract.readers.fhir.columns import DECEASED
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.definition import Variable, names_death
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.cohort_file.windows import Anchor, Moment

# Where all deaths are recorded, a third or more are outside hospital. This many then all fall inside once in 100 times.
FEWEST_DEATHS = FEWEST_ROWS_SHOWN
MOST_OUTSIDE = 0.02  # of the deaths. So few are slips of the date, or were heard of by chance
LONGEST_USUAL_STAY = 45 * DAY  # with a longer median, the rows are periods of follow-up, which rightly end at death
LONGEST_STAY = 365 * DAY  # a longer one has a placeholder for its end
_SLACK = DAY  # a death is often timed some hours after the discharge that it caused, or has only its date
MOST_UNDATED = 0.5  # of a file of deaths. With more blanks, it lists the living too

_TRUE = Levels.of(["true"])


def undated_deaths(seen: Inspection) -> Iterator[Finding]:
    """A blank time is someone alive, unless FHIR says that they died, or the source holds nothing but deaths."""
    settings = seen.table.defined.settings
    if seen.name not in seen.registers.of_deaths or settings.code or settings.value:  # those have `undated`
        return

    def is_undated(rows: PieceRows) -> Mask:
        is_blank = blank_rows(rows, "time")
        return is_blank & rows.matching(DECEASED, _TRUE.match) if rows.has(DECEASED) else is_blank

    if not next(seen.pieces()).has(DECEASED):
        source = PurePath(settings.file.path or settings.table or seen.name).name
        if not names_death(source) or seen.count(is_undated).rows > MOST_UNDATED * seen.table.rows:
            return
    if tally := seen.query(is_undated, "time", "a death with no date"):
        yield finding(
            FindingCode.NO_TIME,
            tally.severity,
            f"{seen.name} has deaths with no date",
            tally.detail("deaths with no date"),
            "Each is in no window, and so passes for a survival. Fill the dates in, or exclude these patients.",
            subject=seen.name,
            count=tally.rows,
        )


def hospital_deaths_only(seen: Inspection) -> Iterator[Finding]:
    """It matters only to an outcome that is followed beyond the stay."""
    outcomes = [each for each in seen.tables.definition.outcomes if _outlasts_stay(each)]
    if seen.name not in seen.registers.of_deaths or not outcomes:
        return
    deaths = _times(seen.table, ["time"]).drop_duplicates("patient").rename(columns={"time": "died"})
    if len(deaths) < FEWEST_DEATHS:
        return
    in_hospital = _died_in_hospital(deaths, seen.registers.of_stays.values())
    if len(deaths) - in_hospital > MOST_OUTSIDE * len(deaths):
        return

    counting = [each for each in outcomes if _reads(each, seen.name)]
    names = listed(each.name for each in counting or outcomes)
    effect = f"{names} misses the others" if counting else f"those who died elsewhere seem still at risk of {names}"
    yield finding(
        FindingCode.HOSPITAL_DEATHS_ONLY,
        "warn" if counting else "note",
        f"{seen.name} seems to hold only deaths in hospital",
        stated.worded(
            "{} of {} are within a stay, or a day of one",
            stated.count(f"{seen.name}: deaths within a stay", in_hospital),
            stated.count(f"{seen.name}: deaths", len(deaths), "death"),
        ),
        f"If so, {effect}. Ask whether deaths after discharge are recorded.",
        subject=seen.name,
        count=in_hospital,
    )


def _outlasts_stay(outcome: Variable) -> bool:
    if outcome.rows is None or outcome.window is None or outcome.rows.same_stay:
        return False
    ends = [outcome.window.end, *outcome.followed_until]
    return not any(isinstance(end, Moment) and end.anchor is Anchor.END and end.offset <= timedelta() for end in ends)


def _reads(outcome: Variable, table: str) -> bool:
    return any(rows and rows.table == table for rows in (outcome.rows, *outcome.competing.values()))


def _died_in_hospital(deaths: pd.DataFrame, of_stays: Iterable[LoadedTable]) -> int:
    patients: set[int] = set()
    for table in of_stays:
        if not (has_own_dates(table.defined, "time") and has_own_dates(table.defined, "end")):
            continue
        stays = _times(table, ["time", "end"])
        lengths = stays["end"] - stays["time"]
        if stays.empty or lengths.median() > LONGEST_USUAL_STAY:
            continue
        pairs = stays[lengths <= LONGEST_STAY].merge(deaths, on="patient")
        is_within = pairs["died"].between(pairs["time"] - _SLACK, pairs["end"] + _SLACK)
        patients.update(pairs["patient"][is_within])
    return len(patients)


def _times(table: LoadedTable, roles: list[TimeRole]) -> pd.DataFrame:
    """Of the rows that have them all, each with its patient's fingerprint."""
    frames = []
    for piece in table.pieces:
        rows = filled(piece.open(), "patient", *roles)
        times = {role: rows.values(role, "number") for role in roles}
        frames.append(pd.DataFrame(times).assign(patient=row_keys(rows, ["patient"])))
    return pd.concat(frames, ignore_index=True)
