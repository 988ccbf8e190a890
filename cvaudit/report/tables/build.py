"""How a cohort was built: its sources, its flow, and the rows behind each column."""

from cvaudit.evidence.build import Build, BuiltColumn, FlowStep, StepKind
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import with_unit
from cvaudit.quantities.catalogue import Branch
from cvaudit.report.table import Cell, Table, row
from cvaudit.report.tables.cells import ABSENT
from cvaudit.report.worded_conditions import in_words

_STEPS = {
    StepKind.NOT_CHOSEN: "Not among the index's codes or values",
    StepKind.NO_PATIENT: "No patient's id",
    StepKind.NO_TIME: "No time for the index or the prediction",
    StepKind.REPEATED: "The same patient, stay and times as another row",
    StepKind.EARLIER_OUTCOME: "Had {} before the moment of prediction",
    StepKind.NOT_FIRST: "Not the patient's first",
}
_WHY_DROPPED = {
    "no_value": "No value",
    "unreadable": "Unreadable",
    "invalid": "Outside the valid range",
    "not_yet_known": "Not yet known",
}


def step_words(results: Results, build: Build, step: FlowStep) -> str:
    if step.kind is StepKind.ELIGIBILITY:
        return f"Did not meet: {in_words(results, str(step.subject), build)}"
    return _STEPS[step.kind].format(step.subject)


def sources(build: Build, quantities: Branch) -> Table:
    rows = []
    for index, table in enumerate(build.sources.tables):
        counts = quantities.under("sources", "tables", index)
        strays = f"and {counts['stray_rows']} left out as no patient's" if table.stray_rows else ""
        files = Cell(", ".join(file.name for file in table.files), " ".join(table.reading))
        rows.append(row(table.name, files, Cell(counts["rows"].text, strays), counts["kept"].text))
    header = row("Table", "Read from", "Rows", "Kept")
    note = "A table keeps the rows that meet its own “where”."
    return Table("sources", "The tables that the cohort was built from", header, rows, note)


def flow(results: Results, build: Build, quantities: Branch) -> Table:
    counts = quantities.under("flow")
    rows = [row(f"Rows of {build.flow.table}", "", counts["start"].text)]
    for index, step in enumerate(build.flow.steps):
        own = counts.under("steps", index)
        unknown = f"{own['unknown']} for lack of a value" if step.unknown else ""
        reason = Cell(step_words(results, build, step), unknown)
        rows.append(row(reason, own["removed"].text, own["left"].text, indented=True))
    rows.append(row("In the cohort", "", counts["rows"].text))
    return Table("build-flow", "From the index's table to the cohort", row("Step", "Removed", "Left"), rows)


def columns(build: Build, quantities: Branch) -> Table:
    rows = []
    for name, column in build.columns.items():
        own = quantities.under("columns", name)
        counts = [ABSENT] * 3
        if column.rows:
            counts = [own["rows", key].text for key in ("matched", "dropped", "tied")]
        rows.append(row(_name(name, column), _definition(column, own), own["filled"].text, *counts))
    header = row("Column", "Made as", "With a value", "Matched", "Dropped", "Tied")
    note = (
        "Matched counts the rows of the table that have the column's codes and lie in its window. "
        "Tied counts the cohort's rows whose first or last time had differing values. "
        "A square bracket includes its end of a window, and a blank end is open."
    )
    return Table("built-columns", "Each column, and the rows that it was made from", header, rows, note)


def dropped(build: Build, quantities: Branch) -> Table | None:
    rows = []
    for name, column in build.columns.items():
        if column.rows and (column.rows.dropped != 0 or column.rows.at_limit != 0):
            own = quantities.under("columns", name, "rows")
            rows.append(row(name, *(own[key].text for key in _WHY_DROPPED), own["at_limit"].text))
    if not rows:
        return None
    header = row("Column", *_WHY_DROPPED.values(), "Used at a limit")
    note = (
        "Rows are dropped before they are summarised. A value that was not yet known came after the moment of "
        "prediction. One written like <0.02 is used, at that limit."
    )
    return Table("dropped-rows", "Why matched rows were dropped", header, rows, note)


def _name(name: str, column: BuiltColumn) -> Cell:
    remarks = [column.label] if column.label else []
    if column.purpose != "predictor":
        remarks.append(column.purpose)
    if not column.is_written:
        remarks.append("not written out")
    return Cell(with_unit(name, column.unit), "; ".join(remarks))


def _definition(column: BuiltColumn, own: Branch) -> Cell:
    made = f"{column.verb}: {column.table}" if column.table else column.verb
    remarks = [column.window] if column.window else []
    if not column.is_dated:
        remarks.append("rows have no time")
    if column.rows and column.rows.other_case:
        remarks.append(
            f"without {own['rows', 'other_case'].counted('row')} with its codes in another letter case or punctuation"
        )
    if column.rows and column.rows.corrected:
        remarks.append(f"without {own['rows', 'corrected'].counted('row')} that a later row replaced")
    return Cell(made, "; ".join(remarks))
