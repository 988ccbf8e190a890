"""Rows that belong to no patient or stay that the other tables know."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import KEPT_AS_THEY_ARE, Inspection
from cvaudit.assembly.checks.registers import distinct_row_keys, is_absent
from cvaudit.assembly.tables.keys import STAY_KEY, blank_rows, distinct_keys, is_blank, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import flags
from cvaudit.gate.findings import finding

_DIGITS_IN_SPREADSHEET = 15  # it turns the later ones into zeros


def no_rows(seen: Inspection) -> Iterator[Finding]:
    if seen.table.rows == 0:
        severity: Severity = "block" if seen.selections else "note"
        summary = f"{seen.name} has no rows"
        if seen.table.defined.settings.where:
            summary += " that meet its 'where'"
        remedy = "Check the export, and the table's settings."
        yield finding(FindingCode.NO_ROWS, severity, summary, "", remedy, subject=seen.name, if_waived=KEPT_AS_THEY_ARE)


def blank_patients(seen: Inspection) -> Iterator[Finding]:
    if tally := seen.query(lambda rows: blank_rows(rows, "patient"), "patient", "no patient's id"):
        summary = f"{seen.name} has rows with no patient's id"
        remedy = "Fill the ids in. Until then, these rows count for nobody."
        detail = tally.detail("rows with no patient")
        yield finding(
            FindingCode.BLANK_ID, tally.severity, summary, detail, remedy, subject=seen.name, count=tally.rows
        )


def orphan_patients(seen: Inspection) -> Iterator[Finding]:
    """With no table of patients, the index's table stands in, although people may rightly be absent from it."""
    index = seen.tables.loaded[seen.tables.definition.index.table]
    registers = seen.registers.of_patients
    if not registers or list(registers) == [seen.name]:
        registers = {index.defined.name: index}
    others = {name: table for name, table in registers.items() if name != seen.name}
    known_keys = distinct_row_keys(others.values(), ["patient"])
    if known_keys.empty:
        return

    def is_orphan(rows: PieceRows) -> Mask:
        return is_absent(distinct_keys(rows, "patient"), known_keys) & ~is_blank(rows, "patient")

    def orphans(rows: PieceRows) -> Mask:
        return rows.having("patient", is_orphan(rows))

    if not (tally := seen.count(orphans)):
        return
    known = _patients_of(*others.values())
    own = _patients_of(seen.table)
    strangers = own.filter(~flags(pc.is_in(own, known)))
    unmet = known.filter(~flags(pc.is_in(known, own)))
    respelt = int(flags(pc.is_in(_loosely(strangers), _loosely(unmet))).sum())
    where = listed(others, "or")
    is_expected = seen.name in seen.registers.of_patients or not seen.registers.of_patients
    if respelt or not is_expected:
        seen.query(orphans, "patient", f"this patient is not in {where}")

    detail = tally.counted("rows of unknown patients") + " of "
    detail += stated.count(f"{seen.name}: unknown patients", len(strangers), "patient")
    severity: Severity = "note" if is_expected else tally.severity
    remedy = "" if is_expected else "Check that the tables were exported together."
    if respelt:
        detail += "; " + stated.count(f"{seen.name}: ids that are written otherwise", respelt)
        detail += " would match but for leading zeros, letter case, a decimal point or the last digits of a long number"
    if tally.read and (respelt or len(strangers) == len(own)):
        severity = "block"
        remedy = "Check the column named as 'patient', and export the ids as text, in one form."
    summary = f"{seen.name} has patients who are not in {where}"
    if len(strangers) == len(own):
        summary = f"No patient of {seen.name} is in {where}"
    yield finding(
        FindingCode.ORPHAN_PATIENT,
        severity,
        summary,
        detail,
        remedy,
        subject=seen.name,
        count=tally.rows,
        if_waived="Ids that differ are taken for different people.",
    )


def orphan_stays(seen: Inspection) -> Iterator[Finding]:
    registers = seen.registers.with_stay_ids
    defined = seen.table.defined
    if not defined.settings.stay:
        return
    # Otherwise its rows are matched by patient, and their stay plays no part.
    needs_stay = bool(defined.borrowed) or any(selection.same_stay for selection in seen.selections)
    effect = "Such a row can borrow no time, and is in nobody's 'same_stay'. Fill in or correct its stay."
    remedy = effect if needs_stay else ""

    def has_no_stay(rows: PieceRows) -> Mask:
        return blank_rows(rows, "stay")

    if tally := seen.query(has_no_stay, "stay", "no stay's id") if needs_stay else seen.count(has_no_stay):
        severity = tally.severity if needs_stay else "note"
        detail = tally.detail("rows with no stay")
        summary = f"{seen.name} has rows with no stay's id"
        yield finding(FindingCode.BLANK_STAY, severity, summary, detail, remedy, subject=seen.name, count=tally.rows)
    if not registers or seen.name in registers:
        return

    def is_orphan(rows: PieceRows) -> Mask:
        return is_absent(row_keys(rows, STAY_KEY), seen.registers.stays) & ~blank_rows(rows, *STAY_KEY)

    where = listed(registers, "or")
    if orphans := seen.query(is_orphan, "stay", f"{where} has no such stay for this patient"):
        severity = orphans.severity if needs_stay else "note"
        if severity == "warn" and orphans.rows + tally.rows == seen.table.rows:
            severity = "block"
        yield finding(
            FindingCode.ORPHAN_STAY,
            severity,
            f"{seen.name} has stays that are not in {where}, or are another patient's there",
            orphans.detail("rows of unknown stays"),
            remedy,
            subject=seen.name,
            count=orphans.rows,
            if_waived=KEPT_AS_THEY_ARE,
        )


def _patients_of(*tables: LoadedTable) -> pa.Array:
    found = [pa.array([], pa.string())]
    for table in tables:
        for piece in table.pieces:
            rows = piece.open()
            found.append(rows.distinct("patient").take(np.flatnonzero(np.bincount(rows.codes("patient")))))
    return pa.concat_arrays(found).unique().drop_null()


def _loosely(ids: pa.Array) -> pa.Array:
    """As a spreadsheet or a float would leave them."""
    plain = pc.replace_substring_regex(pc.utf8_lower(ids), r"^0+|\.0*$", "")
    return pc.replace_substring_regex(plain, rf"^(-?[0-9]{{{_DIGITS_IN_SPREADSHEET - 1}}})[0-9]{{2,}}$", r"\1…")
