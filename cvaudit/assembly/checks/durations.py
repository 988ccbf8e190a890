"""Lengths of stay and survival times that are negative, or that end too soon for the rest of the patient's record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.checks.duration_names import DurationKind, duration_kind
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.measured import counts_of
from cvaudit.assembly.checks.registers import has_own_dates
from cvaudit.assembly.checks.sample import Sample, guessed, number_field
from cvaudit.assembly.checks.unknown_codes import negative_codes
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import STAY_KEY, filled, frame_keys, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.extract.fingerprints import Keys
from cvaudit.extract.stored_values import days_in_unit
from cvaudit.gate.findings import finding
from cvaudit.gate.heuristics.time_names import time_unit
from cvaudit.gate.profile.column import ValueCounts

FEWEST_LENGTHS = 5  # distinct ones. A column with fewer is a flag or a band, whatever its header
LONGEST_IN_MONTHS = 1200  # a hundred years. A survival time that passes it is in days, or in a smaller unit
MOST_NEARLY_OVER = 0.01  # of the cohort. So few suggest that such short times were meant to be left out


@dataclass(frozen=True, repr=False)
class _Duration:
    seen: Inspection
    header: str
    kind: DurationKind
    declared_unit: str | None = None

    @property
    def field(self) -> str:
        return number_field(self.header)

    @property
    def subject(self) -> str:
        return f"{self.seen.name}.{self.header}"

    @cached_property
    def values(self) -> ValueCounts:
        return counts_of(list(self.seen.pieces()), self.field)

    @cached_property
    def unit(self) -> float | None:
        """In milliseconds. A stay in hours that is taken for days only seems longer, and so raises nothing."""
        if written := time_unit(self.declared_unit, self.header, None):
            days = days_in_unit(written)
            return days * DAY if days else None
        is_in_days = self.kind is DurationKind.STAY or self.values.values[-1] > LONGEST_IN_MONTHS
        return DAY if is_in_days else None


def durations(seen: Inspection, episodes: Episodes) -> Iterator[Finding]:
    """A header says what a column is. Where the cohort does not read it either, a finding is only a note."""
    for duration in _read_durations(seen):
        yield from _faults(duration, episodes)
    sample = Sample(seen)
    for header in sample.unread_headers:
        if kind := duration_kind(header):
            duration = _Duration(sample.with_numbers(header), header, kind)
            yield from sample.reported(guessed(_faults(duration, episodes), header, kind))


def _read_durations(seen: Inspection) -> list[_Duration]:
    found: dict[str, _Duration] = {}
    for variable in seen.variables:
        unit = None if variable.settings.convert else variable.settings.unit
        for field in seen.wide_fields(variable):
            if kind := duration_kind(field.column):
                found.setdefault(field.name, _Duration(seen.read_by([variable]), field.column, kind, unit))
    return list(found.values())


def _faults(duration: _Duration, episodes: Episodes) -> Iterator[Finding]:
    if len(duration.values) < FEWEST_LENGTHS:
        return
    yield from _negative(duration)
    if duration.unit and _starts_at_index(duration, episodes):
        yield from _too_short(duration, duration.unit, episodes)


def _negative(duration: _Duration) -> Iterator[Finding]:
    """A code for "not known" has a finding of its own."""
    seen = duration.seen
    codes = negative_codes(duration.values)

    def is_negative(rows: PieceRows) -> Mask:
        numbers = rows.values(duration.field, "number")
        return (numbers < 0) & ~np.isin(numbers, codes)

    if tally := seen.query(is_negative, duration.field, "a negative length of time"):
        yield finding(
            FindingCode.NEGATIVE_DURATION,
            tally.severity,
            f"'{duration.header}' of {seen.name} has negative lengths of time",
            tally.counted(f"negative values of {duration.header}"),
            "Correct them, or the dates that they were worked out from.",
            subject=duration.subject,
            count=tally.rows,
        )


def _starts_at_index(duration: _Duration, episodes: Episodes) -> bool:
    """Where the index's row has an end of its own, a length of stay has no say in when it was over."""
    seen = duration.seen
    timeline = episodes.timeline
    if duration.kind is DurationKind.OTHER or timeline.date:
        return False
    if duration.kind is DurationKind.STAY and timeline.has_end:
        return False
    if seen.is_index:
        return True
    if seen.table.defined.has("time"):  # it may count from that
        return False
    is_of_stays = _shared_key(seen, seen.table) == STAY_KEY
    return is_of_stays or (seen.name in seen.registers.of_patients and not timeline.is_dated)


