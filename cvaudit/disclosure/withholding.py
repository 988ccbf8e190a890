"""Takes out of a run the parts of its model that tell a count, where hiding other counts cannot protect it.

This comes before any count is hidden, so the counts are protected afresh for what is left.
"""

from cvaudit.disclosure.context import Fields, changed
from cvaudit.disclosure.counts.terms import has_continuous_term
from cvaudit.evidence.base import Curve
from cvaudit.evidence.model import Explanation, Model
from cvaudit.evidence.performance import Curves
from cvaudit.evidence.results import Results
from cvaudit.evidence.withholding import Withholding

NOTHING = Withholding()

_SIZE_LEFT_OUT: Fields = {
    "required": None,
    "reason": "they rest on the model's performance, which this copy withholds",
    "c_statistic": None,
    "criteria": {},
}


def choices(results: Results) -> list[Withholding]:
    """What a pack of this run could withhold, from the least to the most."""
    model = results.model
    if model is None or results.monitoring:
        return [NOTHING]
    found = [NOTHING]
    if results.develops and model.saved and model.saved.fill_model:
        found.append(Withholding(fill_model=True))
    if not has_continuous_term(results):
        # Its measures are a few sums over the table of its groups, so they tell what its coefficients do.
        found.append(Withholding(fit=results.develops, measures=True))
    elif results.develops:
        found.append(Withholding(fit=True))
    return found


def without(results: Results, withheld: Withholding) -> Results:
    """Measures and updates stay in place, with their counts. Their figures are hidden with those of small groups."""
    if results.model is None or not withheld:
        return results
    model = changed(results.model, withheld=withheld)
    if withheld.fill_model:
        return changed(results, model=_without_fill_model(model))
    results = changed(results, model=model, explanation=Explanation())
    if withheld.fit:
        results = changed(results, model=_without_fit(model), effects=None)
    return _without_cuts_and_sizes(results) if withheld.measures else results


def has_counts_only(shown: Results) -> bool:
    """Whether the withholding has left a pack with no result of its model at all."""
    if not shown.withheld.measures:
        return False
    estimates = [each for scores in shown.performance.values() for each in scores.estimates.values()]
    return all(each.estimate is None for each in estimates)


def _without_fill_model(model: Model) -> Model:
    """Its typical values go too. They would be taken for fills, and give other risks than the run's."""
    if model.saved is None:
        return model
    inputs = tuple(spec if spec.formula else changed(spec, fill=None) for spec in model.saved.inputs)
    return changed(model, saved=changed(model.saved, inputs=inputs, fill_model=None))


def _without_fit(model: Model) -> Model:
    """It keeps only what is named here, so that a field which is added later stays behind."""
    form = changed(
        model.withheld,
        has_equation=model.saved is not None,
        has_competing_hazard=bool(model.saved and model.saved.competing),
        splines=tuple(use.name for use in model.predictors if use.knots),
    )
    uses = []
    for use in model.predictors:
        uses.append(changed(use, knots=(), direction=None, direction_in_all=None, has_exceptions=False))
    return Model(
        kind=model.kind,
        name=model.name,
        description=model.description,
        parameters=model.parameters,
        predictors=tuple(uses),
        interactions=model.interactions,
        missing_method=model.missing_method,
        predicts_gaps=model.predicts_gaps,
        indicators=model.indicators,
        implausible=model.implausible,
        class_weight=model.class_weight,
        tuning=changed(model.tuning, curve=Curve(x=(), y=())) if model.tuning else None,
        imputation=model.imputation,
        notes=model.notes,
        withheld=form,
        # These two serve the protection alone. The first tells whether an earlier pack was of the same model.
        sha256=model.sha256,
        rows_by_risk=model.rows_by_risk,
    )


def _without_cuts_and_sizes(results: Results) -> Results:
    """Thresholds and risk groups count the model's groups, and a required size gives the AUC to many decimals."""
    performance = {}
    for name, scores in results.performance.items():
        performance[name] = changed(scores, thresholds=(), curves=Curves())
    comparisons = {}
    for title, comparison in results.comparisons.items():
        paired = {name: changed(pairing, net_benefit=()) for name, pairing in comparison.paired.items()}
        comparisons[title] = changed(comparison, paired=paired)

    sample_size = results.sample_size
    if sample_size and sample_size.c_statistic_source != "anticipated":
        sample_size = changed(sample_size, **_SIZE_LEFT_OUT)
    return changed(
        results,
        performance=performance,
        comparisons=comparisons,
        risk_group_curves={},
        bootstrap=changed(results.bootstrap, instability=None) if results.bootstrap else None,
        sample_size=sample_size,
        validation_size={name: changed(size, **_SIZE_LEFT_OUT) for name, size in results.validation_size.items()},
    )
