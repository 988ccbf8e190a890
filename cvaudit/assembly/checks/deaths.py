"""Deaths that an outcome would miss: those with no date, and those outside hospital."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta

import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.registers import has_own_dates, is_absent
from cvaudit.assembly.checks.sample import Sample, text_field
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import blank_rows, field_combinations, filled, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.assembly.undated_events import MOST_UNDATED
from cvaudit.evidence import stated
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.words import listed
from cvaudit.extract.readers.fhir.columns import DECEASED
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.definition import Variable, names_death
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.cohort_file.windows import Anchor, Moment
from cvaudit.study.spelling import words

# Where all deaths are recorded, a third or more are outside hospital. This many then all fall inside once in 100 times.
FEWEST_DEATHS = FEWEST_ROWS_SHOWN
MOST_OUTSIDE = 0.02  # of the deaths. So few are slips of the date, or were heard of by chance
LONGEST_USUAL_STAY = 45 * DAY  # with a longer median, the rows are periods of follow-up, which rightly end at death
LONGEST_STAY = 365 * DAY  # a longer one has a placeholder for its end
_SLACK = DAY  # a death is often timed some hours after the discharge that it caused, or has only its date
FEWEST_DATED = 5  # deaths, from which to learn how another column marks one
MOST_UNMARKED = 0.05  # of those
_VITAL_STATUS = re.compile(r"\b(vital status|expired?|alive)\b")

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
        is_mostly_dated = seen.count(is_undated).rows <= MOST_UNDATED * seen.table.rows
        if not (seen.table.defined.is_file_of_deaths and is_mostly_dated):
            return
    if tally := seen.query(is_undated, "time", "a death with no date"):
        yield finding(
            FindingCode.NO_TIME,
            tally.severity,
            f"{seen.name} has deaths with no date",
            tally.detail("deaths with no date"),
            "Each is in no window. Fill the dates in. Until then, an outcome's 'undated' says what becomes of them.",
            subject=seen.name,
            count=tally.rows,
        )


def deaths_marked_elsewhere(sample: Sample) -> Iterator[Finding]:
    """In a file of everybody, a blank date passes for someone alive, though a column beside it may say otherwise."""
    if sample.seen.name not in sample.seen.registers.of_deaths:
        return
    headers = [each for each in sample.unread_headers if names_death(each) or _VITAL_STATUS.search(words(each))]
    for header in headers:
        seen = sample.with_texts(header)
        mark = _mark_of_death(seen, text_field(header))
        if mark is None:
            continue
        marked = (_without_dated_death(seen, rows) for rows in seen.rows_holding(text_field(header), mark))
        if tally := seen.query_rows(marked, text_field(header), "a death with no date"):
            counting = [each for each in seen.tables.definition.outcomes if _reads(each, seen.name)]
            # Where an outcome ends with the stay, the column may mark later deaths, which rightly have no date here.
            severity: Severity = "block" if tally.read and any(map(_outlasts_stay, counting)) else tally.severity
            yield finding(
                FindingCode.NO_TIME,
                severity,
                f"{seen.name} has rows with no date that '{header}' marks as it does the deaths",
                tally.detail("rows marked as deaths, with no date"),
                f"Fill the dates in, or choose the deaths by a 'where' on '{header}', and give the outcome 'undated'.",
                subject=f"{seen.name}.{header}",
                count=tally.rows,
                if_waived="Each of them counts as a survival.",
            )
            return


def _mark_of_death(seen: Inspection, field: str) -> str | None:
    """The text that nearly every dated death has, and most other rows lack."""
    dated: Counter[str] = Counter()
    undated: Counter[str] = Counter()
    for rows in seen.pieces():
        is_blank = blank_rows(rows, "time")
        for counts, some in ((dated, rows.where(~is_blank)), (undated, rows.where(is_blank))):
            found = field_combinations(some, field)
            for text, number in zip(some.distinct(field).take(*found.codes).to_pylist(), found.rows, strict=True):
                counts[text] += int(number)
    if dated.total() < FEWEST_DATED:
        return None
    ((mark, marked),) = dated.most_common(1)
    is_usual = marked >= (1 - MOST_UNMARKED) * dated.total()
    return mark if mark and is_usual and undated[mark] <= MOST_UNDATED * undated.total() else None


def _without_dated_death(seen: Inspection, rows: PieceRows) -> PieceRows:
    return rows.where(is_absent(row_keys(rows, ["patient"]), seen.registers.deaths.times.index))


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
