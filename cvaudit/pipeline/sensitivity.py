"""Sensitivity analyses, each set against the primary one."""

from typing import Any

from cvaudit.cohort.selection import select
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.performance import GapHandling, SensitivityResult
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.stated import numbers_in
from cvaudit.pipeline.analysed_cohorts import never_recorded
from cvaudit.pipeline.changes import changes_in_words
from cvaudit.pipeline.modelling import FittedAnalysis, StudyInputs, ValidatedAnalysis, fit_and_score, validate
from cvaudit.study.study import VariedAnalysis
from cvaudit.validation.paired import Contender, PairedResamples
from cvaudit.validation.scored import difference


def vary(inputs: StudyInputs, name: str, primary: ValidatedAnalysis, classifier: Any) -> SensitivityResult:
    result, varied = run_variation(inputs, inputs.study.sensitivity[name], classifier)
    if varied is None:
        return result
    return result.model_copy(update={"differences": _differences(varied, primary, inputs.study.plan.seed)})


def run_variation(
    inputs: StudyInputs, analysis: VariedAnalysis, classifier: Any
) -> tuple[SensitivityResult, ValidatedAnalysis | None]:
    """Its own results, not yet set against the primary analysis's. A failure is a result too."""
    changes = changes_in_words(inputs.study, analysis, inputs.main.outcome.wording)
    described = SensitivityResult(changes=changes, stated=numbers_in(changes))
    if analysis.written.model or analysis.points:
        classifier = None  # it stood in for the primary model alone
    try:
        fitted = fit_and_score(inputs, analysis, classifier)
        varied = validate(inputs, fitted, analysis.replicates, analysis.name)
    except CvauditError as error:
        return described.model_copy(update={"failure": f"{error.cause} {error.remedy}"}), None
    found = {"model": varied.model, "performance": varied.performance, "bootstrap": varied.bootstrap}
    unscored = _unscored_cohorts(inputs, analysis, fitted)
    return described.model_copy(update={**found, "unscored_cohorts": unscored}), varied


def _unscored_cohorts(
    inputs: StudyInputs, analysis: VariedAnalysis, fitted: FittedAnalysis
) -> dict[str, tuple[str, ...]]:
    """Each cohort in which no row was left to score, with the labels of the predictors that nobody there has."""
    study = inputs.study
    names = [name for name in study.plan.validation.cohorts if name not in fitted.performance]
    if fitted.own_set not in fitted.performance:
        names.insert(0, OwnSet.DEVELOPMENT.value)
    if not names:
        return {}
    selected = select(study, analysis.eligibility, inputs.main, inputs.external)
    branches = {OwnSet.DEVELOPMENT.value: selected.development, **selected.validation}
    columns = [spec.name for spec in fitted.model.scorer.inputs if not spec.formula]
    unscored = {}
    for name in names:
        unrecorded = never_recorded(branches[name].cohort, columns)
        unscored[name] = tuple(study.schema.label(column) for column in unrecorded)
    return unscored


def _differences(varied: ValidatedAnalysis, primary: ValidatedAnalysis, seed: int) -> dict[str, dict[str, Estimate]]:
    """This analysis less the primary one, in each set in which both score the same rows."""
    ours, theirs = varied.fitted, primary.fitted
    differences = {}
    for name, scored in ours.scored.items():
        is_own_set = name == ours.own_set
        counterpart = theirs.own_set if is_own_set else name
        if not len(scored) or not ours.cohorts[name].values.index.equals(theirs.cohorts[counterpart].values.index):
            continue
        if GapHandling.IMPUTED in (ours.performance[name].gaps, theirs.performance[counterpart].gaps):
            continue  # a pooled estimate has no one risk for each row to pair
        other = theirs.scored[counterpart]
        keys = [key for key, measure in scored.register.counted.items() if measure.compared]
        differences[name] = {key: difference(scored, other, key) for key in keys}

        has_bootstrap = varied.replicates or primary.replicates
        if is_own_set and has_bootstrap and varied.is_free_of_optimism and primary.is_free_of_optimism:
            # A given model has no optimism, so it is set against the corrected estimate, never the apparent one.
            resamples = PairedResamples(_contender(varied), _contender(primary), seed, keys)
            place = OwnSet.CORRECTED.value if varied.replicates else name
            differences[place] = {key: resamples.of_counted(scored.register.counted[key]) for key in keys}
    return differences


def _contender(analysis: ValidatedAnalysis) -> Contender:
    own_set = analysis.fitted.own_set
    reported = analysis.performance[OwnSet.CORRECTED if analysis.replicates else own_set]
    return Contender(analysis.fitted.scored[own_set], reported, analysis.replicates)
