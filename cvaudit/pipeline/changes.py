"""Says in words how a sensitivity analysis or a comparator differs from the primary one."""

from cvaudit.evidence import stated
from cvaudit.evidence.precision import Form
from cvaudit.evidence.words import listed, upper_first
from cvaudit.outcomes.base import Wording
from cvaudit.study.model_choice import ModelChoice
from cvaudit.study.predictor import Predictor
from cvaudit.study.recipe import MissingValues, Recipe
from cvaudit.study.study import Study, VariedAnalysis

_SETTING_DIGITS = 6
_OF_TUNING = ("folds", "score")


def changes_in_words(study: Study, varied: VariedAnalysis, wording: Wording) -> str:
    primary = study.primary
    old, new = primary.recipe, varied.recipe
    phrases = []
    if varied.points:
        phrases.append(f"the points in column {varied.points}")
    elif new.model != old.model or varied.written.model:
        phrases.append(_model(new.model, old.model, wording))
    is_same_equation = new.model.coefficients and new.model == old.model
    if is_same_equation or (new.model.traits.is_fitted and not varied.points):
        phrases += _predictors(study, old, new)
    # A row that lacks a ready-made risk is left out, whatever is done with other gaps.
    if new.missing != old.missing and not new.model.risk:
        phrases.append(_missing(new.missing))
    if new.implausible != old.implausible:
        handling = "kept" if new.implausible == "keep" else "treated as missing"
        phrases.append(f"implausible values {handling}")
    if varied.eligibility != primary.eligibility:
        conditions = listed(condition.text for condition in varied.eligibility)
        phrases.append(f"eligibility: {conditions or 'every row'}")
    sentence = "; ".join(phrases) or "no change"
    return stated.Phrase(upper_first(sentence), stated.numbers_in(*phrases))


def _predictors(study: Study, old: Recipe, new: Recipe) -> list[str]:
    label = study.schema.label
    dropped = [name for name in old.predictors if name not in new.predictors]
    if len(dropped) > len(new.predictors):
        return [f"with only {listed(map(label, new.predictors))}"]
    added = [name for name in new.predictors if name not in old.predictors]
    kept = [name for name in new.predictors if name in old.predictors]
    recoded = [name for name in kept if _form(new.predictors[name]) != _form(old.predictors[name])]

    phrases = []
    for words, names in (("without", dropped), ("with", added), ("with different terms for", recoded)):
        if names:
            phrases.append(f"{words} {listed(map(label, names))}")
    if new.interactions != old.interactions:
        pairs = listed(f"{label(first)} × {label(second)}" for first, second in new.interactions)
        phrases.append(f"interactions: {pairs or 'none'}")
    return phrases


def _form(predictor: Predictor) -> tuple[object, ...]:
    return predictor.transform, predictor.spline, predictor.knots


def _model(choice: ModelChoice, primary: ModelChoice, wording: Wording) -> str:
    if choice.risk or choice.name:
        return choice.described_as_given(wording.equation)
    words = choice.traits.description.format(regression=wording.regression)
    if settings := _settings(choice, primary):
        words += stated.Phrase(f" ({'; '.join(settings)})", stated.numbers_in(*settings))
    if choice.class_weight:
        words += " with balanced class weights"
    elif primary.class_weight:
        words += " without class weights"
    return words


def _settings(choice: ModelChoice, primary: ModelChoice) -> list[str]:
    """The strength of a penalty, and any other setting that is not as in the primary model."""
    strength = choice.C or choice.lambda_
    is_tuned = bool(choice.open_settings) or (choice.traits.is_penalised and not strength)
    phrases = ["tuned"] if is_tuned else []
    if strength:
        phrases.append(_setting(str(choice.traits.strength), strength))

    # A model of another kind shares no settings with the primary one, so it is set against its own defaults.
    reference = primary if primary.kind == choice.kind else ModelChoice.model_construct(kind=choice.kind)
    before = _values_of_settings(reference)
    for name, value in _values_of_settings(choice).items():
        has_effect = is_tuned or name not in _OF_TUNING
        if value != before.get(name) and has_effect:
            phrases.append(_setting(name, value))
    return phrases


def _values_of_settings(choice: ModelChoice) -> dict[str, float | str]:
    """As the study gives them, or by default. Those that are left to be tuned have none."""
    of_trees = dict(choice.traits.classifier_settings) | choice.fixed_settings
    return {**of_trees, "alpha": choice.alpha, "folds": choice.fold_count, "score": choice.score}


def _setting(name: str, value: float | str) -> str:
    if isinstance(value, str):
        return f"{name} = {value}"
    return stated.worded("{} = {}", name, stated.number(f"Setting {name}", value, Form.SETTING, _SETTING_DIGITS))


def _missing(missing: MissingValues) -> str:
    imputations = stated.number("Imputations", missing.imputations, Form.TYPED)
    words = {
        "median": "gaps filled with the median or mode",
        "mice": stated.worded("multiple imputation ({} imputations)", imputations),
        "complete-case": "complete cases only",
    }[missing.method]
    return words + ", with missingness indicators" if missing.indicators else words
