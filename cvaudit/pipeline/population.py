"""Puts a study's eligibility in the form that a saved model carries."""

from collections.abc import Iterator, Sequence

from cvaudit.evidence.build import Build, StepKind
from cvaudit.evidence.population import EligibilityColumn, EligibilityCondition, Population
from cvaudit.evidence.results import Results
from cvaudit.model.inputs import spelling_of
from cvaudit.pipeline.resolved_conditions import resolved_comparisons
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.declared_columns import DeclaredColumns
from cvaudit.study.schema import Schema
from cvaudit.study.settings import KeyFault
from cvaudit.study.spelling import name_key
from cvaudit.study.study import Study


def population_of(eligibility: Sequence[Condition], schema: Schema, is_developed: bool) -> Population | None:
    if not eligibility:
        return None
    conditions = []
    names: list[str] = []
    for condition in eligibility:
        comparisons = resolved_comparisons(condition, schema)
        conditions.append(EligibilityCondition(text=condition.text, comparisons=comparisons))
        names += condition.columns
    columns = [_column(name, schema) for name in schema.with_sources(dict.fromkeys(names))]
    use = "developed" if is_developed else "validated"
    return Population(use=use, conditions=tuple(conditions), columns=tuple(columns))


def with_built_eligibility(results: Results, study: Study) -> Results:
    """The conditions of a cohort file chose the model's people too. A given model file stays as it was."""
    model = results.model
    if results.build is None or model is None or model.saved is None or study.primary.recipe.model.file:
        return results
    built = list(_built_conditions(results.build, study.schema))
    by_text = {condition.text: condition for condition in (*built, *study.primary.eligibility)}
    population = population_of(list(by_text.values()), study.schema, results.develops)
    saved = model.saved.model_copy(update={"population": population})
    return results.model_copy(update={"model": model.model_copy(update={"saved": saved}).as_written()})


def _built_conditions(build: Build, schema: Schema) -> Iterator[Condition]:
    """Those that mean the same in the schema's columns, by which new rows are read."""
    columns = DeclaredColumns(schema.columns)
    for step in build.flow.steps:
        if step.kind is not StepKind.ELIGIBILITY:
            continue
        try:
            condition = parse_condition(str(step.subject), columns)
        except KeyFault:
            continue  # it names a column that the schema leaves out
        if all(_is_as_built(name, schema, build) for name in condition.columns):
            yield condition


def _is_as_built(name: str, schema: Schema, build: Build) -> bool:
    """Whether the schema takes the column under its own name, and merges none of its levels."""
    source = build.definition.source_of(name) if build.definition else None
    may_merge_levels = any(len(spellings) > 1 for spellings in schema.columns[name].levels.values())
    return source is not None and name_key(source) == name_key(name) and not may_merge_levels


def _column(name: str, schema: Schema) -> EligibilityColumn:
    column = schema.columns[name]
    return EligibilityColumn(
        name=name,
        label=schema.label(name),
        type=column.type,
        unit=column.unit,
        spelling=spelling_of(column),
        formula=schema.derived[name].formula if name in schema.derived else (),
    )
