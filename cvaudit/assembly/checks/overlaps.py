"""Stays of the index that begin while the same patient is still in another."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats
from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.checks.registers import has_own_dates
from cvaudit.assembly.checks.sample import text_field
from cvaudit.assembly.tables.fields import HOUR
from cvaudit.assembly.tables.keys import blank_rows, filled, row_keys, utc_offsets
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.extract.readers.fhir.columns import PART_OF
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.definition import Definition
from cvaudit.study.cohort_file.tables import TimeRole

LONGEST_HANDOVER = 2 * HOUR  # at a transfer, the next stay is often opened a little before the last is closed

_STEMS_OF_STAYS = (None, "visit_occurrence", "visit_detail")  # a standard's other periods, such as drugs, may overlap


def overlapping_stays(seen: Inspection) -> Iterator[Finding]:
    """Only among the rows that the index chooses: a visit to a clinic during an admission is no fault."""
    if not (seen.is_index and _lists_dated_stays(seen)):
        return
    definition = seen.tables.definition
    index = replace(seen, selections=[definition.index])
    overlapping = _begun_within_another(_periods(index))
    found = (
        replace(seen.table.pieces[number].open(), chosen=np.sort(positions.to_numpy()))
        for number, positions in overlapping.groupby("piece")["position"]
    )
    if tally := index.query_rows(found, "time", "begins before another stay of this patient has ended"):
        yield finding(
            FindingCode.OVERLAPPING_STAYS,
            "warn" if _can_change_cells(definition) else "note",
            f"{seen.name} has stays that begin before another of the same patient has ended",
            tally.counted("stays that begin within another"),
            "One admission may count twice, or as its own readmission. "
            "Correct the times, join the stays, or narrow the index.",
            subject=seen.name,
            count=tally.rows,
        )


def _can_change_cells(definition: Definition) -> bool:
    """Even with one row for each patient, a part of a stay may pass for its end, or for a readmission."""
    if not definition.has_stays:  # the rows may then be periods of another kind
        return False
    outcome_rows = [each.rows for each in definition.outcomes if each.rows and each.window]
    counts_stays = any(rows.table == definition.index.table and not rows.same_stay for rows in outcome_rows)
    return definition.settings.index.pick == "all" or definition.timeline.at == "end" or counts_stays


def _lists_dated_stays(seen: Inspection) -> bool:
    defined = seen.table.defined
    may_be_stays = defined.settings.fhir in (None, "Encounter") and defined.layout.stem in _STEMS_OF_STAYS
    is_dated = has_own_dates(defined, "time") and has_own_dates(defined, "end")
    return may_be_stays and is_dated and seen.name in seen.registers.of_stays


def _periods(index: Inspection) -> pd.DataFrame:
    """Each as short as it could be, so that dates alone show no overlap on the day of a transfer."""
    (choose,) = index.choosers
    frames = []
    for number, piece in enumerate(index.pieces()):
        rows = filled(choose(piece), "patient", "time", "end")
        if rows.has(text_field(PART_OF)):  # `nested-stay` reports these
            rows = rows.where(blank_rows(rows, text_field(PART_OF)))
        stays = row_keys(rows, ["time"])
        if rows.has("stay"):
            stays = np.where(blank_rows(rows, "stay"), stays, row_keys(rows, ["stay"]))
        columns = {
            "patient": row_keys(rows, ["patient"]),
            "stay": stays,
            "start": _instants(rows, "time") + index.table.rest_of_day(rows, "time"),
            "end": _instants(rows, "end"),
            "position": rows.positions,
        }
        frames.append(pd.DataFrame(columns).assign(piece=number))
    return pd.concat(frames, ignore_index=True)


def _instants(rows: PieceRows, role: TimeRole) -> Floats:
    return rows.values(role, "number") - np.nan_to_num(utc_offsets(rows, role))


def _begun_within_another(periods: pd.DataFrame) -> pd.DataFrame:
    periods = periods[periods["patient"].duplicated(keep=False)]
    periods = periods.sort_values(["start", "end"], ascending=[True, False])
    periods = periods.drop_duplicates(["patient", "stay"])  # `repeated-id` reports a stay that is listed again
    latest_end = periods.groupby("patient", sort=False)["end"].cummax()
    earlier_end = latest_end.groupby(periods["patient"], sort=False).shift()
    return periods[earlier_end - periods["start"] > LONGEST_HANDOVER]
