"""The model's predictors, coefficients and worked example."""

from cvaudit.evidence.model import Example, Model, PredictorUse
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.evidence.words import upper_first
from cvaudit.outcomes.base import Wording
from cvaudit.outcomes.kinds import model_wording
from cvaudit.quantities.catalogue import Branch, Catalogue, catalogue_of
from cvaudit.quantities.quantity import Quantity
from cvaudit.report import equation
from cvaudit.report.names import of_model, yes_or_no
from cvaudit.report.table import Cell, Table, row
from cvaudit.report.tables.cells import ABSENT, note, stacked, text_of
from cvaudit.report.tables.gate import allowed_range

_TRANSFORMS = {"log": "ln(x)", "log1p": "ln(1 + x)"}

# Columns of the table of coefficients that are shown only where some term has them.
_OPTIONAL = {
    "standardised": "Standardised",
    "same_sign": "Same sign",
    "selected": "Selected",
    "missing_information": "Missing information",
}


def input_value(use: PredictorUse, value: float | str | None, quantity: Quantity | None) -> str:
    """A predictor's value: a level, a yes or a no, or else the quantity that holds it."""
    if isinstance(value, str):
        return value
    if value is not None and use.type == "binary":
        return yes_or_no(value)
    return text_of(quantity)


def predictors(results: Results, model: Model) -> Table:
    catalogue = catalogue_of(results)
    fills = _fills(model, catalogue)
    has_expectations = any(use.expect for use in model.predictors)
    rows = []
    for index, use in enumerate(model.predictors):
        at = catalogue.under("model", "predictors", index)
        cells: list[Cell | str] = [
            Cell(use.label, "" if use.name == use.label else use.name),
            _values(use, catalogue),
            _form(model, use, at),
            at["parameters"].text,
            at["missing"].text,
        ]
        if fills:
            cells.append(fills.get(use.name, ABSENT))
        if has_expectations:
            cells.append(use.expect or ABSENT)
        rows.append(row(*cells))

    headings = ["Predictor", "Unit and range, or levels", "Form", "Terms", "Missing"]
    sentences = ["The first level is the reference."]
    if fills:
        headings.append("If missing")
    if fills and model.fills_are_borrowed:
        sentences.append("If missing: the evaluation cohort's median or commonest level, not part of the equation.")
    if model.saved and model.saved.fill_model:
        sentences.append("Predicted: from the patient's other values, by calculator.html or cvaudit predict.")
    if has_expectations:
        headings.append("Expected risk")
        sentences.append("Expected risk: the direction stated in the study file for higher values.")
    return Table(
        "predictors", f"Predictors{of_model(results)} and their coding", row(*headings), rows, note(*sentences)
    )


def _fills(model: Model, catalogue: Catalogue) -> dict[str, str]:
    """What stands in for a gap, for each predictor that may have one."""
    uses = {use.name: use for use in model.predictors}
    fills_gaps = model.saved and any(entry.fill is not None for entry in model.saved.raw_inputs)
    fills = {}
    for index, entry in enumerate(model.saved.inputs if model.saved else ()):
        if entry.formula:
            if fills_gaps:
                fills[entry.name] = "from its inputs"
        elif model.saved and model.saved.fill_model:
            fills[entry.name] = "predicted" if entry in model.saved.used_inputs else ABSENT
        elif entry.fill is not None:
            quantity = catalogue.get("model", "saved", "inputs", index, "fill")
            fills[entry.name] = input_value(uses[entry.name], entry.fill, quantity)
    return fills


def _values(use: PredictorUse, catalogue: Catalogue) -> str:
    if use.type == "binary":
        return "no, yes"
    if use.levels:
        return ", ".join(use.levels)
    limits = allowed_range(catalogue.under("gate", "columns", use.name))
    return ", ".join(part for part in (use.unit, limits) if part) or "number"


def _form(model: Model, use: PredictorUse, at: Branch) -> Cell:
    if use.is_source_only:
        return Cell("input to a formula")
    steps = []
    if use.transform:
        steps.append(_TRANSFORMS[use.transform])
    if model.has_spline(use):
        steps.append("spline")
    if not steps:
        steps.append("linear" if use.is_numeric else "levels")
    if use.indicator:
        steps.append("with indicator")
    knots = ", ".join(at["knots", index].text for index in range(len(use.knots)))
    if use.is_derived:
        steps.insert(0, "derived")
    return Cell(", ".join(steps), f"knots {knots}" if knots else "")


