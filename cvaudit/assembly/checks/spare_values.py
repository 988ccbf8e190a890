"""What the columns that have no role show about a table's results, and about their own numbers."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK
from cvaudit.assembly.checks.measured import counts_of
from cvaudit.assembly.checks.sample import Sample, number_field, text_field
from cvaudit.assembly.checks.unknown_codes import negative_codes
from cvaudit.assembly.tables.keys import is_blank
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import Cells, flags, matches
from cvaudit.gate.findings import finding
from cvaudit.study.spelling import words

MOSTLY = 0.8  # of a column's filled cells, for it to be taken for numbers

_RESULT_HEADER = re.compile(r"\b(value|result|comments?|remarks?|notes?|text)\b")
_OTHER_THAN_RESULT = re.compile(r"\b(ref|reference|range|normal|id|unit|units|previous|prior)\b")

_NUMBER = r"[0-9]*[.,]?[0-9]+"
_LIMIT = rf"(?i)^\s*([<>≤≥]=?|(less|greater|more) than|below|above)\s*{_NUMBER}"
_BLANKED_OUT = r"^\s*(_{2,}|\*{3,}|#{3,}|[xX]{3,}|(?i:\[?redacted\]?))\s*$"
_PLAIN = rf"^\s*-?{_NUMBER}\s*$"
_RANGE = rf"^\s*{_NUMBER}\s*-\s*{_NUMBER}\s*$"
_SHORT_NEGATIVE = r"^\s*-[0-9]{1,7}([.,]0*)?\s*$"  # as every negative code is


def results_elsewhere(sample: Sample) -> Iterator[Finding]:
    """A laboratory's column of numbers is often blank for a result such as <0.01, which is then in a column of text."""
    value = sample.seen.value
    headers = [each for each in sample.headers if _may_hold_results(each)]
    if not value or not headers:
        return
    seen = sample.with_texts(*headers).read_by(sample.seen.measuring)

    def holding(pattern: str, with_number: bool) -> Iterator[PieceRows]:
        for rows in seen.pieces():
            found = np.zeros(len(rows), bool)
            for field in map(text_field, headers):
                found |= rows.having(field, matches(rows.distinct(field), pattern))
            yield rows.where(found & (rows.having(value, is_blank(rows, value)) != with_number))

    where = listed([f"'{header}'" for header in headers], "or")
    if tally := seen.query_rows(holding(_LIMIT, with_number=False), value, f"no number, but a limit in {where}"):
        yield finding(
            FindingCode.RESULT_ELSEWHERE,
            tally.severity,
            f"{seen.name} has rows with no number, whose result is given as a limit in {where}",
            seen.with_codes(tally, "results that are only in another column"),
            "They count as not measured, so the lowest or highest results are lost. Copy each limit into the value.",
            subject=seen.name,
            count=tally.rows,
        )
    # A comment that is blanked out says nothing about the number.
    headers = [each for each in headers if _is_mostly_numbers(sample, each)]
    if tally := seen.count_rows(holding(_BLANKED_OUT, with_number=True)):
        where = listed([f"'{header}'" for header in headers], "or")
        summary = f"{seen.name} has results that are blanked out in {where}, although they have a number"
        detail = tally.detail("numbers whose text is blanked out")
        remedy = "The number is used. Ask whether it was meant to be withheld too."
        yield finding(FindingCode.BLANKED_OUT, "note", summary, detail, remedy, subject=seen.name, count=tally.rows)


def _may_hold_results(header: str) -> bool:
    return bool(_RESULT_HEADER.search(words(header))) and not _OTHER_THAN_RESULT.search(words(header))


def _is_mostly_numbers(sample: Sample, header: str) -> bool:
    numbers = sum(_rows_like(cells, _PLAIN) for cells in sample.cells(header))
    return numbers >= MOSTLY * sum(cells.count_rows(~cells.blank) for cells in sample.cells(header))


def _rows_like(cells: Cells, pattern: str) -> int:
    return cells.count_rows(matches(cells.texts, pattern))


def unread_columns(sample: Sample) -> Iterator[Finding]:
    """Columns of numbers that could not be added to the cohort as they are."""
    seen = sample.seen
    headers = [header for header in sample.unread_headers if not (seen.value and _may_hold_results(header))]
    headers = [header for header in headers if _has_dashes(sample, header)]
    faults = {"what may be a code for 'not known'": _rows_with_codes, "a range in place of a number": _rows_with_ranges}
    parts = []
    for what, count_rows in faults.items():
        columns = []
        for header in headers:
            rows = count_rows(sample, header)
            if rows >= FEWEST_TO_BLOCK and _is_mostly_numbers(sample, header):
                cells = stated.count(f"{seen.name}: cells with {what}", rows, "cell", group=header)
                columns.append(stated.worded("{} of '{}'", cells, header))
        if columns:
            parts.append(stated.listing(columns) + f" with {what}")
    if parts:
        summary = f"{seen.name} has columns that the cohort does not read, and that would need care"
        yield finding(FindingCode.UNREAD_COLUMN, "note", summary, stated.listing(parts), subject=seen.name)


def _has_dashes(sample: Sample, header: str) -> bool:
    """It spares most columns the patterns."""
    return any(flags(pc.match_substring(cells.texts, "-")).any() for cells in sample.cells(header))


def _rows_with_ranges(sample: Sample, header: str) -> int:
    return sum(_rows_like(cells, _RANGE) for cells in sample.cells(header))


def _rows_with_codes(sample: Sample, header: str) -> int:
    """Only negative ones, since nothing is known of the column: 999 may be a ward, or a dose."""
    if not any(matches(cells.texts, _SHORT_NEGATIVE).any() for cells in sample.cells(header)):
        return 0
    values = counts_of(list(sample.with_numbers(header).pieces()), number_field(header))
    return values.where(np.isin(values.values, negative_codes(values))).rows
