"""Applies an analysis's policies on implausible and missing values to the selected cohorts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cvaudit.cohort.branch import Branch
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.selection import Selection
from cvaudit.errors import CvauditError
from cvaudit.evidence.words import listed
from cvaudit.extract.conditions import evaluate
from cvaudit.study.recipe import Recipe


@dataclass(frozen=True)
class UsedColumns:
    inputs: list[str]  # of the model
    unfillable: list[str]  # the inputs without which a row cannot be analysed
    groupings: list[str]  # subgroups and sites


def as_analysed(
    selection: Selection, recipe: Recipe, used: UsedColumns, needs_every_cohort: bool, is_ready_made: bool
) -> Selection:
    """A ready-made model learns nothing from the main cohort, so beside the primary it may score only the others."""
    needs_main = needs_every_cohort or not is_ready_made
    development = _prepared(selection.development, recipe, used)
    if needs_main and not len(development.cohort):
        raise _no_rows(selection.development, development, used)
    validation = {}
    for name, branch in selection.validation.items():
        prepared = _prepared(branch, recipe, used)
        if len(prepared.cohort):
            validation[name] = prepared
        elif needs_every_cohort:
            raise _no_rows(branch, prepared, used, name)
    if not validation and not len(development.cohort):
        raise _no_rows(selection.development, development, used)
    return replace(selection, development=development, validation=validation)


def never_recorded(cohort: Cohort, columns: Iterable[str]) -> list[str]:
    """Those that are blank in every row. A cohort with no rows shows nothing about any."""
    if not len(cohort):
        return []
    return [name for name in columns if not cohort.complete([name]).any()]


def _no_rows(selected: Branch, prepared: Branch, used: UsedColumns, name: str | None = None) -> CvauditError:
    """`name` is that of a validation cohort."""
    place = f"validation.cohorts.{name}" if name else "missing"
    cohort = f"cohort '{name}'" if name else "main cohort"
    schema = selected.cohort.schema
    needed = [column for column in schema.with_sources(used.unfillable) if column not in schema.derived]
    if unrecorded := never_recorded(selected.cohort, needed):
        columns = listed(f"'{column}'" for column in unrecorded)
        cause = f"The {cohort} has no rows left: nothing is recorded there of {columns}, which every row needs."
        return CvauditError(place, cause, "Supply those values, use a model without them, or change 'missing'.")

    steps = [f"'{step.reason}'" for step in prepared.exclusions if step.removed]
    cause = f"The {cohort} has no rows left after {listed(steps)}." if steps else f"No eligible row is in the {cohort}."
    if with_gaps := [f"'{column}'" for column in needed if not selected.cohort.complete([column]).all()]:
        cause += f" It has gaps in {listed(with_gaps)}."
    return CvauditError(place, cause, "Check its data or its 'where', 'eligibility', and the 'missing' method.")


def _prepared(branch: Branch, recipe: Recipe, used: UsedColumns) -> Branch:
    outcome_columns = branch.cohort.outcome.columns
    schema = branch.cohort.schema
    raw = [name for name in schema.with_sources(used.inputs) if name not in schema.derived]
    flagged = [f"'{name}'" for name in (*raw, *outcome_columns) if branch.cohort.has_implausible(name)]
    if flagged and recipe.implausible is None:
        cause = f"The gate flagged implausible values of {listed(flagged)}, and the study does not say what to do."
        raise CvauditError("implausible", cause, "Add 'implausible: missing' or 'implausible: keep' to the study.")
    if recipe.implausible == "missing":
        for name in filter(branch.cohort.has_implausible, outcome_columns):
            is_implausible = branch.cohort.implausible[name].to_numpy()
            branch = branch.without(is_implausible, "no-outcome", f"Implausible value of {name}")
        branch = replace(branch, cohort=branch.cohort.blanked(dict.fromkeys([*used.inputs, *used.groupings])))
    for name in used.inputs:
        if name in schema.derived:
            reason = f"The formula for {schema.label(name)} has no answer"
            branch = branch.without(branch.cohort.undefined(name), "undefined", reason)
    if used.unfillable:
        is_complete = branch.cohort.complete(used.unfillable)
        branch = branch.without(~is_complete, "incomplete", "A predictor was not recorded")
    _refuse_filling_what_does_not_apply(branch.cohort, recipe)
    return branch


def _refuse_filling_what_does_not_apply(cohort: Cohort, recipe: Recipe) -> None:
    """The commonest value among diabetics is no stand-in for the insulin of someone without diabetes."""
    schema = cohort.schema
    for predictor in recipe.predictors:
        has_own_term = recipe.missing.indicators and schema.columns[predictor].is_numeric
        for name in schema.with_sources([predictor]):
            condition = schema.applicability.get(name)
            if condition is None or has_own_term:
                continue
            _, does_not_apply = evaluate(condition, cohort.values)
            if (does_not_apply & ~cohort.complete([name]) & ~cohort.complete([predictor])).any():
                cause = (
                    f"'{name}' is blank where it does not apply ({condition.text} is false), so it cannot be filled."
                )
                remedy = "Give those cells a value in the extract, keep those rows out with 'eligibility', or drop it."
                raise CvauditError(f"predictors.{predictor}", cause, remedy)
