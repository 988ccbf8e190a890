"""What is true of a study, by the names that the files in checklists/ use."""

from collections.abc import Callable

from cvaudit.evidence.model import Model
from cvaudit.evidence.results import Results

LEAK_FINDING = "outcome-leak"
PENALISED = ("ridge", "lasso", "elastic-net", "firth")


def fitted_models(results: Results) -> list[Model]:
    models = (results.model, *(analysis.model for analysis in results.sensitivity.values()))
    return [model for model in models if model]


def validation_sets(results: Results) -> list[str]:
    return [name for name in results.performance if name not in ("apparent", "corrected")]


def meets_riley(results: Results) -> bool:
    size = results.sample_size
    return bool(size and size.required and (size.available or 0) >= size.required)


def fewest_of_an_outcome(results: Results, name: str) -> tuple[int, int]:
    """The people with the outcome in a validation set, and the fewer of them and the rest."""
    size = results.validation_size[name]
    return size.events or 0, min(size.events or 0, (size.available or 0) - (size.events or 0))


def leaking_predictors(results: Results) -> list[str]:
    flagged = {finding.column for finding in results.gate.findings if finding.code == LEAK_FINDING}
    return [use.label for use in results.model.predictors if use.name in flagged] if results.model else []


def unassessed_groups(results: Results) -> list[str]:
    """Sociodemographic predictors by which performance is not reported."""
    if not (results.model and results.design):
        return []
    subgroups = results.design.subgroups
    return [use.label for use in results.model.predictors if use.sociodemographic and use.name not in subgroups]


def _has_subgroups(results: Results) -> bool:
    return bool(results.design and results.design.subgroups)


def _has_sample_size(results: Results) -> bool:
    sizes = [size.required for size in results.validation_size.values()]
    if results.develops:
        sizes.append(results.sample_size.required if results.sample_size else None)
    return bool(sizes) and None not in sizes


CONDITIONS: dict[str, Callable[[Results], object]] = {
    "always": lambda r: True,
    "develops": lambda r: r.develops,
    "evaluates": lambda r: r.evaluates,
    "calculates_predictions": lambda r: r.develops or (r.model and r.model.saved),
    "compares_cohorts": lambda r: r.develops and r.cohort_comparisons,
    "compares_groups": lambda r: r.group_comparisons,
    "compares_models": lambda r: r.sensitivity,
    "covers_sociodemographic": lambda r: _has_subgroups(r) and not unassessed_groups(r),
    "crude_associations": lambda r: False,  # Table 1 describes the groups; no univariable model is ever fitted
    "has_bootstrap": lambda r: "corrected" in r.performance,
    "has_clusters": lambda r: r.clusters,
    "fits_across_sites": lambda r: r.develops and r.clusters,
    "has_internal_validation": lambda r: "corrected" in r.performance or (r.develops and r.clusters),
    "has_cohorts": lambda r: r.cohorts,
    "has_eligibility": lambda r: r.design and r.design.eligibility,
    "has_equation": lambda r: r.model and r.model.saved,
    "has_intervals": lambda r: all(r.performance[name].auc.low is not None for name in r.leading_sets),
    "has_key_subgroups": lambda r: _has_subgroups(r) or unassessed_groups(r),
    "has_periods": lambda r: r.cohort and r.cohort.periods,
    "has_predictors": lambda r: r.model and r.model.predictors,
    "has_sample_size": _has_sample_size,
    "has_subgroups": _has_subgroups,
    "has_thresholds": lambda r: r.design and r.design.thresholds,
    "has_updates": lambda r: any(update.intercept.estimate is not None for update in r.updates),
    "is_penalised": lambda r: r.model and r.model.kind in PENALISED,
    "is_tuned": lambda r: r.model and r.model.tuning,
    "meets_riley": meets_riley,
    "uses_mice": lambda r: any(model.missing_method == "mice" for model in fitted_models(r)),
    "varies_missing": lambda r: len({(model.missing_method, model.indicators) for model in fitted_models(r)}) > 1,
    "weights_classes": lambda r: any(model.class_weight for model in fitted_models(r)),
}


def holds(condition: str, results: Results) -> bool:
    return bool(CONDITIONS[condition](results))
