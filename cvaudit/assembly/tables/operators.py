"""Joins a result's number to the sign, such as <, that another column gives it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cvaudit.arrays import Mask
from cvaudit.assembly.tables.fields import Kind, ParsedField, parse_field
from cvaudit.extract.cells import Cells, matches
from cvaudit.extract.parsing.values import CellState
from cvaudit.study.cohort_file.tables import Table

# OMOP's concepts of the domain Meas Value Operator. Concept 0 is "no matching concept".
_SIGN_OF_CONCEPT = {"4171756": "<", "4171754": "<=", "4172704": ">", "4171755": ">=", "4172703": "=", "0": "="}
_LIMITS = {"<", "<=", "≤", ">", ">=", "≥"}


def with_operators(kind: Kind, values: ParsedField, operators: Cells, table: Table) -> ParsedField:
    """A value with a sign is written out as `<0.01` and parsed again, so that the two forms mean the same."""
    written = parse_field(Kind.ID, operators, table, None).distinct.field("text")
    prefixes = [_prefix(operator) for operator in written.to_pylist()]
    rows = operators.rows_holding(np.array([bool(prefix) for prefix in prefixes], bool))
    rows = rows[~_takes_no_sign(kind, values)[values.codes[rows]]]
    if not len(rows):
        return values

    pair_of_row = values.codes[rows].astype(np.int64) * len(prefixes) + operators.codes[rows]
    pairs, new_codes = np.unique(pair_of_row, return_inverse=True)
    value_codes, operator_codes = np.divmod(pairs, len(prefixes))
    cells = values.distinct.take(value_codes).to_pylist()
    unsigned = [_with_point(cell) if kind is Kind.NUMBER else cell["text"] for cell in cells]
    texts = [prefixes[code] + text for code, text in zip(operator_codes, unsigned, strict=True)]
    joined = parse_field(kind, Cells(pa.array(texts, pa.string()), new_codes), table, ".")

    codes = values.codes.astype(np.int64)
    codes[rows] = len(values.distinct) + new_codes
    return replace(values, distinct=pa.concat_arrays([values.distinct, joined.distinct]), codes=codes)


def _takes_no_sign(kind: Kind, values: ParsedField) -> Mask:
    """A missing code stays one, and a cell that has its own sign needs no other."""
    if kind is Kind.NUMBER:
        return np.isin(values.part("state"), [CellState.MISSING, CellState.CENSORED])
    return values.part("is_missing") | matches(values.distinct.field("text"), "^[<≤>≥]")


def _prefix(operator: str | None) -> str:
    """An operator that is not known makes the value unreadable, since it may not be exact."""
    sign = "=" if operator is None else _SIGN_OF_CONCEPT.get(operator, operator)
    if sign == "=":
        return ""
    return sign if sign in _LIMITS else f"(operator {sign}) "


def _with_point(cell: dict[str, object]) -> str:
    """Whatever decimal mark the table uses."""
    if cell["state"] == CellState.UNREADABLE:
        return str(cell["text"])
    return repr(cell["number"]).removesuffix(".0")
