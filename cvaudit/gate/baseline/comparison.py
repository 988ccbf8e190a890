"""Runs each comparison with the baseline, and keeps the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cvaudit.evidence import stated
from cvaudit.evidence.gate import BaselineComparison, ColumnQuality, ColumnShift, Distribution, Finding
from cvaudit.extract.sources import Extract
from cvaudit.gate.baseline import added as added_rows
from cvaudit.gate.baseline import shifts
from cvaudit.gate.baseline.added import ADDED_ROWS, FEWEST_ADDED, AddedColumn, among_added_rows
from cvaudit.gate.baseline.cell_changes import CellChanges
from cvaudit.gate.baseline.changed import changed_cells, mended_cells, swapped_levels
from cvaudit.gate.baseline.columns import changed_columns
from cvaudit.gate.baseline.matching import Matched, match_extract
from cvaudit.gate.baseline.rows import RowChanges, changed_rows, match_rows, read_keys
from cvaudit.gate.baseline.stored import Baseline
from cvaudit.gate.baseline.units import changed_unit
from cvaudit.gate.findings import Observations
from cvaudit.gate.profile.column import ColumnProfile
from cvaudit.gate.profile.scan import RowFiles
from cvaudit.gate.profile.stored_cells import undeclared_patient
from cvaudit.gate.quality import distribution
from cvaudit.study.spelling import name_key
from cvaudit.workers import Workers


class Compared(NamedTuple):
    evidence: BaselineComparison
    findings: list[Finding]
    queries: int  # lines added to the query list


@dataclass(frozen=True)
class _ColumnThenAndNow:
    name: str
    rows_before: int
    before: ColumnQuality
    rows_now: int
    missing_now: int
    profile: ColumnProfile
    now: Distribution  # counted in the baseline's own bins, so that the two can be compared
    changes: CellChanges | None  # None where cells could not be matched
    added: AddedColumn | None  # None where too few rows were added, or they could not be told apart


def compare(
    baseline: Baseline, extract: Extract, seen: Observations, found: list[Finding], files: RowFiles, workers: Workers
) -> Compared:
    """`found` holds the findings of the extract's own checks."""
    rows = match_rows(baseline, seen, files.id_keys)
    matched = None
    if rows and (ids := read_keys(baseline.id_keys)) is not None:
        matched = match_extract(extract, seen.scan, ids, baseline.cells(), files.queries, workers)

    findings = [*changed_rows(rows, baseline, seen), *changed_columns(baseline.gate, seen)]
    column_shifts = {}
    for column in _columns(baseline, seen, matched):
        own = list(_column_findings(column, _is_told_as_outcome(column, rows, seen)))
        findings += own
        column_shifts[column.name] = ColumnShift(
            missing_before=column.before.missing,
            missing_now=column.missing_now,
            before=column.before.distribution,
            now=column.now,
            cells_changed=column.changes.changed if column.changes else None,
            cells_mended=column.changes.mended if column.changes else None,
            flagged=any(each.severity != "note" for each in own),
        )
    if matched:
        findings += _changed_patients(matched, seen)
        findings += added_rows.faults_of_added_rows(matched.added, seen, found)

    changes = matched.changes.values() if matched else ()
    evidence = BaselineComparison(
        folder=baseline.folder.resolve().name,
        rows_before=baseline.gate.rows,
        rows_added=rows.added if rows else None,
        rows_removed=rows.removed if rows else None,
        outcomes_changed=rows.outcomes_changed if rows else None,
        cells_changed=sum(each.changed for each in changes) if changes else None,
        columns=column_shifts,
    )
    return Compared(evidence, findings, matched.queries if matched else 0)


def _changed_patients(matched: Matched, seen: Observations) -> Iterator[Finding]:
    for name in undeclared_patient(seen.schema, seen.layout):
        if name in matched.changes:
            yield from mended_cells(name, matched.changes[name])
            if changed := changed_cells(name, matched.changes[name]):
                yield changed


def _columns(baseline: Baseline, seen: Observations, matched: Matched | None) -> Iterator[_ColumnThenAndNow]:
    """Those that both extracts have."""
    rows_before = baseline.gate.rows or 0
    rows_added = matched.added.rows if matched else seen.profile.rows - rows_before
    earlier = {name_key(name): quality for name, quality in baseline.gate.columns.items()}
    for name, profile in seen.profile.columns.items():
        before = earlier.get(name_key(name))
        if before is None or not rows_before:
            continue
        histogram = before.distribution.histogram
        now = distribution(profile, histogram.edges if histogram else None)
        if rows_added < FEWEST_ADDED:
            added = None
        elif matched:
            added = added_rows.counted_by_id(matched.added.columns[name], rows_added, before.distribution)
        else:
            added = added_rows.counted_by_subtraction(profile, rows_added, before, now)
        yield _ColumnThenAndNow(
            name=name,
            rows_before=rows_before,
            before=before,
            rows_now=seen.profile.rows,
            missing_now=seen.quality[name].missing or 0,
            profile=profile,
            now=now,
            changes=matched.changes.get(name) if matched else None,
            added=added,
        )


def _is_told_as_outcome(column: _ColumnThenAndNow, rows: RowChanges | None, seen: Observations) -> bool:
    """Whether `outcome-changed` covers its changed cells. That misses a move from censored to a competing event."""
    if seen.outcome is None or column.name != seen.outcome.column:
        return False
    if seen.roles.follow_up is None or rows is None or column.changes is None:
        return True
    return column.changes.changed <= (rows.outcomes_changed or 0)


def _column_findings(column: _ColumnThenAndNow, is_outcome: bool) -> Iterator[Finding]:
    name, before, changes = column.name, column.before, column.changes
    yield from _missingness(column)
    yield from shifts.changed_levels(name, before.distribution, column.now)
    if changes and not is_outcome:
        yield from mended_cells(name, changes)

    # A new unit or swapped levels explain both the changed cells and the shift, which then need no finding.
    cause = changed_unit(name, before, column.profile, changes, column.added)
    if changes:
        cause = cause or swapped_levels(name, column.profile.column, changes)
    else:
        cause = cause or shifts.swapped_shares(name, before.distribution, column.now)
    if cause:
        yield cause
        return
    if changes and not is_outcome and (changed := changed_cells(name, changes)):  # the outcome has its own finding
        yield changed
    yield from _distribution(column)


def _missingness(column: _ColumnThenAndNow) -> list[Finding]:
    """In all the rows, or else in the added ones."""
    then = (column.name, column.before.missing or 0, column.rows_before)
    in_added_rows = ""
    if column.added:
        in_added_rows = stated.percent("share missing", column.added.missing, column.added.rows, group=ADDED_ROWS)
    found = list(shifts.shifted_missingness(*then, column.missing_now, column.rows_now, in_added_rows))
    if found or column.added is None:
        return found
    return list(map(among_added_rows, shifts.shifted_missingness(*then, column.added.missing, column.added.rows)))


def _distribution(column: _ColumnThenAndNow) -> list[Finding]:
    """In all the rows, or else in the added ones."""
    name, before = column.name, column.before.distribution
    found = list(shifts.shifted_distribution(name, before, column.now))
    if found or column.added is None:
        return found
    added = column.added.distribution
    found = list(shifts.shifted_distribution(name, before, added)) or list(shifts.vanished_levels(name, before, added))
    return list(map(among_added_rows, found))
