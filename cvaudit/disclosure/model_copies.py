"""Puts the released model in every place where the results repeat a coefficient, a knot or a fill."""

from dataclasses import replace
from math import exp, isclose

import pandas as pd

from cvaudit.disclosure.context import changed
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.terms import has_continuous_term
from cvaudit.disclosure.fill_correlations import with_blurred_correlations
from cvaudit.disclosure.released_model import Rounding, released_model
from cvaudit.disclosure.released_steps import MOST_SHIFT_FROM_STEPS, StepLimits
from cvaudit.disclosure.released_updates import MOST_SHIFT_FROM_TERMS, greatest_slope, with_enough_decimals
from cvaudit.evidence.model import Example, Model, TermSummary
from cvaudit.evidence.release_rules import THREE_FIGURES
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.extract.formulas import work_out_in
from cvaudit.model.development import coefficients_by_name
from cvaudit.model.encoding import untransformed
from cvaudit.model.scoring import RiskModel, term_values
from cvaudit.stats.grids import tidy

# The fewest significant digits of a coefficient.
_PRINTED_DIGITS = 4
_DIGITS_FOR_CATEGORIES = 2  # with no continuous predictor, coefficients are functions of counts alone
_DIGITS_IF_GIVEN = 7  # so that a published equation stays as it was typed


def with_released_model(results: Results, people: People, by_group: set[str]) -> Results:
    """`by_group` are the columns that stand in a table of groups with some hidden cell."""
    model = results.model
    if model is None:
        return results
    results = with_enough_decimals(results)
    released = None
    if model.saved:
        spreads = results.headcounts.inputs if results.headcounts else {}
        rounding = Rounding(spreads, people.threshold, _fewest_digits(results), results.develops)
        if results.updates:
            stretch = greatest_slope(results.updates)
            rounding = replace(rounding, most_risk_shift=MOST_SHIFT_FROM_TERMS, stretch=stretch)
        released = released_model(model.saved, replace(rounding, step_limits=_step_limits(results)))
        if results.develops:
            released = with_blurred_correlations(released, results, people.most_rows(people.threshold), by_group)

    explanation = results.explanation
    if explanation and explanation.example:
        explanation = changed(explanation, example=_example(explanation.example, model.saved, released))
    return changed(results, model=_described(model, released), explanation=explanation)


def _step_limits(results: Results) -> StepLimits | None:
    """They allow for the higher hazards that an update may give."""
    counted = results.headcounts.competing if results.headcounts else None
    if counted is None or not results.develops:
        return None
    outcome, competing = counted.highest_hazards
    hazards = [outcome]
    for update in results.updates:
        slope = update.slope.estimate if update.slope else 1.0
        if slope is None or update.intercept.estimate is None:
            continue
        if slope < 0:
            return None  # the lowest hazards become the highest, and were not noted
        hazards.append(exp(update.intercept.estimate) * outcome**slope)
    return StepLimits((max(hazards), competing), MOST_SHIFT_FROM_STEPS)


def _fewest_digits(results: Results) -> int:
    if not results.develops:
        return _DIGITS_IF_GIVEN
    return _PRINTED_DIGITS if has_continuous_term(results) else _DIGITS_FOR_CATEGORIES


def _described(model: Model, released: SavedModel | None) -> Model:
    if released is None:
        uses = [changed(use, knots=tuple(map(THREE_FIGURES.rounded, use.knots))) for use in model.predictors]
        # Where the fit is withheld, its hash would let a reader test a guess at it.
        return changed(model, predictors=tuple(uses), sha256=None)

    coefficients = coefficients_by_name(released)
    terms = _moved_to(coefficients, model.terms)
    competing_terms = _moved_to(coefficients_by_name(released.competing_hazard_alone()), model.competing_terms)
    uses = []
    for use, spec in zip(model.predictors, released.inputs, strict=True):
        uses.append(changed(use, knots=tuple(tidy(knot) for knot in untransformed(spec.transform, spec.knots))))
    described = changed(
        model,
        saved=released,
        coefficients=coefficients,
        terms=terms,
        competing_terms=competing_terms,
        predictors=tuple(uses),
    )
    return described.as_written()


def _moved_to(coefficients: dict[str, float], terms: tuple[TermSummary, ...]) -> tuple[TermSummary, ...]:
    """An interval moves with its estimate."""
    found = []
    for term in terms:
        moved_by = coefficients[term.name] - (term.coefficient.estimate or 0)
        moved = term.coefficient.mapped(moved_by.__add__)
        found.append(changed(term, coefficient=changed(moved, estimate=coefficients[term.name])))
    return tuple(found)


def _example(example: Example, saved: SavedModel | None, released: SavedModel | None) -> Example:
    """The patient has the released fill wherever they had the run's, and the risk that the released model gives."""
    contributions = []
    for index, part in enumerate(example.contributions):
        value = part.value
        fill = saved.inputs[index].fill if saved else None
        if isinstance(value, str):
            pass
        elif released and isinstance(fill, float) and isclose(value, fill):
            value = released.inputs[index].fill or 0.0
        elif not part.contribution:
            value = THREE_FIGURES.rounded(value)  # a median, as Table 1 has it
        contributions.append(changed(part, value=value))
    example = changed(example, contributions=tuple(contributions))
    if released is None:
        return example

    patient = pd.DataFrame([{spec.name: part.value for spec, part in zip(released.inputs, contributions, strict=True)}])
    for index, spec in enumerate(released.inputs):
        if spec.formula:
            contributions[index] = changed(contributions[index], value=tidy(work_out_in(spec.formula, patient)[0]))
    example = changed(example, contributions=tuple(contributions))
    products = term_values(released, patient).iloc[0] * [term.coefficient for term in released.terms]
    (risk,) = RiskModel.of(released).predict(patient)
    return changed(example, linear_predictor=float(released.intercept + products.sum()), risk=float(risk))
