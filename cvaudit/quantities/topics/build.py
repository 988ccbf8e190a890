"""How a cohort was built: its sources, its flow, and the rows behind each column."""

from collections.abc import Iterator

from cvaudit.evidence.build import Build, BuildFlow, BuiltColumn, BuiltOutcome
from cvaudit.evidence.results import Results
from cvaudit.quantities.place import ROOT, Place
from cvaudit.quantities.quantity import Quantity

_TABLE_COUNTS = {"rows": "rows read", "kept": "rows kept", "stray_rows": "rows that were no patient's"}
_ROW_COUNTS = {
    "with_codes": "rows with its codes",
    "other_case": "rows with its codes in another letter case or punctuation",
    "matched": "rows in its window",
    "used": "rows used",
    "dropped": "rows dropped",
    "at_limit": "values at a limit",
    "no_value": "rows with no value",
    "unreadable": "unreadable values",
    "invalid": "values outside the valid range",
    "not_yet_known": "values not yet known",
    "undated": "rows with no time",
    "corrected": "rows that a later row replaced",
    "tied": "rows of the cohort with a tie",
}
_OUTCOME_COUNTS = {
    "events": "events",
    "no_event": "rows without an event",
    "pending": "rows pending",
    "pending_events": "pending rows that have had the outcome",
    "lost": "rows lost to follow-up",
    "undated": "rows pending for an event with no full date",
    "earlier": "rows that had it before the moment of prediction",
    "beyond_data": "rows whose window ends after the tables do",
    "after_follow_up": "events after the end of follow-up",
}


def built(results: Results) -> Iterator[Quantity]:
    if results.build:
        yield from _build(ROOT.under("build"), results.build)


def of_cohorts(results: Results) -> Iterator[Quantity]:
    for name, build in results.cohort_builds.items():
        yield from _build(ROOT.under("cohort_builds", name, cohort=name), build)


def _build(at: Place, build: Build) -> Iterator[Quantity]:
    for index, table in enumerate(build.sources.tables):
        for key, words in _TABLE_COUNTS.items():
            yield at.under("sources", "tables", index).count(key, f"{table.name}: {words}", getattr(table, key))
    yield from _flow(at.under("flow"), build.flow)
    for name, column in build.columns.items():
        yield from _column(at.under("columns", name), name, column)
    for name, outcome in build.outcomes.items():
        yield from _outcome(at.under("outcomes", name), name, outcome)


def _flow(at: Place, flow: BuildFlow) -> Iterator[Quantity]:
    yield at.count("start", f"Rows of {flow.table}", flow.start)
    left = flow.start
    for index, step in enumerate(flow.steps):
        left = None if left is None or step.removed is None else left - step.removed
        subject = step.subject or step.kind
        yield at.under("steps", index).count("removed", f"Rows removed: {subject}", step.removed)
        yield at.under("steps", index).count("unknown", f"Rows removed for a missing value: {subject}", step.unknown)
        yield at.under("steps", index).count("left", f"Rows left after: {subject}", left)
    yield at.count("rows", "Rows of the built cohort", flow.rows)
    yield at.count("patients", "Patients of the built cohort", flow.patients)


def _column(at: Place, name: str, column: BuiltColumn) -> Iterator[Quantity]:
    yield at.count("filled", f"{name}: rows of the cohort with a value", column.filled)
    if column.rows:
        for key, words in _ROW_COUNTS.items():
            yield at.under("rows").count(key, f"{name}: {words}", getattr(column.rows, key))


def _outcome(at: Place, name: str, outcome: BuiltOutcome) -> Iterator[Quantity]:
    for key, words in _OUTCOME_COUNTS.items():
        yield at.count(key, f"{name}: {words}", getattr(outcome, key))
    for rival, event in outcome.competing.items():
        yield at.under("competing", rival).count("rows", f"{name}: rows with {rival} first", event.rows)
        yield at.under("competing", rival).count("code", f"{name}: the value that means {rival}", event.code)
