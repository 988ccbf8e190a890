"""A study's conditions in words, such as “Age” is at least 18 for `age >= 18`."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cvaudit.evidence.build import Build, StepKind
from cvaudit.evidence.conditions import ResolvedComparison
from cvaudit.evidence.population import Population
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed
from cvaudit.report import in_prose
from cvaudit.report.names import binary_label
from cvaudit.study.conditions import IS_MISSING, IS_NOT_MISSING, reworded
from cvaudit.study.spelling import name_key

_OPERATORS = {
    "==": "is",
    "in": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    IS_MISSING: "is missing",
    IS_NOT_MISSING: "is recorded",
}
_FOR_DATES = {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
_NUMBER = re.compile(r"-?[\d.]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TYPES_OF_WORDS = ("category", "text")


class _Subject(NamedTuple):
    """What a condition needs to know of a column."""

    name: str
    label: str
    type: str | None = None
    unit: str | None = None


class _Clause(NamedTuple):
    """One comparison, with values or with another column."""

    subject: _Subject
    operator: str
    values: list[str]
    other: _Subject | None


def in_words(results: Results, condition: str, build: Build | None = None, with_units: bool = False) -> str:
    """A `build` knows the columns that the schema leaves out."""
    worded = _quoting_with_unit if with_units else _quoting
    return _clause_by_clause(condition, _subjects(results, build), results.conditions.get(condition, ()), worded)


def population_in_words(population: Population) -> list[str]:
    """Each condition that a saved model carries. It may come from another study, so no results are consulted."""
    subjects = {}
    for column in population.columns:
        subjects[name_key(column.name)] = _Subject(column.name, column.label, column.type, column.unit)
    return [
        _clause_by_clause(condition.text, subjects, condition.comparisons, _quoting_with_unit)
        for condition in population.conditions
    ]


def as_prose(results: Results, condition: str, build: Build | None = None) -> str:
    """For a paper's sentence: age was at least 18 years."""

    def worded(clause: _Clause) -> str:
        return f"{_in_prose(clause.subject)} was{_predicate(clause, _in_prose).removeprefix('is')}{_unit(clause)}"

    return _clause_by_clause(condition, _subjects(results, build), results.conditions.get(condition, ()), worded)


def with_conditions_in_words(results: Results, text: str) -> str:
    """For a stored sentence that may quote a condition of the study or its schema."""
    conditions = {*results.conditions, *results.gate.rules.values()}
    if results.design:
        conditions.update(results.design.eligibility)  # older results list no `conditions`
    return _replaced(conditions, text, lambda condition: in_words(results, condition))


def with_built_conditions_in_words(results: Results, build: Build, text: str, for_paper: bool = False) -> str:
    """For a sentence that lists a cohort file's eligibility conditions."""
    conditions = {str(step.subject) for step in build.flow.steps if step.kind is StepKind.ELIGIBILITY}
    worded = as_prose if for_paper else in_words
    return _replaced(conditions, text, lambda condition: worded(results, condition, build))


def _replaced(conditions: set[str], text: str, worded: Callable[[str], str]) -> str:
    if not conditions:
        return text
    longest_first = sorted(conditions, key=len, reverse=True)  # one may begin with another
    any_condition = "|".join(map(re.escape, longest_first))
    return re.sub(rf"(?<!\w)(?:{any_condition})(?!\w)", lambda found: worded(found[0]), text)


def _clause_by_clause(
    condition: str,
    subjects: dict[str, _Subject],
    comparisons: Iterable[ResolvedComparison],
    worded: Callable[[_Clause], str],
) -> str:
    resolved = iter(comparisons)

    def subject(name: str) -> _Subject:
        return subjects.get(name_key(name), _Subject(name, name))

    def comparison(name: str, operator: str, values: list[str]) -> str:
        meant = next(resolved, None) or _as_written(subject(name), values, subjects)
        if meant.other:
            return worded(_Clause(subject(meant.column), operator, [], subject(meant.other)))
        return worded(_Clause(subject(meant.column), operator, list(meant.levels) or values, None))

    return reworded(condition, comparison)


def _subjects(results: Results, build: Build | None) -> dict[str, _Subject]:
    """By the key under which a typed name matches."""
    subjects = {}
    for name, built in build.columns.items() if build else ():
        subjects[name_key(name)] = _Subject(name, built.label or name, built.type, built.unit)
    for name in (*results.gate.columns, *results.derived):
        column = results.column(name)
        subjects[name_key(name)] = _Subject(name, column.label, column.type, column.unit)
    return subjects


def _as_written(subject: _Subject, values: list[str], subjects: dict[str, _Subject]) -> ResolvedComparison:
    """For a cohort file's condition, or one in older results. Among words, a column's name may be just a value."""
    may_name_a_column = len(values) == 1 and subject.type not in _TYPES_OF_WORDS and not _are_numbers(values)
    other = subjects.get(name_key(values[0])) if may_name_a_column else None
    return ResolvedComparison(column=subject.name, other=other.name if other else None)


def _quoting(clause: _Clause) -> str:
    return f"{_quoted(clause.subject)} {_predicate(clause, _quoted)}"


def _quoting_with_unit(clause: _Clause) -> str:
    return _quoting(clause) + _unit(clause)


def _unit(clause: _Clause) -> str:
    """With the space before it."""
    unit = clause.subject.unit
    return f" {unit}" if unit and _are_numbers(clause.values) else ""


def _quoted(subject: _Subject) -> str:
    return f"“{subject.label}”"


def _in_prose(subject: _Subject) -> str:
    is_a_bare_name = subject.label == subject.name and not subject.name.isalpha()
    return _quoted(subject) if is_a_bare_name else in_prose.label(subject.label)


def _predicate(clause: _Clause, named: Callable[[_Subject], str]) -> str:
    """Such as "is at least 18"."""
    values = clause.values
    is_date = clause.subject.type == "date" or any(_DATE.match(value) for value in values)
    verb = (_OPERATORS | _FOR_DATES if is_date else _OPERATORS)[clause.operator]
    if clause.other:
        return f"{verb} {named(clause.other)}"
    if clause.subject.type == "binary":
        values = [binary_label(value) for value in values]
    return f"{verb} {listed(values, 'or')}".rstrip()


def _are_numbers(values: list[str]) -> bool:
    return bool(values) and all(_NUMBER.fullmatch(value) for value in values)
