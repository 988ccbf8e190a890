"""Is this the table that the schema describes?"""

from collections.abc import Iterator
from difflib import get_close_matches

from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.stated import listing, worded
from cvaudit.evidence.words import listed, noun_for
from cvaudit.extract.cells import NonDataRow
from cvaudit.extract.header import ColumnPositions
from cvaudit.gate.findings import Observations, finding
from cvaudit.study.spelling import name_key

_ABSENT_COLUMNS_NAMED = 3  # when the whole header is wrong


def no_rows(seen: Observations) -> Iterator[Finding]:
    if not seen.profile.rows:
        remedy = "Check that the export finished."
        yield finding(FindingCode.NO_ROWS, "block", "The extract has no patients' rows", remedy=remedy)


def absent_columns(seen: Observations) -> Iterator[Finding]:
    layout = seen.layout
    if not layout.recognised:
        summary = f"The header lacks the declared columns, such as {listed(layout.absent[:_ABSENT_COLUMNS_NAMED])}"
        remedy = "Check the file and sheet. If there is no header row, list the columns in 'file: {names: …}'."
        yield finding(FindingCode.ABSENT_COLUMN, "block", summary, remedy=remedy)
        return
    for name in layout.absent:
        summary = f"The extract has no column {name}"
        severity: Severity = "block"
        remedy = "Add it to the extract, or remove it from the schema."
        if name in seen.dispensable:
            if dependent := _read_with(name, seen):
                summary += f", which is needed to read {listed(dependent)}"
            else:
                severity = "warn"
                summary += ", which no analysis uses in this cohort"
                remedy = _what_goes_unchecked(name, seen)
        if header := _similar_header(name, layout):
            renaming = f"If '{header}' is the same column, mend its header, or give that as 'header' in the schema."
            remedy = renaming if severity == "block" else f"{remedy} {renaming}"
        yield finding(FindingCode.ABSENT_COLUMN, severity, summary, remedy=remedy, column=name)


def _read_with(absent: str, seen: Observations) -> list[str]:
    """The extract's columns whose blanks cannot be understood without this one."""
    schema = seen.schema
    dependent = []
    for name in seen.layout.columns:
        condition = schema.applicability.get(name)
        in_when = condition is not None and absent in condition.columns
        in_missing_if = absent in map(schema.find, schema.columns[name].missing_if)
        if in_when or in_missing_if:
            dependent.append(name)
    return dependent


def _what_goes_unchecked(absent: str, seen: Observations) -> str:
    sentences = ["Add it if it was recorded: without it, it counts as missing in every row."]
    if rules := [rule for rule, condition in seen.schema.conditions.items() if absent in condition.columns]:
        sentences.append(f"The {noun_for(len(rules), 'rule')} {listed(rules)} could not be checked.")
    if seen.schema.columns[absent].type == "date":
        sentences.append("Its dates can be neither reported nor held to an ethics approval.")
    return " ".join(sentences)


def _similar_header(name: str, layout: ColumnPositions) -> str | None:
    """An undeclared header that is spelt nearly like the name or, failing that, starts with it."""
    headers = {name_key(header): header for header in map(layout.title, layout.undeclared)}
    wanted = name_key(name)
    similar = get_close_matches(wanted, headers, n=1) or [key for key in headers if key.startswith(wanted)]
    return headers[similar[0]] if similar else None


def doubled_columns(seen: Observations) -> Iterator[Finding]:
    for name, positions in seen.layout.doubled.items():
        choices = [f"position: {position + 1}" for position in positions]
        summary = f"More than one column is headed {name}"
        remedy = f"Choose one with {listed(choices, 'or')} in the schema."
        yield finding(FindingCode.DOUBLED_COLUMN, "block", summary, remedy=remedy, column=name)


def _lines_that(kind: NonDataRow, rows: int) -> str:
    where = f"where the line {kind}"
    return worded("{} {}", stated.count(f"rows {where}", rows, "row"), where)


def non_data_rows(seen: Observations) -> Iterator[Finding]:
    kinds = seen.profile.non_data_rows.copy()
    del kinds[NonDataRow.SUMMARY]  # their numbers prove what they are, so they only warn
    if not kinds:
        return
    # A line with too few cells may be a patient's, so the schema cannot excuse it.
    if seen.schema.stray_rows == "warn" and NonDataRow.RAGGED not in kinds:
        severity: Severity = "warn"
        remedy = "They were left out. The query list gives the rows: check that none is a patient's."
    else:
        severity = "block"
        remedy = "The query list gives the rows. Mend or remove them; a short last row means that the file was cut off."
    yield finding(
        FindingCode.STRAY_ROW,
        severity,
        "Some rows are not a patient's whole record",
        listing(_lines_that(kind, rows) for kind, rows in sorted(kinds.items())),
        remedy,
        count=kinds.total(),
        if_waived="Those rows were left out, and are not among the rows counted.",
    )
