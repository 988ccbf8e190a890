"""The statistical stages of a run: from gated cohorts to evidence."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cvaudit.cohort import groups
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.selection import select
from cvaudit.errors import CvauditError
from cvaudit.evidence.model import Explanation
from cvaudit.evidence.performance import Clusters
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import ModelInput, SavedModel
from cvaudit.evidence.sets import OwnSet
from cvaudit.model.development import develop
from cvaudit.model.encoding import REFUSED, encode_one
from cvaudit.model.scoring import RiskModel
from cvaudit.pipeline.comparisons import compare
from cvaudit.pipeline.derived_columns import derived_summaries
from cvaudit.pipeline.description import describe
from cvaudit.pipeline.headcounts import headcounts
from cvaudit.pipeline.horizons import with_horizon_findings
from cvaudit.pipeline.modelling import FittedAnalysis, StudyInputs, fit_and_score, validate
from cvaudit.pipeline.sample_sizes import sample_sizes
from cvaudit.pipeline.sensitivity import vary
from cvaudit.pipeline.updates import updates
from cvaudit.study.plan import Plan
from cvaudit.study.recipe import Recipe
from cvaudit.study.settings import KeyFault
from cvaudit.study.study import Study
from cvaudit.validation.explanation.explain import explain
from cvaudit.validation.explanation.joint_sizes import joint_sizes
from cvaudit.validation.explanation.ratios import predictor_effects
from cvaudit.validation.group_differences import between_sites
from cvaudit.validation.sites import by_site
from cvaudit.validation.time_course import cohort_follow_up, risk_group_curves
from cvaudit.workers import Workers, one_thread

MAX_SITES = 1_000


def analyse(
    gated: Results,
    study: Study,
    main: Cohort,
    external: dict[str, Cohort],
    *,
    workers: Workers,
    classifier: Any = None,
    model_files: dict[str, SavedModel] | None = None,
) -> Results:
    """`gated` with every field from `design` to `headcounts` filled. `classifier` replaces the primary model.

    If a cohort was not followed as far as the horizon, its gate blocks and nothing is filled.
    """
    bootstraps = sum(1 for analysis in study.analyses if analysis.replicates)
    workers = replace(workers, similar_tasks=max(bootstraps, 1))
    inputs = StudyInputs(study, main, external, workers, model_files or {})
    try:
        # An undefined statistic is NaN, which becomes "not estimable"; NumPy need not warn of it.
        with one_thread(), np.errstate(all="ignore"):
            return _analysed(gated, inputs, classifier)
    except CvauditError as error:
        # An error whose place is a key of the study is given that key's line.
        path = tuple(error.place.split(".", 2))
        if path[0] not in Plan.model_fields or error.place in inputs.model_files:
            raise
        raise study.file.error(KeyFault(path, error.cause, error.remedy)) from None


def _analysed(gated: Results, inputs: StudyInputs, classifier: Any) -> Results:
    study = inputs.study
    selected = None
    if study.schema.roles.follow_up:
        selected = select(study, study.primary.eligibility, inputs.main, inputs.external)
        gated = with_horizon_findings(gated, selected)
        if gated.verdict == "block":
            return gated
    fitted = fit_and_score(inputs, study.primary, classifier, selected)

    # Whatever can refuse the study comes before the bootstrap, which is the long wait.
    described = describe(gated, study, fitted)
    explanation = _explanation(study, fitted)
    clusters = _clusters(inputs, fitted, classifier)

    primary = validate(inputs, fitted, study.primary.replicates, "Bootstrap")
    sizes = sample_sizes(study, primary)
    sensitivity = {name: vary(inputs, name, primary, classifier) for name in study.sensitivity}
    comparisons = {name: compare(inputs, name, primary, classifier) for name in study.compare}
    results = described.model_copy(
        update={
            "sample_size": sizes.development,
            "validation_size": sizes.validation,
            "model": primary.model,
            "performance": primary.performance,
            "bootstrap": primary.bootstrap,
            "clusters": clusters,
            "updates": updates(inputs, primary),
            "explanation": explanation,
            "effects": predictor_effects(fitted.model, fitted.cohorts[fitted.own_set], primary.replicates)
            if explanation
            else None,
            "sensitivity": sensitivity,
            "comparisons": comparisons,
            **_time_course(fitted),
        }
    )
    results = results.model_copy(update={"derived": derived_summaries(results, inputs, fitted)})
    return results.model_copy(update={"headcounts": headcounts(results, inputs, fitted)})


def _time_course(primary: FittedAnalysis) -> dict[str, Any]:
    """Both fields are empty for an outcome that has no time."""
    selection = primary.selection
    follow_up = {}
    for name, branch in {OwnSet.DEVELOPMENT.value: selection.development, **selection.validation}.items():
        if summary := cohort_follow_up(branch.cohort):
            follow_up[name] = summary
    curves = {}
    for name, scored in primary.scored.items():
        if groups := risk_group_curves(scored):
            curves[name] = groups
    return {"cohort_follow_up": follow_up, "risk_group_curves": curves}


def _explanation(study: Study, primary: FittedAnalysis) -> Explanation | None:
    model = primary.model
    cohort = primary.cohorts[primary.own_set]
    has_predictors = model.problem or model.saved
    if not has_predictors or not cohort.responses.rarer_class:
        return None
    inputs = {spec.name: spec for spec in model.scorer.inputs}
    for name, value in study.example.items():
        if name not in inputs:
            raise CvauditError(f"example.{name}", f"'{name}' is not a predictor.", "Remove it from the example.")
        if not _can_score(inputs[name], value):
            raise CvauditError(f"example.{name}", f"The model cannot score this value of '{name}'.", "Choose another.")
    explanation = explain(model.scorer, cohort, study.example, study.plan.seed)
    if model.saved is None:
        return explanation
    return explanation.model_copy(update={"joint_sizes": joint_sizes(model.saved, cohort)})


def _can_score(spec: ModelInput, value: float | str) -> bool:
    if isinstance(value, str):
        return value in spec.levels
    return encode_one(spec, value) != REFUSED


def _clusters(inputs: StudyInputs, primary: FittedAnalysis, classifier: Any) -> Clusters | None:
    study = inputs.study
    cohort = primary.selection.development.cohort
    if study.clusters is None:
        return None
    if not 2 <= cohort.values[study.clusters].nunique() <= MAX_SITES:
        cause = f"Validation by site needs from 2 to {MAX_SITES:,} sites in the development cohort."
        raise CvauditError("validation.clusters", cause, "Name a column of sites or regions.")
    redevelop = partial(_redevelop, primary.recipe, study.plan.seed, classifier)
    model = redevelop if primary.model.problem else primary.model.scorer
    sites = groups.sites(cohort, study.clusters)
    clusters = by_site(study.schema.label(study.clusters), cohort, sites, model, inputs.workers)
    # One model's risks are tested, since leaving a site out pushes its own calibration away from the others'.
    scored_sites = groups.sites(primary.cohorts[primary.own_set], study.clusters)
    return clusters.model_copy(update={"difference": between_sites(primary.scored[primary.own_set], scored_sites)})


def _redevelop(recipe: Recipe, seed: int, classifier: Any, cohort: Cohort) -> RiskModel:
    return develop(recipe, cohort, seed, classifier).scorer
