"""Notes what each condition means. A report is written without the schema, and could not look it up."""

from collections.abc import Iterable

from cvaudit.evidence.conditions import ResolvedComparison
from cvaudit.study.conditions import Comparison, Condition
from cvaudit.study.study import Study
from cvaudit.study.table_schema import TableSchema

Resolved = dict[str, tuple[ResolvedComparison, ...]]


def conditions_of_schema(schema: TableSchema) -> Resolved:
    return _resolved(schema.conditions.values(), schema)


def conditions_of_study(study: Study) -> Resolved:
    conditions = [*study.schema.conditions.values(), *study.held_out.values()]
    for analysis in study.analyses:
        conditions += analysis.eligibility
    if study.incidence_where:
        conditions.append(study.incidence_where)
    return _resolved(conditions, study.schema)


def resolved_comparisons(condition: Condition, schema: TableSchema) -> tuple[ResolvedComparison, ...]:
    return tuple(_comparison(comparison, schema) for comparison in condition.comparisons())


def _resolved(conditions: Iterable[Condition], schema: TableSchema) -> Resolved:
    return {condition.text: resolved_comparisons(condition, schema) for condition in conditions}


def _comparison(comparison: Comparison, schema: TableSchema) -> ResolvedComparison:
    column_type = schema.columns[comparison.column].type
    levels = []
    if column_type == "category":
        levels = [str(value) for value in comparison.values]
    elif column_type == "binary":
        levels = ["1" if value else "0" for value in comparison.values]
    return ResolvedComparison(column=comparison.column, levels=tuple(levels), other=comparison.other)
