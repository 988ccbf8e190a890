"""One analysis, the primary or another: its cohorts, its model, and how that model performs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cvaudit import progress
from cvaudit.arrays import Floats
from cvaudit.cohort import groups
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.selection import Selection, select
from cvaudit.errors import CvauditError
from cvaudit.evidence.model import Imputation, Model
from cvaudit.evidence.performance import Bootstrap, GapHandling, Performance
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.evidence.sets import OwnSet
from cvaudit.model import given
from cvaudit.model.development import ReadyModel, develop
from cvaudit.model.encoding import REFUSED, encode
from cvaudit.model.inputs import require_domain
from cvaudit.model.scoring import RiskModel
from cvaudit.model.summary.model import summarise
from cvaudit.model.validation_imputation import imputed_risks
from cvaudit.pipeline.analysed_cohorts import UsedColumns, as_analysed
from cvaudit.pipeline.beyond_population import notes_on_population
from cvaudit.pipeline.population import population_of
from cvaudit.pipeline.rows_by_risk import rows_by_risk
from cvaudit.study.recipe import Recipe
from cvaudit.study.study import Analysis, Study
from cvaudit.validation.bootstrap import Replicates, Resampler
from cvaudit.validation.bootstrap_summary import summarise_bootstrap
from cvaudit.validation.correction import corrected_performance
from cvaudit.validation.imputed import pooled_performance
from cvaudit.validation.performance import performance
from cvaudit.validation.scored import Scored
from cvaudit.workers import Workers

_MOSTLY_FAILED = (
    "The model could not be refitted in most bootstrap replicates, so no estimate is corrected for optimism. "
    "Merge rare levels, remove predictors, or use a penalised regression."
)


@dataclass(frozen=True, repr=False)
class StudyInputs:
    """What every analysis of a study starts from."""

    study: Study
    main: Cohort
    external: dict[str, Cohort]
    workers: Workers
    model_files: dict[str, SavedModel]  # by the path that the study gives


@dataclass(frozen=True, repr=False)
class FittedAnalysis:
    """An analysis short of its bootstrap, so that a mistake in the study shows before the long wait."""

    recipe: Recipe
    selection: Selection  # as analysed
    implausible: dict[str, int]  # in development, before the study's policy
    model: ReadyModel
    own_set: OwnSet  # apparent, or evaluation for a given model
    cohorts: dict[str, Cohort]  # the rows of each set that the model could score
    scored: dict[str, Scored]  # with gaps treated as in use, even where `performance` is pooled over imputations
    performance: dict[str, Performance]


@dataclass(frozen=True, repr=False)
class ValidatedAnalysis:
    fitted: FittedAnalysis
    performance: dict[str, Performance]  # with the corrected set
    model: Model
    bootstrap: Bootstrap | None
    replicates: Replicates | None  # only if they support a correction

    @property
    def is_free_of_optimism(self) -> bool:
        """Whether the main cohort has figures that the fit does not flatter."""
        return self.replicates is not None or self.fitted.own_set is OwnSet.EVALUATION


def fit_and_score(
    inputs: StudyInputs, analysis: Analysis, classifier: Any, selected: Selection | None = None
) -> FittedAnalysis:
    """`selected` is the analysis's selection from `inputs`, if the caller has made it already."""
    study = inputs.study
    recipe, ready_made = _ready_made(inputs, analysis.recipe, classifier)
    with progress.task("Selecting the cohorts"):
        if ready_made and ready_made.scorer.derivation.derived:
            schema = given.with_its_derived_columns(study.schema, ready_made.scorer.inputs)
            main = inputs.main.derived_by(schema)
            external = {name: cohort.derived_by(schema) for name, cohort in inputs.external.items()}
            selected = select(study, analysis.eligibility, main, external)
        elif selected is None:
            selected = select(study, analysis.eligibility, inputs.main, inputs.external)
        used = _used_columns(study, recipe, ready_made)
        selection = as_analysed(selected, recipe, used, analysis.needs_every_cohort, ready_made is not None)
    development = selection.development.cohort
    with progress.task("Fitting the model"):
        model = ready_made or _build(recipe, development, study, classifier, analysis)

    own_set = OwnSet.APPARENT if model.problem else OwnSet.EVALUATION
    branches = {own_set.value: selection.development, **selection.validation}
    if not len(development):
        del branches[own_set.value]
    scored: dict[str, Scored] = {}
    cohorts: dict[str, Cohort] = {}
    results: dict[str, Performance] = {}
    with progress.task("Measuring performance", len(branches)) as advance:
        for name, branch in branches.items():
            scorable, unscored = _scorable(model.scorer, branch.cohort)
            scored[name], cohorts[name] = _as_used(model.scorer, scorable)
            subgroups = {
                column: groups.split(scorable, column, like=selection.first_with_rows) for column in study.subgroups
            }
            gaps = _gap_handling(model, recipe, scorable)
            if gaps is GapHandling.IMPUTED:
                risks = imputed_risks(model.scorer, scorable, recipe.missing, study.plan.seed)
                imputed = [_checked(each, scorable) for each in risks]
                found = pooled_performance(imputed, study.plan.thresholds, subgroups, unscored)
                results[name] = found.model_copy(update={"as_used": scored[name].measures()})
            else:
                found = performance(scored[name], study.plan.thresholds, subgroups, unscored)
                results[name] = found.model_copy(update={"gaps": gaps})
            advance(1)
    if ready_made and ready_made.saved and ready_made.saved.population:
        beyond = notes_on_population(ready_made.saved.population, development.schema, list(cohorts.values()))
        model = replace(model, notes=(*model.notes, *beyond))
    implausible = {name: int(rows.sum()) for name, rows in selected.development.cohort.implausible.items()}
    return FittedAnalysis(recipe, selection, implausible, model, own_set, cohorts, scored, results)


