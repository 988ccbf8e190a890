"""What the terminal shows of a built cohort."""

from collections.abc import Iterator
from pathlib import Path

from cvaudit.evidence.build import Build, BuiltOutcome, RowCounts
from cvaudit.evidence.gate import Verdict
from cvaudit.evidence.numbers import counted
from cvaudit.evidence.words import how_many, listed
from cvaudit.trail.files import COHORT_CSV, RESTRICTED


def build_lines(build: Build, folder: Path, verdict: Verdict) -> Iterator[str]:
    if verdict == "block":
        yield "No cohort is written until each blocking finding is corrected or waived."
        return
    flow = build.flow
    rows_read = counted(sum(table.rows or 0 for table in build.sources.tables), "row")
    yield (
        f"Cohort: {counted(flow.rows, 'row')} for {counted(flow.patients, 'patient')}, "
        f"from {rows_read} in {how_many(build.sources.tables, 'table')}"
    )
    for name, outcome in build.outcomes.items():
        yield from _outcome_lines(name, outcome)
    for name, column in build.columns.items():
        if column.rows:
            yield from _column_lines(name, column.rows)
    yield f"The cohort is in {folder / RESTRICTED / COHORT_CSV}"


def _column_lines(name: str, rows: RowCounts) -> Iterator[str]:
    if rows.unreadable:
        yield f"{name}: left out {counted(rows.unreadable, 'value')} that could not be read."
    if rows.corrected:
        yield f"{name}: left out {counted(rows.corrected, 'row')} that a later row replaced."


def _outcome_lines(name: str, outcome: BuiltOutcome) -> Iterator[str]:
    parts = []
    if outcome.counts_events:
        parts.append(counted(outcome.events, "event"))
        parts += [f"{event.rows:,} with {rival} first" for rival, event in outcome.competing.items()]
        parts.append(f"{outcome.no_event:,} {'censored' if outcome.follow_up else 'without'}")
    if outcome.pending:
        parts.append(f"{outcome.pending:,} pending")
    if parts:
        yield f"Outcome {name}: {listed(parts)}"
    if outcome.pending_events:
        yield (
            f"  The outcome has already come in {counted(outcome.pending_events, 'pending row')}. "
            "To count those without the rest would raise the risk."
        )
    if outcome.lost and outcome.counts_events:
        yield (
            f"  Follow-up ended early, with no event, in {counted(outcome.lost, 'pending row')}. "
            "Leaving them out raises the observed risk: use 'time_to', which allows for them."
        )
    if outcome.undated:
        yield (
            f"  An event has no full date in {counted(outcome.undated, 'pending row')}. "
            "Leaving them out may lower the observed risk."
        )
    if outcome.beyond_data:
        yield (
            f"  The window ends after the tables' last date for {counted(outcome.beyond_data, 'pending row')}. "
            "If follow-up ended on another date, give 'followed_until'."
        )
