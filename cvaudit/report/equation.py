"""A saved model, written out so that a reader can work it by hand."""

from typing import NamedTuple

from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import Factor, ModelInput, SavedModel, sources_of
from cvaudit.outcomes.kinds import kind_predicted_by, model_wording, study_wording
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.updated_models import UpdatedModel

_TRANSFORMS = {None: "{}", "log": "ln({})", "log1p": "ln(1 + {})"}


def used_inputs(model: SavedModel) -> list[ModelInput]:
    used = {factor.input for factor in _used_factors(model)}
    used |= sources_of(entry for entry in model.inputs if entry.name in used)
    return [entry for entry in model.inputs if entry.name in used]


def expressions(model: SavedModel) -> dict[int, str]:
    """What each term that is used multiplies, by the term's position."""
    inputs = {entry.name: entry for entry in model.inputs}
    found = {}
    for index, term in enumerate(model.terms):
        if term.is_used:
            found[index] = " × ".join(_factor(factor, inputs[factor.input]) for factor in term.factors)
    return found


class Written(NamedTuple):
    by_horizon: str
    risk_formula: str
    lines: list[str]


def of_update(results: Results, updated: UpdatedModel) -> Written:
    """Its whole equation, or else the rule that updates a risk."""
    at = catalogue_of(results).under("updates", updated.position)
    words = study_wording(results)
    formula = model_wording(results).risk_formula
    if updated.saved:
        return Written(words.by_horizon, formula, _lines(results, updated.saved, at.under("saved")))
    slope = f"{at['slope']} × " if updated.update.slope else ""
    rule = [f"LP = {at['intercept']} + {slope}Z", f"Z = the model's risk as {words.risk_scale}"]
    return Written(words.by_horizon, formula, rule)


def of_comparator(results: Results, title: str, saved: SavedModel) -> Written:
    at = catalogue_of(results).under("comparisons", title, "model", "saved")
    formula = kind_predicted_by(saved).wording_of(saved).risk_formula
    return Written(study_wording(results).by_horizon, formula, _lines(results, saved, at))


def lines(results: Results, model: SavedModel) -> list[str]:
    return _lines(results, model, catalogue_of(results).under("model", "saved"))


def _lines(results: Results, model: SavedModel, at: Branch) -> list[str]:
    """Each linear predictor, one term a line, then each spline and derived column, and then any steps."""
    written = [f"LP = {at['intercept']}", *_term_lines(model, at, "coefficient")]
    if model.competing:
        written += [f"LPC = {at['competing', 'intercept']}", *_term_lines(model, at, "competing_coefficient")]
    positions = {entry.name: index for index, entry in enumerate(model.inputs)}
    for factor in _used_factors(model):
        if factor.kind == "spline":
            position = positions[factor.input]
            entry = model.inputs[position]
            definition = _spline(entry, factor.index or 0, at.under("inputs", position))
            written.append(f"{_factor(factor, entry)} = {definition}")
    written += _derivations(results, model)
    for index in range(len(model.competing.steps) if model.competing else 0):
        step = at.under("competing", "steps", index)
        written.append(f"Step {index + 1}: a = {step[0]}, b = {step[1]}")
    return written


def _derivations(results: Results, model: SavedModel) -> list[str]:
    """Each comes before those that it uses."""
    needed = {entry.name for entry in used_inputs(model)}
    written = []
    for name, derived in reversed(results.derived.items()):
        if name in needed:
            needed.update(derived.uses)
            written.append(f"{name} = {derived.definition}")
    return written


def _term_lines(model: SavedModel, at: Branch, key: str) -> list[str]:
    written = []
    for index, expression in expressions(model).items():
        coefficient = at["terms", index, key]
        if coefficient.value:
            sign = "−" if _is_negative(coefficient) else "+"
            written.append(f"{sign} {coefficient.magnitude} × {expression}")
    return written


def _used_factors(model: SavedModel) -> list[Factor]:
    factors: list[Factor] = []
    for term in model.used_terms:
        factors.extend(term.factors)
    return list(dict.fromkeys(factors))


def _is_negative(quantity: Quantity) -> bool:
    return (quantity.value or 0) < 0


def _transformed(entry: ModelInput) -> str:
    return _TRANSFORMS[entry.transform].format(entry.name)


def _factor(factor: Factor, entry: ModelInput) -> str:
    match factor.kind:
        case "value":
            return _transformed(entry)
        case "spline":
            return f"S{(factor.index or 0) + 1}({entry.name})"
        case "missing":
            return f"[{entry.name} is missing]"
        case "level":
            return f"[{entry.name} is {factor.level}]"


def _spline(entry: ModelInput, index: int, at: Branch) -> str:
    last = len(entry.knots) - 1
    own_cube = _cube(entry, at["knots", index])
    penultimate_cube = f"{at['spline', index, 'penultimate']} × {_cube(entry, at['knots', last - 1])}"
    last_cube = f"{at['spline', index, 'last']} × {_cube(entry, at['knots', last])}"
    return f"({own_cube} − {penultimate_cube} + {last_cube}) / {at['spline', 'divisor']}"


def _cube(entry: ModelInput, knot: Quantity) -> str:
    sign = "+" if _is_negative(knot) else "−"
    return f"max({_transformed(entry)} {sign} {knot.magnitude}, 0)³"