def validate(inputs: StudyInputs, fitted: FittedAnalysis, count: int, label: str) -> ValidatedAnalysis:
    """Runs `count` bootstrap replicates, under a progress bar with this label."""
    plan = inputs.study.plan
    model = fitted.model
    results = fitted.performance
    notes = list(model.notes)
    bootstrap = None
    usable = None
    if model.problem and model.fitted and count:
        scored, apparent = fitted.scored[OwnSet.APPARENT], results[OwnSet.APPARENT]
        resampler = Resampler(model.problem, model.fitted, scored, plan.thresholds, plan.seed)
        replicates = resampler.run(count, inputs.workers, label)
        bootstrap = summarise_bootstrap(scored, resampler, replicates)
        if replicates.are_usable:
            usable = replicates
            corrected = corrected_performance(scored, apparent, resampler.reader, replicates)
            results = {OwnSet.APPARENT.value: apparent, OwnSet.CORRECTED.value: corrected, **results}
        else:
            notes.append(_MOSTLY_FAILED)

    model = replace(model, notes=(*notes, *fitted.selection.notes))
    standardised = np.array(usable.standardised) if usable else None
    summary = summarise(model, fitted.recipe, fitted.selection.first_with_rows, fitted.implausible, standardised)
    summary = summary.model_copy(update={"rows_by_risk": rows_by_risk(model.scorer, fitted.cohorts, fitted.scored)})
    if any(scores.gaps is GapHandling.IMPUTED for scores in results.values()):
        missing = fitted.recipe.missing
        imputation = Imputation(imputations=missing.imputations, cycles=missing.cycles)
        summary = summary.model_copy(update={"missing_method": missing.method, "imputation": imputation})
    return ValidatedAnalysis(fitted, results, summary, bootstrap, usable)


