"""Rows that a later row for the same sample replaces, and the cases in which only the cohort file can say so."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.assembly.fates import Fate
from cvaudit.assembly.spellings import Spellings
from cvaudit.assembly.tables.keys import blank_rows, row_keys
from cvaudit.assembly.tables.stored import DatesAlone, LoadedTable, PieceRows
from cvaudit.evidence.numbers import counted
from cvaudit.extract.fingerprints import text_keys
from cvaudit.study.cohort_file.columns import Verb
from cvaudit.study.cohort_file.definition import DefinedTable, Definition, Selection, Variable

_ADDING = (Verb.SUM, Verb.COUNT, Verb.DISTINCT)  # two doses, or two organisms, may well be recorded for one time


def can_hold_corrections(table: LoadedTable) -> bool:
    """Two results of one day need not be of one sample."""
    has_times = table.dates_alone("time") is not DatesAlone.ALL
    return table.defined.shows_corrections and (has_times or bool(table.defined.settings.sample))


def can_be_corrected(table: LoadedTable, selection: Selection, variable: Variable | None) -> bool:
    """That there was such a row at all stays true when another takes its place."""
    if not can_hold_corrections(table):
        return False
    if selection.where or table.defined.settings.corrections == "rows":
        return True
    return variable is not None and (variable.column is not None or variable.verb is Verb.COUNT)


def may_be_withdrawn(table: DefinedTable, selection: Selection) -> bool:
    """In a wide table, a later row with a blank has most likely only added to the other columns."""
    settings = table.settings
    if settings.corrections:
        return settings.corrections == "rows"
    return bool(settings.value or selection.where)


def sample_keys(table: LoadedTable, rows: PieceRows, spellings: Spellings) -> pa.Array:
    """A fingerprint that a row shares with its corrections, or null where nothing shows which those would be."""
    keys = row_keys(rows, [role for role in ("sample", "system", "time") if rows.has(role)])
    if rows.has("code"):
        keys += text_keys(spellings.in_one_spelling(rows.distinct("code"))).take(rows.codes("code"))
    is_identified = np.zeros(len(rows), bool)
    if rows.has("time") and "time" not in table.defined.borrowed:
        is_identified |= ~blank_rows(rows, "time") & ~table.are_dates(rows, "time")
    if rows.has("sample"):
        is_identified |= ~blank_rows(rows, "sample")
    return pa.array(keys, mask=~is_identified)


def refuse_doubtful_corrections(
    definition: Definition, selection: Selection, variable: Variable | None, fates: pd.DataFrame
) -> None:
    """`fates` has the rows of each fate, for each episode."""
    table = definition.tables[selection.table]
    if table.settings.corrections:
        return
    name = selection.path[-1]
    if withdrawn := int(fates["rows"][fates["fate"] == Fate.WITHDRAWN].sum()):
        later = "has no value or does not meet its 'where'" if selection.where else "has no value"
        cause = (
            f"'{name}' would take {counted(withdrawn, 'row')} of '{table.name}' that may have been withdrawn: "
            f"a row with the same code and time was known later, which {later}."
        )
        remedy = (
            f"Give the table '{table.name}' 'corrections: rows' if any later row replaces the earlier, "
            "'corrections: values' if such a row does not, or 'corrections: none' if every row stands by itself."
        )
        raise definition.error(selection.path, cause, remedy)
    if variable is None or variable.verb not in _ADDING or table.settings.sample:
        return
    if corrected := int(fates["rows"][fates["fate"] == Fate.CORRECTED].sum()):
        cause = (
            f"'{name}' would take {counted(corrected, 'row')} of '{table.name}' that may have been corrected: "
            "a row with the same code and time was known later, which may replace it or add to it."
        )
        remedy = (
            f"Give the table '{table.name}' 'corrections: values' if the later row replaces the earlier, or "
            "'corrections: none' if both count. If an id tells the two cases apart, name its column as 'sample'."
        )
        raise definition.error(selection.path, cause, remedy)
