"""Values that the schema allows, but that do not look like measurements."""

from collections.abc import Iterator

from cvaudit.evidence.gate import Finding
from cvaudit.evidence.numbers import counted, listed
from cvaudit.gate import signs
from cvaudit.gate.census import QUOTABLE
from cvaudit.gate.findings import Observed, Severity, finding
from cvaudit.gate.wording import code
from cvaudit.study.library import recognise


def _quoted(found: dict[float, int]) -> str:
    return listed(
        f"{code(value) if rows >= QUOTABLE else 'one value'} in {counted(rows, 'row')}" for value, rows in found.items()
    )


def codes(seen: Observed) -> Iterator[Finding]:
    keys = {name: census.column.library or recognise(name, census.column.label) for name, census in seen.numbers()}
    unmeasured = signs.zero_means_unmeasured((census.readable, keys[name]) for name, census in seen.numbers())
    for name, census in seen.numbers():
        if found := signs.likely_codes(census.valid, keys[name], unmeasured):
            summary = f"{name} has values that look like codes, not measurements"
            remedy = "If they stand for 'not measured', list them under the column's 'missing'."
            yield finding(
                "likely-code", "warn", summary, _quoted(found), remedy, column=name, count=sum(found.values())
            )


def imputed(seen: Observed) -> Iterator[Finding]:
    for name, census in seen.numbers():
        if not census.rounded and (found := signs.likely_fill(census.valid)):
            summary = f"{name} looks already imputed, with a spike near its centre"
            remedy = (
                "Ask for the values as measured: filling gaps before validation makes a model look better than it is."
            )
            yield finding(
                "likely-imputed", "warn", summary, _quoted(found), remedy, column=name, count=sum(found.values())
            )


def detection_limits(seen: Observed) -> Iterator[Finding]:
    for name, census in seen.numbers():
        if not census.rounded and (found := signs.likely_limits(census.valid)):
            summary = f"{name} seems to hold detection limits written as numbers"
            remedy = "They are used as written; ask for them with their < or > sign."
            yield finding(
                "likely-limit", "warn", summary, _quoted(found), remedy, column=name, count=sum(found.values())
            )


def constant(seen: Observed) -> Iterator[Finding]:
    for name, census in seen.tally.columns.items():
        if len(census.values) == 1 and census.readable.rows >= QUOTABLE and name != seen.schema.outcome_name:
            detail = _quoted({census.values[0]: census.readable.rows}) if census.column.is_numeric else ""
            severity: Severity = "warn" if census.column.is_numeric else "note"
            remedy = "It cannot predict anything here" + (", and may be a code." if census.column.is_numeric else ".")
            yield finding(
                "constant", severity, f"{name} has the same value wherever it is recorded", detail, remedy, column=name
            )