def _too_short(duration: _Duration, unit: float, episodes: Episodes) -> Iterator[Finding]:
    """Whole days may be rounded down or count midnights, so a time of one day can have lasted for nearly two."""
    seen = duration.seen
    key = _shared_key(seen, seen.table)
    keys = frame_keys(episodes.frame, key)
    lengths = _lengths(duration, key).reindex(keys).to_numpy() * unit
    rounding = 0 if (duration.values.values % 1).any() else unit

    is_outlasted = _last_measured(duration, episodes) > lengths + max(rounding, DAY)
    is_over = (lengths + rounding <= episodes.predict) & (episodes.predict > 0)
    is_nearly_over = (lengths <= episodes.predict) & (episodes.predict >= unit) & ~is_over
    if np.count_nonzero(is_nearly_over) > MOST_NEARLY_OVER * len(episodes):
        is_nearly_over[:] = False

    faults = {
        "over by the moment of prediction": is_over,
        "over by the moment of prediction, unless rounded down": is_nearly_over,
        "over more than a day before the patient's last measurement": is_outlasted,
    }
    parts = []
    for problem, is_faulty in faults.items():
        if tally := seen.query_rows(_rows_of(duration, key, keys[is_faulty]), duration.field, problem):
            parts.append(tally.counted(f"values of {duration.header} {problem}") + f" {problem}")
    if parts:
        yield finding(
            FindingCode.SHORT_DURATION,
            "warn" if (is_over | is_outlasted).any() else "note",
            f"'{duration.header}' of {seen.name}, counted from the index, ends too soon for some of the cohort",
            stated.worded("; ".join(["{}"] * len(parts)), *parts),
            "Check those times, and whether those patients were still there to predict for.",
            subject=duration.subject,
            count=len(np.unique(keys[is_over | is_nearly_over | is_outlasted])),
        )


def _shared_key(seen: Inspection, table: LoadedTable) -> Sequence[str]:
    """What joins a table's rows to those of the cohort."""
    return STAY_KEY if table.defined.settings.stay and seen.tables.definition.has_stays else ["patient"]


def _lengths(duration: _Duration, key: Sequence[str]) -> pd.Series:
    """By key. Where a key has several, it is not known which is the index's."""
    found = []
    for piece in duration.seen.pieces():
        rows = filled(piece, *key)
        found.append(pd.Series(rows.values(duration.field, "number"), row_keys(rows, key)))
    lengths = pd.concat(found)
    return lengths[~lengths.index.duplicated(keep=False) & (lengths >= 0).to_numpy()]


def _rows_of(duration: _Duration, key: Sequence[str], keys: Keys) -> Iterator[PieceRows]:
    for rows in duration.seen.pieces() if len(keys) else ():
        yield rows.where(np.isin(row_keys(rows, key), keys))


def _last_measured(duration: _Duration, episodes: Episodes) -> Floats:
    """For each of the cohort, since the index. Only a stay's own rows can outlast it, since patients come back."""
    seen = duration.seen
    latest = np.full(len(episodes), np.nan)
    for table in seen.tables.loaded.values():
        settings = table.defined.settings
        is_comparable = settings.elapsed or (episodes.timeline.is_dated and has_own_dates(table.defined, "time"))
        key = _shared_key(seen, table)
        is_of_stay = settings.elapsed or key == STAY_KEY
        if not (settings.value and is_comparable and (is_of_stay or duration.kind is DurationKind.SURVIVAL)):
            continue
        times = seen.registers.last_times(table, key).reindex(frame_keys(episodes.frame, key)).to_numpy()
        since_index = times if settings.elapsed else times - episodes.frame["origin"].to_numpy(float)
        latest = np.fmax(latest, since_index)
    return latest
