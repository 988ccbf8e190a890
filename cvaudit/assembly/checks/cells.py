"""Codes and values that are blank, unreadable, at a limit, or outside a column's valid range."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK, Inspection
from cvaudit.assembly.checks.registers import holds_concepts
from cvaudit.assembly.code_sets import Patterns
from cvaudit.assembly.tables.fields import Field, Kind, value_fields
from cvaudit.assembly.tables.keys import blank_rows
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.assembly.units import in_column_unit
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.words import listed
from cvaudit.extract.parsing.values import CellState
from cvaudit.extract.readers.fhir.medications import MEDICATION
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import CohortColumn
from cvaudit.study.cohort_file.definition import Variable

MOST_INVALID = 0.5  # of a column's values. More mean a wrong unit or a wrong range

_NO_CONCEPT = Patterns.of(["0"])  # OMOP's, for a row that could not be mapped


def blank_codes(seen: Inspection) -> Iterator[Finding]:
    """A death or a stay is one whatever its code."""
    registers = seen.registers
    if not seen.table.defined.settings.code or seen.name in registers.of_deaths | registers.of_stays:
        return
    is_omop = holds_concepts(seen.table.defined)

    def has_no_code(rows: PieceRows) -> Mask:
        if is_omop:
            return blank_rows(rows, "code") | rows.having("code", _NO_CONCEPT.match(rows.distinct("code")))
        return blank_rows(rows, "code")

    if tally := seen.query(has_no_code, "code", "no code"):
        severity: Severity = "warn" if any(each.codes for each in seen.selections) else "note"
        summary = f"{seen.name} has rows with no code"
        if is_omop:
            summary += ", or with the concept that means none"
        remedy = "No list of codes matches them. Find out what they are."
        detail = tally.counted("rows with no code")
        yield finding(FindingCode.BLANK_CODE, severity, summary, detail, remedy, subject=seen.name, count=tally.rows)


def unnamed_drugs(seen: Inspection) -> Iterator[Finding]:
    """A list that matches some of them is one of their ids, and needs no more."""
    resource = seen.table.defined.settings.fhir or ""
    if not resource.startswith(MEDICATION):
        return
    only_an_id = Patterns.of([MEDICATION])
    choosing = seen.read_by(each for each in seen.variables if each.rows and each.rows.codes)
    problem = "its Medication resource is not among the table's files"
    if tally := choosing.query(lambda rows: rows.matching("system", only_an_id.match), "code", problem):
        yield finding(
            FindingCode.BLANK_CODE,
            "warn" if any(each.codes for each in seen.selections) and not tally.read else "note",
            f"{seen.name} has rows that give a drug only by a reference",
            tally.counted("rows with only a reference for a code"),
            "No drug's code matches them. Let 'file' take in the Medication resources, as Medication*.ndjson does.",
            subject=f"{seen.name}.medication",
            count=tally.rows,
        )


def without_numbers(seen: Inspection) -> Iterator[Finding]:
    value = seen.value
    if value is None:
        return

    def holding(state: CellState, is_code: bool = False) -> Callable[[PieceRows], Mask]:
        def wanted(rows: PieceRows) -> Mask:
            has_state = rows.distinct(value, "state").to_numpy() == state
            are_codes = rows.distinct(value, "is_missing_code").to_numpy(zero_copy_only=False)
            return rows.having(value, has_state & (are_codes == is_code))

        return wanted

    as_numbers = seen.read_by(seen.measuring)
    notes = {
        FindingCode.DECLARED_CODE: (holding(CellState.MISSING, is_code=True), "hold one of its missing codes"),
        FindingCode.NO_VALUE: (holding(CellState.MISSING), "have no value"),
        FindingCode.AT_LIMIT: (holding(CellState.CENSORED), "give a limit in place of a value"),
    }
    for code, (wanted, what) in notes.items():
        if tally := as_numbers.count(wanted):
            detail = seen.with_codes(tally, f"rows that {what}")
            yield finding(code, "note", f"Rows of {seen.name} {what}", detail, subject=seen.name, count=tally.rows)

    if tally := as_numbers.count(holding(CellState.UNREADABLE)):
        remedy = ""
        if tally.read:  # the results of other tests are often words, and rightly so
            is_unreadable = holding(CellState.UNREADABLE)
            read = (rows.where(is_unreadable(rows) & as_numbers.is_read(rows)) for rows in seen.pieces())
            seen.query_rows(read, value, "not a number")
            remedy = "Correct them, or list them as missing. They are left out, unless they add the column's unit."
        summary = f"{seen.name} has values that are not numbers"
        detail = seen.with_codes(tally, "values that are not numbers")
        code = FindingCode.UNREADABLE
        yield finding(code, tally.severity, summary, detail, remedy, subject=seen.name, count=tally.rows)


def unreadable_columns(seen: Inspection) -> Iterator[Finding]:
    """Cells outside the table's `value` that a column reads as numbers, dates or births, and has to leave out."""
    readers: dict[Field, list[Variable]] = defaultdict(list)
    for variable in seen.variables:
        numbers = seen.wide_fields(variable)
        for field in value_fields(variable, seen.table.defined):
            if field.kind in (Kind.DATE, Kind.BIRTH) or (field in numbers and field.name != seen.value):
                readers[field].append(variable)
    for field, variables in readers.items():
        yield from _unreadable_column(seen.read_by(variables), field)


