"""Says where a study evaluates a model file on people whom the file's own study would have excluded."""

from collections.abc import Sequence

from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.population import EligibilityColumn, Population
from cvaudit.extract.conditions import evaluate
from cvaudit.report.worded_conditions import population_in_words
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.declared_columns import DeclaredColumns
from cvaudit.study.schema import Schema
from cvaudit.study.settings import KeyFault
from cvaudit.study.spelling import name_key, unit_key


def notes_on_population(population: Population, schema: Schema, cohorts: Sequence[Cohort]) -> list[str]:
    """They give no count, since a small one could not be hidden in a sentence."""
    broken = []
    unchecked = []
    for carried, words in zip(population.conditions, population_in_words(population), strict=True):
        condition = _in_this_schema(carried.text, population, schema)
        if condition is None:
            unchecked.append(words)
            continue
        judged = [evaluate(condition, cohort.values) for cohort in cohorts]
        if any(breaks.any() for _, breaks in judged):
            broken.append(words)
        elif not all(meets.all() for meets, _ in judged):
            unchecked.append(words)

    opening = f"The model had been {population.use} only on people for whom"
    notes = []
    if broken:
        notes.append(f"{opening}: {'; '.join(broken)}. This study also evaluates it on others.")
    if unchecked:
        notes.append(f"{opening}: {'; '.join(unchecked)}. This study's data do not show that of every row.")
    return notes


def _in_this_schema(text: str, population: Population, schema: Schema) -> Condition | None:
    """None if the schema lacks a column or a level that it names, or means something else by one."""
    try:
        condition = parse_condition(text, DeclaredColumns(schema.columns))
    except KeyFault:
        return None
    carried = {name_key(column.name): column for column in population.columns}
    for name in schema.with_sources(condition.columns):
        column = carried.get(name_key(name))
        if column is None or not _means_the_same(column, name, schema):
            return None
    return condition


def _means_the_same(carried: EligibilityColumn, name: str, schema: Schema) -> bool:
    unit = schema.columns[name].unit
    if unit and carried.unit and unit_key(unit) != unit_key(carried.unit):
        return False
    return name not in schema.derived or schema.derived[name].formula == carried.formula
