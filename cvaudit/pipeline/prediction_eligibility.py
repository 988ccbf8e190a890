"""Finds the new rows that the model's study would have excluded. It changes no risk, and refuses no file."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import ValidationError

from cvaudit.arrays import Mask
from cvaudit.errors import CvauditError
from cvaudit.evidence.formula import columns_in
from cvaudit.evidence.population import Population
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.evidence.words import listed
from cvaudit.extract.conditions import evaluate
from cvaudit.extract.formulas import as_cells, work_out_in
from cvaudit.extract.rows import Rows
from cvaudit.extract.sources import Source
from cvaudit.pipeline.model_inputs import damaged_model, in_rows, read_inputs
from cvaudit.study.column import Column
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.declared_columns import DeclaredColumns
from cvaudit.study.settings import KeyFault


@dataclass(frozen=True)
class Eligibility:
    """Both are by the text of a condition."""

    broken: dict[str, Mask] = field(default_factory=dict)
    unchecked: dict[str, str] = field(default_factory=dict)  # where and why it could not be judged

    @property
    def warnings(self) -> list[str]:
        return [f"The study's condition '{text}' was not checked {why}." for text, why in self.unchecked.items()]


def judged_eligibility(model: SavedModel, inputs: Rows, source: Source, model_place: str) -> Eligibility:
    """Like the study, it goes by each value as it was recorded, and never by a fill."""
    population = model.population
    if population is None:
        return Eligibility()
    columns, conditions = _parsed(population, model_place)
    raw_columns = {column.name: columns[column.name] for column in population.columns if not column.formula}
    rows = _with_other_columns(model, inputs, raw_columns, source, model_place)
    values, unread = _with_derived_columns(population, rows)

    found = Eligibility()
    for condition in conditions:
        met, broken = evaluate(condition, values, unread)
        found.broken[condition.text] = broken
        is_open = ~(met | broken)
        if not is_open.any():
            continue
        lacking = [f"'{name}'" for name in _sources(condition, population) if name not in rows.values]
        why = f"the data have no readable column {listed(lacking, 'or')}" if lacking else "a value is not known"
        found.unchecked[condition.text] = f"{in_rows(is_open)}, since {why}"
    return found


def _parsed(population: Population, model_place: str) -> tuple[DeclaredColumns, list[Condition]]:
    try:
        columns = DeclaredColumns({each.name: Column.model_validate(each.spelling) for each in population.columns})
        return columns, [parse_condition(condition.text, columns) for condition in population.conditions]
    except (ValidationError, KeyFault):
        raise damaged_model(model_place) from None


def _with_other_columns(
    model: SavedModel, inputs: Rows, columns: dict[str, Column], source: Source, model_place: str
) -> Rows:
    """They are read apart, so that a fault in a column which the model does not use cannot stop it from scoring."""
    others = {name: column for name, column in columns.items() if name not in inputs.values}
    if not others:
        return inputs

    def read(optional: dict[str, Column]) -> Rows | None:
        try:
            rows = read_inputs(model, source, model_place, optional)
        except CvauditError:
            return None
        are_the_same_rows = rows.values[list(inputs.values)].equals(inputs.values)
        return rows if are_the_same_rows else None

    if rows := read(others):
        return rows
    # One column, such as dates in no clear order, is not to keep the rest from being judged.
    usable = {name: column for name, column in others.items() if read({name: column})}
    return read(usable) or inputs


def _with_derived_columns(population: Population, rows: Rows) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values of every column, and which of them were not read: those are not known even to be missing."""
    values = rows.values.copy()
    unread = rows.unreadable.copy()
    for column in population.columns:
        if not column.formula and column.name not in values:
            values[column.name] = np.nan
            unread[column.name] = True
    for column in population.columns:
        if column.formula:
            values[column.name] = as_cells(work_out_in(column.formula, values))
            lacks_a_source = unread[list(columns_in(column.formula))].any(axis=1)
            unread[column.name] = lacks_a_source & values[column.name].isna()
    return values, unread


def _sources(condition: Condition, population: Population) -> list[str]:
    """The columns of the data on which a condition rests, each once."""
    formulas = {column.name: column.formula for column in population.columns}
    names: list[str] = []
    for name in condition.columns:
        names += columns_in(formulas[name]) or [name]
    return list(dict.fromkeys(names))
