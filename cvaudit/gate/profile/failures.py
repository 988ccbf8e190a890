"""Holds the cells and rows of one piece to the pandera schema, and queries each that fails."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.extract.cells import Positions
from cvaudit.gate import wording
from cvaudit.gate.conditions import ParsedColumns, has_columns
from cvaudit.gate.queries import BlockQueries
from cvaudit.study.column import Column

if TYPE_CHECKING:
    from cvaudit.gate.verdicts import Verdicts

# The rows that fail, by check and by column or rule.
Failures = dict[tuple[FindingCode, str], Positions]

_BETWEEN_COLUMNS = " | "  # in the query of a rule


def examine_cells(parsed: ParsedColumns, verdicts: "Verdicts", queries: BlockQueries) -> Failures:
    failures: Failures = {}
    for name, column in parsed.items():
        for code, rows in verdicts.failing_cells(name, parsed).items():
            failures[code, name] = rows
            queries.add(rows, name, _problem(code, column.column), column.cells.at(rows))
    return failures


def examine_rules(parsed: ParsedColumns, verdicts: "Verdicts", queries: BlockQueries) -> Failures:
    """A rule is skipped if the table lacks one of its columns, which has a finding of its own."""
    failures: Failures = {}
    for rule, condition in verdicts.schema.conditions.items():
        if not has_columns(condition, parsed):
            continue
        rows = np.flatnonzero(verdicts.breaks_rule(rule, parsed))
        failures[FindingCode.BROKEN_RULE, rule] = rows
        cells = [parsed[name].cells.at(rows) for name in condition.columns]
        values = pc.binary_join_element_wise(*cells, _BETWEEN_COLUMNS)
        queries.add(rows, _BETWEEN_COLUMNS.join(condition.columns), f"breaks the rule {rule}: {condition.text}", values)
    return failures


def _problem(code: FindingCode, column: Column) -> str:
    if code == FindingCode.IMPLAUSIBLE:
        return f"implausible: {wording.out_of_range(column)}"
    if code == FindingCode.UNREADABLE:
        return f"unreadable: {wording.not_of_type(column)}"
    return "missing: a value is required"
