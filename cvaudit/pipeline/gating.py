"""From the gate's checked rows to the cohort that an analysis starts from."""

from typing import Any

import pandas as pd

from cvaudit.cohort.cohort import Cohort
from cvaudit.extract.text_type import TEXT
from cvaudit.gate.checked_rows import CheckedRows
from cvaudit.gate.run import GateResult
from cvaudit.study.column import Column
from cvaudit.study.schema import Schema


def build_cohort(schema: Schema, gated: GateResult) -> Cohort | None:
    """None when the gate gave no rows: it blocked the extract, or was not asked to keep them."""
    rows = gated.rows
    if rows is None:
        return None
    values = _with_every_column(rows.values, schema)
    return Cohort(schema, values, rows.implausible, rows.ids, _people(rows)).derived_by(schema)


def _with_every_column(values: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """A validation cohort's extract may lack a column that no analysis uses there. It is missing in every row."""
    blanks = {}
    for name, column in schema.of_extract.columns.items():
        if name not in values:
            blanks[name] = pd.Series(index=values.index, dtype=_type_in_cohort(column))
    if not blanks:
        return values
    return pd.concat([values, pd.DataFrame(blanks)], axis="columns")


def _type_in_cohort(column: Column) -> Any:
    if column.type == "category":
        return pd.CategoricalDtype(column.level_names)
    if column.type == "date":
        return "datetime64[us]"
    return TEXT if column.type == "text" else float


def _people(rows: CheckedRows) -> pd.Series | None:
    """Who each row belongs to, or None if every row is a person of its own."""
    people = rows.patients
    if people is None and rows.ids_repeat:
        people = rows.ids
    if people is None or not people.hasnans:
        return people
    # A waived blank is nobody else. Ids are trimmed, so none starts with a space.
    stand_ins = pd.Series(" row " + people.index.astype(str))
    return people.fillna(stand_ins)
