"""Tests that a table gives in more than one unit, or whose unit it spells in more than one way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from cvaudit.assembly.checks.inspection import Inspection, Tally
from cvaudit.assembly.checks.measured import Measured, Numbers
from cvaudit.assembly.checks.sample import Sample, text_field
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.tables.keys import field_combinations, filled
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.gate.findings import finding
from cvaudit.study.spelling import unit_key, words

_UNIT_HEADER = re.compile(r"uom$|^((value|result) ?)?units?$|^unit concept id$")
_NO_UNIT = Levels.of(["0"])  # OMOP's concept for none


def several_units(seen: Inspection) -> Iterator[Finding]:
    """A column that would mix units stops the build, so the tests found here are converted, or are not used."""
    settings = seen.table.defined.settings
    if not (seen.value and settings.code and settings.unit):
        return
    value = seen.value
    rows_by_unit: dict[str, Counter[str]] = defaultdict(Counter)
    for piece in seen.pieces():
        rows = filled(piece, "code", value)
        found = field_combinations(rows, "code", "unit")
        codes = rows.distinct("code").take(found.codes[0]).to_pylist()
        written_units = rows.distinct("unit").take(found.codes[1]).to_pylist()
        for code, unit, count in zip(codes, written_units, found.rows.tolist(), strict=True):
            rows_by_unit[code][unit] += count

    other_units: set[Measured] = set()
    other_spellings: set[Measured] = set()
    for code, counts in rows_by_unit.items():
        usual, *others = sorted(counts, key=lambda unit: (-counts[unit], not unit, unit))
        for unit in others:
            (other_spellings if unit_key(unit) == unit_key(usual) else other_units).add(Measured(code, unit))

    def rows_of(tests: set[Measured]) -> Iterator[PieceRows]:
        for piece in seen.pieces() if tests else ():
            rows = filled(piece, value)
            yield rows.where(Numbers(value).for_each_row(rows, dict.fromkeys(tests, 1.0), 0.0) > 0)

    if tally := seen.query_rows(rows_of(other_units), "unit", "not the unit that this test usually has"):
        summary = f"{seen.name} gives a test in more than one unit, or with and without one"
        remedy = "A column of such a test needs 'unit' and 'convert'."
        detail = _tests_and_rows(seen, tally, "in a less usual unit")
        yield finding(FindingCode.SEVERAL_UNITS, "note", summary, detail, remedy, subject=seen.name, count=tally.rows)
    if tally := seen.count_rows(rows_of(other_spellings)):
        summary = f"{seen.name} spells a test's unit in more than one way, which is taken for one unit"
        detail = _tests_and_rows(seen, tally, "with a less usual spelling")
        yield finding(FindingCode.UNIT_SPELLINGS, "note", summary, detail, subject=seen.name, count=tally.rows)


def unnamed_unit(sample: Sample) -> Iterator[Finding]:
    """Nothing stops a column from mixing units that the cohort file has not been told of.

    That includes OMOP's concepts, where the units as the source wrote them were not kept.
    """
    header = next((each for each in sample.headers if _UNIT_HEADER.search(words(each))), None)
    value = sample.seen.value
    if not (header and value and sample.seen.measuring):
        return
    with_units = sample.with_texts(header)
    field = text_field(header)
    for variable in with_units.measuring:
        if variable.settings.convert:
            continue
        seen = with_units.read_by([variable])
        (choose,) = seen.choosers
        pieces = [filled(choose(rows), value, field) for rows in seen.pieces()]
        pieces = [rows.where(~rows.matching(field, _NO_UNIT.match)) for rows in pieces]
        if tally := seen.query_rows(_in_other_units(pieces, field), field, "not the unit of the column's other rows"):
            yield finding(
                FindingCode.SEVERAL_UNITS,
                "warn",
                f"{variable.name} mixes units, if '{header}' of {seen.name} holds them",
                tally.counted(f"rows of {variable.name} in a less usual unit") + " in a less usual unit",
                f"Give the table 'unit: {header}', and the column 'unit' and 'convert'.",
                subject=f"{seen.name}.{variable.name}",
                count=tally.rows,
            )


def _in_other_units(pieces: list[PieceRows], field: str) -> Iterator[PieceRows]:
    """Than the commonest."""
    keys = [np.array([unit_key(unit) for unit in rows.distinct(field).to_pylist()], object) for rows in pieces]
    rows_by_unit: Counter[str] = Counter()
    for rows, own_keys in zip(pieces, keys, strict=True):
        found = field_combinations(rows, field)
        for key, count in zip(own_keys[found.codes[0]], found.rows.tolist(), strict=True):
            rows_by_unit[key] += count
    usual = max(sorted(rows_by_unit), key=rows_by_unit.__getitem__, default="")
    for rows, own_keys in zip(pieces, keys, strict=True):
        yield rows.where(rows.having(field, own_keys != usual))


def _tests_and_rows(seen: Inspection, tally: Tally, what: str) -> str:
    tests = stated.count(f"{seen.name}: tests with rows {what}", len(tally.codes), "test")
    return stated.worded(f"{{}}, {what} in {{}}", tests, seen.with_codes(tally, f"rows {what}"))
