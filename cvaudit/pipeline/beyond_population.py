"""Says where a study evaluates a model file on people whom the file's own study would have excluded."""

from collections.abc import Sequence

from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.formula import columns_in
from cvaudit.evidence.population import EligibilityColumn, Population
from cvaudit.extract.conditions import evaluate
from cvaudit.model.given import respelt_steps
from cvaudit.report.worded_conditions import population_in_words
from cvaudit.study.column import Column
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.schema import DerivedColumn, Schema
from cvaudit.study.settings import KeyFault
from cvaudit.study.spelling import unit_key


def notes_on_population(population: Population, schema: Schema, cohorts: Sequence[Cohort]) -> list[str]:
    """They give no count, since a small one could not be hidden in a sentence."""
    schema, usable = _as_the_model_reads_it(population, schema.of_extract)
    tables = [cohort.derived_by(schema).values for cohort in cohorts]

    broken = []
    unchecked = []
    for carried, words in zip(population.conditions, population_in_words(population), strict=True):
        condition = _parsed(carried.text, schema)
        if condition is None or not usable.issuperset(condition.columns):
            unchecked.append(words)
            continue
        judged = [evaluate(condition, values) for values in tables]
        if any(breaks.any() for _, breaks in judged):
            broken.append(words)
        elif not all(meets.all() for meets, _ in judged):
            unchecked.append(words)

    opening = f"The model had been {population.use} only on people for whom"
    notes = []
    if broken:
        notes.append(f"{opening}: {'; '.join(broken)}. This study also evaluates it on others.")
    if unchecked:
        why = "a value was missing, or a column was absent or not declared in the same way"
        notes.append(f"{opening}: {'; '.join(unchecked)}. That could not be checked in every row, since {why}.")
    return notes


def _as_the_model_reads_it(population: Population, schema: Schema) -> tuple[Schema, set[str]]:
    """The schema with the model's own derived columns, and those of its columns that mean what they did there."""
    usable = set()
    for column in population.columns:
        name = schema.find(column.name)
        if name and not column.formula and _has_same_unit(column, schema.columns[name]):
            usable.add(name)

    derived = {}
    for column in population.columns:
        if column.formula and not schema.find(column.name) and _can_be_worked_out(column, schema, usable):
            formula = respelt_steps(column.formula, schema)
            declared = Column(type=column.type, label=column.label, unit=column.unit, sociodemographic=False)
            derived[column.name] = DerivedColumn(declared, formula, formula)
    return schema.with_derived(derived), usable.union(derived)


def _has_same_unit(carried: EligibilityColumn, declared: Column) -> bool:
    """A unit that only one side states is not known to be the same."""
    return unit_key(carried.unit or "") == unit_key(declared.unit or "")


def _can_be_worked_out(column: EligibilityColumn, schema: Schema, usable: set[str]) -> bool:
    if not usable.issuperset(schema.find(name) for name in columns_in(column.formula)):
        return False
    steps = respelt_steps(column.formula, schema)
    return all(schema.columns[step.column].level_of(step.level) for step in steps if step.column and step.level)


def _parsed(text: str, schema: Schema) -> Condition | None:
    """None if the schema lacks a column or a level that it names."""
    try:
        return parse_condition(text, schema.declared)
    except KeyFault:
        return None
