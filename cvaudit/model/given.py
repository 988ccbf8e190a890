"""Models made elsewhere: a column of risks, a saved model.json, or a published equation."""

from collections.abc import Iterable
from dataclasses import replace
from math import log

import numpy as np

from cvaudit.arrays import Floats
from cvaudit.cohort.cohort import Cohort
from cvaudit.errors import CvauditError, suggestion
from cvaudit.evidence.formula import Formula, written_out
from cvaudit.evidence.outcome_kinds import OutcomeKind
from cvaudit.evidence.saved_model import Factor, ModelInput, SavedModel
from cvaudit.model.development import ReadyModel, save
from cvaudit.model.inputs import describe_inputs
from cvaudit.model.layout import Factors, term_name
from cvaudit.model.scoring import RiskModel
from cvaudit.model.terms import Expansion, Preprocessing
from cvaudit.study.centring import uncentred
from cvaudit.study.column import Column
from cvaudit.study.equation import parse_term
from cvaudit.study.model_choice import ModelChoice
from cvaudit.study.predictor import Predictor
from cvaudit.study.recipe import Recipe
from cvaudit.study.schema import DerivedColumn, Schema
from cvaudit.study.spelling import unit_key

_FILLED_HERE = (
    "The equation does not say how to fill a gap, so its model file and calculator take the evaluation cohort's "
    "median or mode, which is no part of the published model."
)
_UNCENTRED = "The published equation is centred. It is shown multiplied out, which gives the same risks."


def risk_column(name: str, schema: Schema) -> ReadyModel:
    inputs = (ModelInput(name=name, label=schema.label(name), type="number"),)
    expansion = Expansion(inputs, [(Factor(input=name, kind="value"),)])
    return ReadyModel(RiskModel(inputs, expansion, Preprocessing.of(inputs), _as_given), None)


def _as_given(terms: Floats) -> Floats:
    _, risks = terms
    if risks.min() < 0 or risks.max() > 1:
        remedy = "Give risks as proportions. A points score goes under 'compare', as 'points: COLUMN'."
        raise CvauditError("model.risk", "The column holds values outside 0 to 1, so they are not risks.", remedy)
    return risks


def equation(recipe: Recipe, cohort: Cohort, title: str) -> ReadyModel:
    """An equation comes without fills, so gaps take the medians and modes of the cohort that it is evaluated in."""
    schema, choice = cohort.schema, recipe.model
    fills_gaps = recipe.missing.method != "complete-case"
    stated = {}
    for name, options in recipe.predictors.items():
        stated[name] = Predictor(transform=options.transform, knots=options.knots or None)
    inputs = []
    for spec in describe_inputs(stated, schema, cohort.values):
        # The equation was made elsewhere, so it takes every declared level, seen here or not.
        levels = tuple(schema.columns[spec.name].levels)
        fill = spec.fill if fills_gaps or spec.formula else None
        inputs.append(spec.model_copy(update={"levels": levels, "unseen_levels": (), "fill": fill}))

    plain = uncentred(_by_factors(choice.coefficients, recipe, schema), _by_factors(choice.centres, recipe, schema))
    outcome_kind, constant = _constant(choice)
    intercept = constant + plain.pop(()) - (choice.mean_linear_predictor or 0.0)
    terms = {term_name(factors): factors for factors in plain}
    saved = save(title, cohort, recipe, tuple(inputs), terms, np.array([intercept, *plain.values()]), outcome_kind)
    has_filled = fills_gaps and not cohort.complete(recipe.predictors).all()
    notes = [_FILLED_HERE] if has_filled else []
    if choice.centres or choice.mean_linear_predictor:
        notes.append(_UNCENTRED)
    return ReadyModel(RiskModel.of(saved), saved, notes=tuple(notes))


def _by_factors(values: dict[str, float], recipe: Recipe, schema: Schema) -> dict[Factors, float]:
    return {parse_term(text, schema, recipe.predictors): value for text, value in values.items()}


def _constant(choice: ModelChoice) -> tuple[OutcomeKind, float]:
    """The kind of outcome whose link the equation has, and its linear predictor with every term zero."""
    if choice.baseline_survival is None:
        return OutcomeKind.BINARY, choice.intercept or 0.0
    return OutcomeKind.TIME_TO_EVENT, log(-log(choice.baseline_survival))


