"""Keys of a study file that had no effect. No number depends on them, so the run goes on and says so."""

from collections.abc import Iterator

from cvaudit.evidence.model import Model
from cvaudit.evidence.model_kinds import CUSTOM
from cvaudit.evidence.performance import GapHandling, Performance, SensitivityResult
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.updates import UpdateKind
from cvaudit.study.model_choice import ModelChoice
from cvaudit.study.recipe import MissingValues, Recipe
from cvaudit.study.settings import KeyPath
from cvaudit.study.spelling import name_key
from cvaudit.study.study import Study, VariedAnalysis

Reasons = Iterator[tuple[KeyPath, str]]

_OF_A_POINTS_SCORE = ("predictors", "interactions", "missing", "model")
_NOT_FITTED = "a given model is not fitted, so it has no optimism to correct"


def unused_in_study(study: Study, results: Results) -> dict[str, str]:
    """By dotted key, why it had no effect."""
    if results.model is None:
        return {}
    found = [*_in_analyses(study, results, results.model), *_in_bootstrap(study, results), *_in_rest(study, results)]
    return {".".join(map(str, path)): why for path, why in found}


def _variations(study: Study, results: Results) -> Iterator[tuple[VariedAnalysis, SensitivityResult]]:
    return zip(study.variations, results.other_analyses.values(), strict=True)


def _in_analyses(study: Study, results: Results, model: Model) -> Reasons:
    """A key of the primary analysis has an effect if it has one in any analysis that inherits it."""
    plan = study.plan
    in_primary = dict(_in_recipe(plan, study.primary.recipe, model, results.performance))
    for analysis, varied in _variations(study, results):
        variation = analysis.written
        place = (analysis.block, analysis.name)
        if varied.model is None:
            continue  # its failure is reported
        replaced = {key: getattr(variation, key) for key in Recipe.model_fields if getattr(variation, key) is not None}
        if analysis.points:  # it inherits none of these
            replaced = {key: getattr(analysis.recipe, key) for key in _OF_A_POINTS_SCORE} | replaced
        recipe = analysis.recipe
        own = dict(_in_recipe(plan.model_copy(update=replaced), recipe, varied.model, varied.performance))
        for path in list(in_primary):
            if path[0] not in replaced and path not in own and _is_handed_on(path, study.primary.recipe):
                del in_primary[path]
        for path, why in own.items():
            if path[0] in replaced:
                yield (*place, *path), why
        if variation.drop and not varied.model.traits.is_fitted:
            yield (*place, "drop"), "a given model keeps all of its terms"
        if varied.performance == results.performance:
            yield place, "it gives the same results on the same rows as the primary analysis"
    yield from in_primary.items()


def _is_handed_on(path: KeyPath, primary: Recipe) -> bool:
    """Other analyses inherit only those predictors for which the primary analysis's equation has a term."""
    is_whole_predictor = path[0] == "predictors" and len(path) == 2
    return not (is_whole_predictor and primary.model.coefficients)


def _in_recipe(written: Recipe, used: Recipe, model: Model, performance: dict[str, Performance]) -> Reasons:
    if model.traits is CUSTOM:
        if "model" in written.model_fields_set:
            yield ("model",), "the classifier that was passed in took its place"
    else:
        yield from _in_model(written.model)
    if not model.traits.is_fitted:
        yield from _in_given_terms(written, used, model)
    if written.interactions and not (model.traits.is_fitted and used.interactions):
        yield ("interactions",), "a given model has only the terms that it names"
    was_imputed = bool(model.imputation) or any(scores.gaps is GapHandling.IMPUTED for scores in performance.values())
    yield from _in_missing(written.missing, used.model, model, was_imputed)


def _in_model(choice: ModelChoice) -> Reasons:
    if choice.C or choice.lambda_:
        why = f"'{choice.traits.strength}' fixes the penalty, so nothing is tuned"
    elif choice.traits.tuned_settings and not choice.open_settings:
        why = "the study fixes every setting that could be tuned"
    else:
        return
    for key in ("folds", "score"):
        if key in choice.model_fields_set:
            yield ("model", key), why