def _unreadable_column(seen: Inspection, field: Field) -> Iterator[Finding]:
    def is_lost(rows: PieceRows) -> Mask:
        is_unreadable = rows.having(field.name, rows.distinct(field.name, "state").to_numpy() == CellState.UNREADABLE)
        return is_unreadable & seen.is_read(rows) if is_unreadable.any() else is_unreadable

    expected = "a number" if field.kind is Kind.NUMBER else "a possible date"
    if tally := seen.query(is_lost, field.name, f"not {expected}"):
        names = listed(variable.name for variable in seen.variables)
        remedy = "Correct them, or list them as missing. They are left out"
        remedy += ", unless they add the column's unit." if field.kind is Kind.NUMBER else "."
        yield finding(
            FindingCode.UNREADABLE,
            "warn",
            f"'{field.column}' of {seen.name}, which gives {names}, has cells that cannot be read as {expected}",
            tally.counted(f"unreadable cells of {field.column}"),
            remedy,
            subject=f"{seen.name}.{field.column}",
            count=tally.rows,
        )


def is_invalid(rows: PieceRows, field: Field, settings: CohortColumn) -> Mask:
    """The rows that a column's `valid` leaves out."""
    valid = settings.valid
    if valid is None:
        return np.zeros(len(rows), bool)
    numbers = rows.values(field.name, "number")
    if settings.convert:
        numbers = in_column_unit(rows, numbers, settings)
    low = -np.inf if valid.min is None else valid.min
    high = np.inf if valid.max is None else valid.max
    return (numbers < low) | (numbers > high)


def outside_valid_range(seen: Inspection) -> Iterator[Finding]:
    for variable in seen.variables:
        if variable.settings.valid:
            yield from _outside(seen.read_by([variable]), variable)


def _outside(seen: Inspection, variable: Variable) -> Iterator[Finding]:
    """In the whole table, where the column's own counts are of its window."""
    fields = [field for field in value_fields(variable, seen.table.defined) if field.kind is Kind.NUMBER]
    if not fields:
        return
    (choose,) = seen.choosers
    numbers_read = []

    def invalid_rows(piece: PieceRows) -> PieceRows:
        rows = choose(piece)
        numbers_read.append(np.count_nonzero(~blank_rows(rows, fields[0].name)))
        return rows.where(is_invalid(rows, fields[0], variable.settings))

    problem = f"outside the valid range of {variable.name}"
    if not (tally := seen.query_rows(seen.in_pieces(invalid_rows), fields[0].name, problem)):
        return
    values = int(sum(numbers_read))
    is_widespread = tally.rows >= FEWEST_TO_BLOCK and tally.rows > MOST_INVALID * values
    yield finding(
        FindingCode.IMPLAUSIBLE,
        "block" if is_widespread else "warn",
        f"{variable.name} leaves out values of {seen.name} that are outside its valid range",
        stated.worded(
            "{} of {}",
            stated.count(f"{variable.name}: values outside the valid range, in the whole table", tally.rows),
            stated.count(f"{variable.name}: values in the whole table", values),
        ),
        "Check its unit and its range." if is_widespread else "Correct any that can be.",
        subject=f"{seen.name}.{variable.name}",
        count=tally.rows,
        if_waived="Those values are left out.",
    )