def from_file(saved: SavedModel, schema: Schema, place: str) -> ReadyModel:
    """The scorer reads this schema's spellings of the names and levels; the saved model stays as it was."""
    _require_same_horizon(saved, schema, place)
    respelt = {spec.name: _respelt(spec, schema, place) for spec in saved.raw_inputs}
    inputs = tuple(respelt.get(spec.name) or _respelt_formula(spec, schema, place) for spec in saved.inputs)
    return ReadyModel(replace(RiskModel.of(saved), inputs=inputs), saved)


def _require_same_horizon(saved: SavedModel, schema: Schema, place: str) -> None:
    """A model holds nothing of other times, so it can be judged at its own horizon alone."""
    horizon = saved.horizon
    roles = schema.roles
    if horizon is None:
        return
    predicts = f"The model predicts the risk by {horizon.exact}"
    if roles.horizon is None:
        remedy = f"Add 'follow_up: COLUMN' to the schema, and 'horizon: {horizon.time:.15g}' to the study."
        raise CvauditError(place, f"{predicts}, and the schema names no follow-up time.", remedy)
    if horizon.unit and roles.time_unit and unit_key(horizon.unit) != unit_key(roles.time_unit):
        remedy = "Convert the times if need be, and give the schema the model's unit."
        raise CvauditError(place, f"{predicts}, and '{roles.follow_up}' is in {roles.time_unit}.", remedy)
    if horizon.time != roles.horizon:
        remedy = f"Set 'horizon: {horizon.time:.15g}', with follow-up in the model's unit."
        raise CvauditError(place, f"{predicts}, and the study has another horizon.", remedy)


def with_its_derived_columns(schema: Schema, inputs: Iterable[ModelInput]) -> Schema:
    """A saved model brings its own, so the study that validates it need not define them."""
    derived = dict(schema.derived)
    for spec in inputs:
        if spec.formula and spec.name not in derived:
            column = Column(type=spec.type, label=spec.label, unit=spec.unit, sociodemographic=False)
            derived[spec.name] = DerivedColumn(column, spec.formula, spec.formula)
    return schema.with_derived(derived)


def respelt_steps(formula: Formula, schema: Schema) -> Formula:
    """With this schema's spellings of the names and levels."""
    steps = []
    for step in formula:
        name = schema.find(step.column) if step.column else None
        if name and step.level:
            step = step.model_copy(update={"level": schema.columns[name].level_of(step.level) or step.level})
        steps.append(step.model_copy(update={"column": name}))
    return tuple(steps)


def _respelt_formula(spec: ModelInput, schema: Schema, place: str) -> ModelInput:
    steps = respelt_steps(spec.formula, schema)
    formula = written_out(steps, {name: derived.formula for name, derived in schema.derived.items()})

    taken = schema.find(spec.name)
    is_the_same = taken == spec.name and taken in schema.derived and schema.derived[taken].formula == formula
    if taken and not is_the_same:
        cause = f"The model works '{spec.name}' out for itself, and the study has another column of that name."
        raise CvauditError(place, cause, "Rename the study's column. In a schema, 'header' keeps the extract's name.")
    return spec.model_copy(update={"formula": formula})


def _respelt(spec: ModelInput, schema: Schema, place: str) -> ModelInput:
    name = schema.find(spec.name)
    if name is None:
        cause = f"The model needs '{spec.name}', which the schema lacks."
        raise CvauditError(place, cause, f"Declare it. {suggestion(spec.name, schema.columns)}")

    column = schema.columns[name]
    are_both_numbers = column.is_numeric and spec.is_numeric
    if column.type != spec.type and not are_both_numbers:
        cause = f"'{name}' is a {spec.type} in the model and a {column.type} in the schema."
        raise CvauditError(place, cause, "Declare it as the model does.")
    if column.unit and spec.unit and unit_key(column.unit) != unit_key(spec.unit):
        cause = f"'{name}' is in {spec.unit} in the model and in {column.unit} in the schema."
        raise CvauditError(place, cause, "Convert the values if need be, and give the schema the model's unit.")

    levels = tuple(column.level_of(level) or level for level in spec.levels)
    if len(set(levels)) < len(levels):
        raise CvauditError(place, f"The schema merges levels of '{name}' that the model keeps apart.", "Separate them.")
    fill = levels[spec.levels.index(spec.fill)] if isinstance(spec.fill, str) else spec.fill
    return spec.model_copy(update={"name": name, "levels": levels, "fill": fill})