def _in_given_terms(written: Recipe, used: Recipe, model: Model) -> Reasons:
    if used.model.risk and written.predictors:
        yield ("predictors",), "the risks come ready-made in the extract"
        return
    uses = {name_key(use.name): use for use in model.predictors}
    for name, options in written.predictors.items():
        use = uses.get(name_key(name))
        if use is None or use.is_source_only:
            yield ("predictors", name), "the given model has no term for it"
        elif used.model.file:
            for key in sorted(options.model_fields_set - {"expect"}):
                yield ("predictors", name, key), "the model's file fixes the form of each predictor"
        elif options.spline and not options.knots:
            yield ("predictors", name, "spline"), "a published spline needs its 'knots', and terms such as age'"
        elif options.knots and not _has_spline_term(use.name, model):
            yield ("predictors", name, "knots"), "the equation has no spline term for it"


def _has_spline_term(name: str, model: Model) -> bool:
    for term in model.saved.terms if model.saved else ():
        if any(factor.input == name and factor.kind == "spline" for factor in term.factors):
            return True
    return False


def _in_missing(missing: MissingValues, choice: ModelChoice, model: Model, was_imputed: bool) -> Reasons:
    is_given = not model.traits.is_fitted
    if "method" in missing.model_fields_set and is_given:
        if choice.risk and missing.method != "complete-case":
            yield ("missing", "method"), "a missing risk cannot be filled"
        elif choice.file and missing.method != "complete-case" and not was_imputed:
            yield ("missing", "method"), "the model's file says how gaps are treated"
        elif missing.method == "mice" and not was_imputed:
            yield ("missing", "method"), "there was no gap to impute"

    for key in ("imputations", "cycles"):
        if key in missing.model_fields_set and not was_imputed:
            yield ("missing", key), "no gap was imputed" if missing.method == "mice" else "it is for 'method: mice'"

    if missing.indicators and is_given:
        yield ("missing", "indicators"), "a given model has only the terms that it names"
    elif missing.indicators and not any(use.indicator for use in model.predictors):
        yield ("missing", "indicators"), "no number among the predictors has a gap in the rows that were analysed"


def _in_bootstrap(study: Study, results: Results) -> Reasons:
    """`--bootstrap` replaces every count in the file, as it says, which is no reason to list them."""
    plan = study.plan
    fits_any = results.develops or bool(results.updates)
    takes_primary_count = fits_any
    for analysis, varied in _variations(study, results):
        variation = analysis.written
        model = varied.model
        is_fitted = model is None or model.traits.is_fitted
        fits_any |= is_fitted
        takes_primary_count |= is_fitted and variation.bootstrap is None
        if variation.bootstrap and not is_fitted:
            yield (analysis.block, analysis.name, "bootstrap"), _NOT_FITTED
    if "bootstrap" in plan.validation.model_fields_set and plan.validation.bootstrap and not takes_primary_count:
        yield ("validation", "bootstrap"), _NOT_FITTED
    if study.primary.replicates not in (0, plan.validation.bootstrap) and not fits_any:
        yield ("--bootstrap",), _NOT_FITTED


def _in_rest(study: Study, results: Results) -> Reasons:
    plan = study.plan
    in_table = {row.column for row in results.table_one[OwnSet.DEVELOPMENT].rows}
    for name in study.described:
        if name not in in_table:
            yield ("describe", name), "the outcome's own columns are no rows of Table 1"
    for name in plan.derived:
        if name not in results.derived:
            yield ("derived", name), "nothing uses it; to have it in Table 1, list it under 'describe'"
    yield from _in_recalibration(study, results)
    if plan.example and not (results.explanation and results.explanation.example):
        yield ("example",), "this model has no worked example"


def _in_recalibration(study: Study, results: Results) -> Reasons:
    """The key as a whole has no effect only if none of its updates was made."""
    path = ("validation", "recalibrate")
    made = {update.kind for update in results.updates}
    reasons = {kind: _why_not_updated(kind) for kind in study.plan.validation.recalibrate if kind not in made}
    if made:
        for kind, why in reasons.items():
            yield (*path, kind), why
    elif reasons:
        yield path, ", and ".join(dict.fromkeys(reasons.values()))


def _why_not_updated(kind: str) -> str:
    if kind == UpdateKind.SHRINKAGE:
        return "shrinkage needs a regression that is developed here, and its bootstrap"
    return "there is no validation cohort to recalibrate the model in"
