"""Patients and stays that are listed twice, rows that repeat another, and values that conflict at one time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvaudit.assembly.checks.inspection import KEPT_AS_THEY_ARE, Inspection
from cvaudit.assembly.checks.registers import stay_key
from cvaudit.assembly.checks.repeat_search import RepeatSearch
from cvaudit.assembly.tables.fields import Kind
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.build import SourcesRead
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.words import listed
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import Verb

_EVENT_KEY = ("patient", "stay", "system", "code", "time")
_CHANGED_BY_COPIES = (Verb.COUNT, Verb.SUM, Verb.MEAN)


class _Listed(NamedTuple):
    """What a register has one row for."""

    thing: str
    key: Sequence[str]


def repeats(seen: Inspection) -> Iterator[Finding]:
    defined = seen.table.defined
    if register := _listed_in(seen):
        yield from _in_register(seen, register.key, register.thing)
    elif not defined.layout.spreads_records and (defined.has("time") or defined.settings.code):
        yield from _among_events(seen)


def without_copies(seen: Inspection) -> LoadedTable:
    """The table to build from, in which a patient, a stay or a death that was listed again counts once."""
    register = _listed_in(seen)
    if register is None:
        return seen.table
    flags = _search_register(seen, register.key)
    return _without(seen.table, flags[flags["is_copy"]])


def repeated_files(seen: Inspection, sources: SourcesRead) -> Iterator[Finding]:
    """A pattern can take in a file and its copy, whose rows would then all count twice."""
    (read,) = (table for table in sources.tables if table.name == seen.name)
    with_rows = {rows.piece.file for rows in seen.pieces() if rows.batch.num_rows}
    first_names: dict[str, str] = {}
    pairs = []
    for file in read.files:
        first = first_names.setdefault(file.sha256, file.name)
        if first != file.name and file.name in with_rows:
            pairs.append(f"'{file.name}' is the same as '{first}'")
    if pairs:
        yield finding(
            FindingCode.REPEATED_FILE,
            "block" if _changed_by_copies(seen) else "warn",
            f"{seen.name} reads a file and its copy",
            listed(pairs),
            "Remove the copy, or narrow the pattern. Check that it has not taken the place of another file.",
            subject=seen.name,
            if_waived=KEPT_AS_THEY_ARE,
        )


def _listed_in(seen: Inspection) -> _Listed | None:
    registers = seen.registers
    defined = seen.table.defined
    if seen.name in registers.of_stays:
        return _Listed("stay", stay_key(defined))
    if seen.name in registers.of_patients:
        return _Listed("patient", ["patient"])
    if seen.name in registers.of_deaths and not defined.settings.code:
        return _Listed("death", ["patient"])
    return None


def _search_register(seen: Inspection, key: Sequence[str]) -> pd.DataFrame:
    fields = next(seen.pieces()).fields
    is_death = seen.name in seen.registers.of_deaths
    required = [*key, "time"] if is_death else key  # in a table of deaths, a blank time is someone alive
    compared = ["time"] if is_death else [name for name in fields if name not in key]
    return RepeatSearch(seen.table, key, required, compared, seen.tables.workers.jobs).found()


def _in_register(seen: Inspection, key: Sequence[str], thing: str) -> list[Finding]:
    flags = _search_register(seen, key)
    is_death = seen.name in seen.registers.of_deaths
    findings = []

    copies = flags[flags["is_copy"]]
    if tally := seen.query_rows(_rows_at(seen, copies), key[-1], f"repeats an earlier row for this {thing}"):
        summary = f"{seen.name} lists a {thing} again, with the same values"
        remedy = "Each is counted once. Find out why the export repeats them."
        detail = tally.counted("copies")
        findings.append(
            finding(FindingCode.DUPLICATE_ROW, "warn", summary, detail, remedy, subject=seen.name, count=tally.rows)
        )

    versions = flags[~flags["is_copy"]]
    differing = versions[versions["conflicts"] if is_death else versions["key"].duplicated(keep=False)]
    if seen.registers.may_list_parts_of_stays(seen.name) and len(differing):
        differing = _overlapping(seen, differing)
    if tally := seen.query_rows(_rows_at(seen, differing), key[-1], f"another row for this {thing} differs"):
        counting = _changed_by_copies(seen)
        summary = f"{seen.name} lists a {thing} more than once, with different values"
        if counting:
            summary += f", so {listed(counting)} would take it more than once"
        things = stated.count(f"{seen.name}: keys with differing rows", differing["key"].nunique(), thing)
        findings.append(
            finding(
                FindingCode.REPEATED_ID,
                "block" if counting and tally.read else tally.severity,
                summary,
                tally.counted("rows of a repeated key") + " for " + things,
                f"Keep one row for each {thing}, with the table's 'where' if need be.",
                subject=seen.name,
                count=tally.rows,
                if_waived=f"Each of those rows counts as a {thing} of its own.",
            )
        )
    return findings


def _overlapping(seen: Inspection, versions: pd.DataFrame) -> pd.DataFrame:
    """Rows that follow one another, as two spells in intensive care do, are parts of a stay and not versions of it."""
    versions = versions.sort_values(["piece", "position"])
    pieces = list(_rows_at(seen, versions))
    periods = pd.DataFrame({"key": versions["key"].to_numpy()})
    for role in ("time", "end"):
        periods[role] = np.concatenate([rows.values(role, "number") for rows in pieces])
    periods = periods.sort_values(["key", "time"])
    previous = periods.groupby("key").shift()
    follows = (periods["time"] >= previous["end"]) & (periods["time"] > previous["time"])
    overlaps = periods["key"].duplicated() & ~follows
    return versions[versions["key"].isin(periods["key"][overlaps])]


def _among_events(seen: Inspection) -> Iterator[Finding]:
    """Copies are kept, since two equal doses or volumes may well be charted in one minute."""
    defined = seen.table.defined
    fields = next(seen.pieces()).fields
    key = [role for role in _EVENT_KEY if role in fields]
    required = [role for role in ("patient", "time") if role in fields]
    has_moments = "time" in seen.table.timed_roles and "time" not in defined.borrowed
    values = [name for name in fields if name.startswith(f"{Kind.NUMBER}:")] if has_moments else []
    flags = RepeatSearch(seen.table, key, required, values, seen.tables.workers.jobs).found()

    shown = seen.value or key[-1]
    if tally := seen.query_rows(_rows_at(seen, flags[flags["is_copy"]]), shown, "repeats an earlier row"):
        counting = _changed_by_copies(seen)
        severity: Severity = tally.severity if counting else "note"
        summary = f"{seen.name} has rows that repeat another in every column that is read"
        remedy = f"Remove any that are not real: each row counts in {listed(counting)}." if severity == "warn" else ""
        detail = tally.detail("copies")
        yield finding(FindingCode.DUPLICATE_ROW, severity, summary, detail, remedy, subject=seen.name, count=tally.rows)

    conflicts = flags[flags["conflicts"]]
    problem = "another row has a different value at this time"
    if tally := seen.query_rows(_rows_at(seen, conflicts), values[0] if values else shown, problem):
        summary = f"{seen.name} gives different values for one patient, code and time"
        times = stated.count(f"{seen.name}: times with conflicting values", conflicts["key"].nunique(), "time")
        detail = times + ", in " + tally.detail("rows with conflicting values")
        remedy = "Correct them, or check that 'ties' picks the value that you mean." if tally.read else ""
        if tally.read and defined.shows_corrections:
            remedy += " One that was known later than the others replaces them."
        code = FindingCode.CONFLICTING_VALUES
        yield finding(code, tally.severity, summary, detail, remedy, subject=seen.name, count=tally.rows)


def _changed_by_copies(seen: Inspection) -> list[str]:
    return [variable.name for variable in seen.variables if variable.verb in _CHANGED_BY_COPIES]


def _rows_at(seen: Inspection, flags: pd.DataFrame) -> Iterator[PieceRows]:
    for number, own in flags.groupby("piece")["position"]:
        yield replace(seen.table.pieces[number].open(), chosen=own.to_numpy())


def _without(table: LoadedTable, copies: pd.DataFrame) -> LoadedTable:
    pieces = []
    for number, piece in enumerate(table.pieces):
        positions = copies["position"][copies["piece"] == number].to_numpy()
        pieces.append(replace(piece, copies=positions) if len(positions) else piece)
    return replace(table, pieces=pieces)