def _ready_made(inputs: StudyInputs, recipe: Recipe, classifier: Any) -> tuple[Recipe, ReadyModel | None]:
    """A given column or file, which decides for itself which columns it needs."""
    choice, schema = recipe.model, inputs.study.schema
    if classifier is not None:
        if not recipe.predictors:
            raise CvauditError("predictors", "The classifier has no predictors.", "List them in the study.")
        return recipe, None
    if choice.risk:
        return recipe, given.risk_column(choice.risk, schema)
    if choice.file:
        saved = inputs.model_files[choice.file]
        recipe = recipe.model_copy(update={"implausible": recipe.implausible or saved.implausible})
        return recipe, given.from_file(saved, schema, choice.file)
    return recipe, None


def _used_columns(study: Study, recipe: Recipe, ready_made: ReadyModel | None) -> UsedColumns:
    if ready_made:
        names = [spec.name for spec in ready_made.scorer.inputs]
        unfillable = [spec.name for spec in ready_made.scorer.inputs if spec.fill is None]
    else:
        names = study.schema.with_sources(recipe.predictors)
        unfillable = []
    if recipe.missing.method == "complete-case":
        unfillable = names
    elif recipe.missing.method == "mice" and not recipe.model.risk:
        unfillable = []
    groupings = [*study.subgroups, study.clusters] if study.clusters else list(study.subgroups)
    return UsedColumns(names, unfillable, groupings)


def _build(recipe: Recipe, cohort: Cohort, study: Study, classifier: Any, analysis: Analysis) -> ReadyModel:
    plan = study.plan
    if classifier is None and not recipe.model.traits.is_fitted:
        model = given.equation(recipe, cohort, plan.title)
    else:
        model = develop(recipe, cohort, plan.seed, classifier, plan.title)
    if model.saved is None:
        return model
    population = population_of(analysis.eligibility, study.schema, is_developed=model.problem is not None)
    return replace(model, saved=model.saved.model_copy(update={"synthetic": plan.synthetic, "population": population}))


def _gap_handling(model: ReadyModel, recipe: Recipe, cohort: Cohort) -> GapHandling:
    if cohort.complete([spec.name for spec in model.scorer.inputs]).all():
        return GapHandling.NONE
    is_given = model.problem is None
    if is_given and recipe.missing.method == "mice":
        return GapHandling.IMPUTED
    return GapHandling.PREDICTED if model.scorer.filler else GapHandling.SINGLE


def _scorable(model: RiskModel, cohort: Cohort) -> tuple[Cohort, dict[str, int]]:
    """Rows with a level that development never saw are named, counted and left out."""
    values = encode(model.inputs, cohort.values)
    unscored = {}
    refused = np.zeros(len(cohort), bool)
    for spec, row in zip(model.inputs, values, strict=True):
        if spec.type != "category":
            require_domain(spec.name, spec.transform, row)
            continue
        unseen = (row == REFUSED) & ~refused
        if unseen.any():
            counts = cohort.values[spec.name][unseen].value_counts(sort=False)
            for level, count in counts[counts > 0].items():
                unscored[f"{spec.label} is '{level}', which development never saw"] = int(count)
            refused |= unseen
    if refused.any():
        cohort = cohort.where(~refused)
    return cohort, unscored


def _as_used(model: RiskModel, cohort: Cohort) -> tuple[Scored, Cohort]:
    """Rows with a gap that the model refuses are still here only if they are to be imputed, and get no risk in use."""
    unfillable = [spec.name for spec in model.inputs if spec.fill is None]
    if unfillable and not cohort.complete(unfillable).all():
        cohort = cohort.where(cohort.complete(unfillable))
    return _checked(model.predict(cohort.values), cohort), cohort


def _checked(risks: Floats, cohort: Cohort) -> Scored:
    if not ((risks >= 0) & (risks <= 1)).all():
        raise CvauditError("model", "Some rows get no valid risk.", "Check the predictors for extreme values.")
    return Scored(risks, cohort.responses, cohort.people)