def coefficients(results: Results, model: Model) -> Table:
    catalogue = catalogue_of(results)
    wording = model_wording(results)
    terms = []
    for index, term in enumerate(model.terms):
        if term.coefficient.estimate or term.name == "intercept":
            terms.append((term.label, catalogue.under("model", "terms", index)))
    optional = _optional_columns(model, [at for _, at in terms])
    rows = []
    for label, at in terms:
        extras = [text_of(at.get(key)) for key in optional]
        rows.append(row(label, stacked(at["coefficient"]), stacked(at.get("ratio")), *extras))
    header = row("Term", "Coefficient", upper_first(wording.effect), *(_OPTIONAL[key] for key in optional))
    sentences = _coefficients_explained(model, wording, optional)
    if len(terms) < len(model.terms):
        sentences.append("Terms that the penalty set to zero are left out.")
    return Table("coefficients", "Coefficients of the final model", header, rows, note(*sentences))


def competing_coefficients(results: Results, model: Model) -> Table:
    rows = []
    for index, term in enumerate(model.competing_terms):
        at = catalogue_of(results).under("model", "competing_terms", index)
        rows.append(row(term.label, stacked(at["coefficient"]), stacked(at.get("ratio"))))
    header = row("Term", "Coefficient", upper_first(model_wording(results).effect))
    explained = "A predictor that raises this hazard lowers the risk of the outcome, by leaving fewer to have it."
    return Table("competing-coefficients", "Coefficients of the model of the competing event", header, rows, explained)


def _optional_columns(model: Model, terms: list[Branch]) -> list[str]:
    keys = []
    for key in _OPTIONAL:
        if key == "selected" and not model.traits.selects_terms:
            continue
        if any(at.get(key) for at in terms):
            keys.append(key)
    return keys


def _coefficients_explained(model: Model, wording: Wording, optional: list[str]) -> list[str]:
    sentences = []
    if model.interval_method:
        sentences.append(f"Intervals (95%) by {model.interval_method.rstrip('.')}.")
    if model.traits.is_penalised:
        sentences.append("Penalised coefficients have no valid confidence interval.")
    ratios = f"{upper_first(wording.effect)}s"
    sentences.append(f"{ratios} are per unit of the term, and are not given for parts of a spline or an interaction.")
    if "standardised" in optional:
        sentences.append(f"Standardised: {wording.scale} per standard deviation.")
    if "selected" in optional:
        sentences.append("Same sign and selected are shares of the bootstrap replicates.")
    elif "same_sign" in optional:
        sentences.append("Same sign is a share of the bootstrap replicates.")
    return sentences


def worked_example(results: Results, model: Model, saved: SavedModel, example: Example) -> Table:
    catalogue = catalogue_of(results)
    in_equation = catalogue.under("model", "saved")
    worked = catalogue.under("explanation", "example")
    expressions = equation.expressions(saved)
    constant = "Intercept" if "intercept" in model.coefficients else "Constant"
    rows = [row(constant, "", in_equation["intercept"].text, worked["intercept"].text)]
    for index, expression in expressions.items():
        if value := worked.get("terms", index, "value"):
            coefficient = in_equation["terms", index, "coefficient"]
            rows.append(row(expression, value.text, coefficient.text, worked["terms", index, "product"].text))
    rows.append(row("Sum, LP", "", "", worked["linear_predictor"].text))
    patient = "; ".join(_patient(model, saved, example, worked))
    explained = f"The patient is hypothetical: {patient}. Terms that are 0 are left out."
    return Table("worked-example", "Worked example", row("Term", "Value", "Coefficient", "Product"), rows, explained)


def _patient(model: Model, saved: SavedModel, example: Example, worked: Branch) -> list[str]:
    """The value of each predictor that the equation uses."""
    used = {entry.name for entry in equation.used_inputs(saved)}
    positions = {part.predictor: index for index, part in enumerate(example.contributions)}
    values = []
    for use in model.predictors:
        if use.name in used:
            index = positions[use.name]
            value = input_value(use, example.contributions[index].value, worked.get("contributions", index, "value"))
            values.append(f"{use.label} {value}")
    return values
