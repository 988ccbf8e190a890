"""What a report must really say for each fact that the run itself supplies.

Each function is named after a fact in checklists/facts.yaml. From a run's results it yields words that the fact's
paragraph must hold, and the tables, figures and equation that its section must show. Numbers are formatted here, and
not by the code under test.
"""

from dataclasses import dataclass

from cvaudit.evidence.words import listed

EXPECTED = {}

IN_WORDS = {
    "age >= 25": "“Age” is at least 25",
    "age > 70": "“Age” is above 70",
    "admitted >= 2021-09-01": "“Admission” is on or after 2021-09-01",
    "site == West": "“Site” is West",
}


def fact(function):
    EXPECTED[function.__name__] = function
    return function


@dataclass(frozen=True)
class Exhibit:
    """A table or figure in the section. The fact's paragraph must point to it, unless it only illustrates."""

    kind: str
    name: str
    rows: tuple[tuple[str, ...], ...] = ()  # for each, one row of the table must have a cell that starts with each text
    words: tuple[str, ...] = ()  # drawn in the figure
    is_pointed_to: bool = True


@dataclass(frozen=True)
class InSection:
    """Words that another paragraph of the section may hold."""

    words: str


@dataclass(frozen=True)
class Pointer:
    """The paragraph points to this table, which may lie in another section."""

    name: str


@dataclass(frozen=True)
class Equation:
    """The section's equation has exactly these numbers, in order."""

    coefficients: tuple[float, ...]


def table(name, *rows):
    return Exhibit("table", name, rows)


def figure(name, *words, is_pointed_to=True):
    return Exhibit("figure", name, words=words, is_pointed_to=is_pointed_to)


def decimal(value, places=3):
    return f"{value:.{places}f}".replace("-", "−")


def with_interval(value):
    return f"{decimal(value.estimate)} (95% CI {decimal(value.low)} to {decimal(value.high)})"


def kind_of_study(results):
    if not results.develops:
        adjective = "multivariable " if len(results.model.predictors) > 1 else ""
        return f"Evaluation of a {adjective}prediction model"
    for cohort in results.cohorts.values():
        return f"Development and {cohort.kind} validation of"
    if results.clusters:
        return "Development and leave-one-site-out validation of"
    if "corrected" in results.performance:
        return "Development and internal validation of"
    return "Development of a multivariable prediction model"


def cohort_sizes(results):
    for name, cohort in {"development": results.cohort, **results.cohorts}.items():
        size = f"{cohort.n:,} participants, {cohort.events:,}"
        if followed := results.cohort_follow_up.get(name):
            yield f"{size} with the outcome {by_horizon(results)} (observed risk {followed.observed_risk.estimate:.1%})"
        else:
            yield f"{size} ({cohort.events / cohort.n:.1%}) with the outcome"


def by_horizon(results):
    return f"by {results.gate.horizon:g} {results.gate.time_unit}"


def leading_performance(results):
    for name in results.leading_sets:
        scores = results.performance[name]
        yield f"AUC {with_interval(scores.auc)}"
        if scores.calibration_slope.estimate is not None:
            yield f"calibration slope {decimal(scores.calibration_slope.estimate)}"


def conclusion(results):
    auc = results.performance[results.leading_sets[0]].auc
    yield f"has an AUC of {decimal(auc.estimate)}"
    yield results.conclusion


# Title, abstract and objectives.


@fact
def title(results):
    yield kind_of_study(results)
    yield results.design.outcome


@fact
def abstract_objective(results):
    yield kind_of_study(results)


@fact
def abstract_outcome(results):
    yield f"the outcome “{results.design.outcome}”"


@fact
def abstract_model(results):
    yield results.model.description
    yield f"{len(results.model.predictors)} candidate predictors"
    if "corrected" in results.performance:
        yield f"{results.bootstrap.used} bootstrap replicates"
    elif not results.clusters:
        yield "no internal validation"


@fact
def abstract_measures(results):
    yield "discrimination (AUC and C index)" if results.gate.follow_up else "discrimination (AUC)"
    yield from ("calibration", "Brier score", "net benefit")


@fact
def abstract_numbers(results):
    yield from cohort_sizes(results)


@fact
def abstract_predictors(results):
    kept = [predictor.label for predictor in results.model.predictors if predictor.kept]
    yield from kept or ["no predictor"]


@fact
def abstract_performance(results):
    yield from leading_performance(results)


@fact
def abstract_conclusion(results):
    yield from conclusion(results)


@fact
def study_type(results):
    yield kind_of_study(results).lower()


# Methods: the data.


@fact
def follow_up(results):
    yield Pointer("follow-up")
    for followed in results.cohort_follow_up.values():
        yield f"{followed.median:g} {results.gate.time_unit}"


@fact
def outcome_horizon(results):
    if results.gate.horizon:
        yield by_horizon(results)
    else:
        yield InSection("30 days after")


@fact
def recorded_periods(results):
    for cohort in (results.cohort, *results.cohorts.values()):
        for span in cohort.periods.values():
            yield f"from {span.first} to {span.last}"


@fact
def applied_eligibility(results):
    for condition in results.design.eligibility:
        yield IN_WORDS[condition]


@fact
def built_eligibility(results):
    yield from (
        "all records in the admissions table with code emergency",
        "24 hours after the index",
        "” is at least 18",
    )
    yield "first eligible record"


@fact
def built_outcome(results):
    yield from ("any record in the deaths table", "after the moment of prediction and at most 30 days after it")
    yield "Follow-up ran until 31 December 2025"
    yield f"pending for {results.build.outcomes['died'].pending} records"


@fact
def built_predictors(results):
    yield "defines each variable"
    yield table("definitions", *((use.name,) for use in results.model.predictors))


@fact
def predictor_timing(results):
    yield from ("The moment of prediction was 24 hours after the index.", "No predictor used a record dated after")
    yield figure("timeline", "creatinine", "heart_failure", "Prediction")


@fact
def cleaning(results):
    yield from ("the type that the schema declares", "codes for missing values were mapped", "Outliers")


@fact
def quality_checks(results):
    yield from ("checked for unreadable and implausible values", "whatever its sociodemographic group")


@fact
def size_calculation(results):
    if size := results.sample_size:
        yield "Riley's criteria"
        yield f"{size.required:,} participants, given {size.parameters} parameters"
        yield f"There are {size.available:,}"
        yield "meets them" if size.available >= size.required else "falls short of them"
    if results.validation_size and results.gate.has_competing:
        yield "No size is given for validation"
    elif results.validation_size:
        yield "The size needed for validation follows Riley's criteria"


@fact
def missing_handling(results):
    model = results.model
    if not model.predictors:
        yield "Rows without a risk were left out"
    elif model.missing_method == "complete-case":
        yield "Rows that lacked any predictor were left out"
    elif model.imputation:
        yield f"imputed {model.imputation.imputations} times by chained equations"
    elif results.develops:
        yield "the development cohort's median"
    elif model.fills_are_borrowed:
        has_gaps = any(cohort.incomplete for cohort in results.all_cohorts)
        yield f"each {'took' if has_gaps else 'would take'} the evaluation cohort's median"
    else:
        yield "the value that the model file stores"
    if model.predictors and results.cohort.incomplete:
        yield f"{results.cohort.incomplete:,} lack at least one predictor"
    if with_indicator := [predictor.label for predictor in model.predictors if predictor.indicator]:
        yield f"an indicator of missingness for {listed(with_indicator)}"


# Methods: the model.


@fact
def model_building(results):
    yield results.model.description
    yield f"All {results.model.parameters} candidate terms entered together"


@fact
def functional_form(results):
    model = results.model
    splines = [predictor for predictor in model.predictors if predictor.knots]
    if splines:
        yield "Restricted cubic splines"
        yield f"used for {len(splines)} predictor"
    elif model.saved and model.saved.horizon:
        yield f"are linear in the log {'cause-specific hazard' if model.saved.competing else 'hazard'}"
    elif model.saved:
        yield "are linear in the log odds"
    for predictor in model.predictors:
        if predictor.transform:
            yield f"A logarithm was taken of {predictor.label}"
    labels = {predictor.name: predictor.label for predictor in model.predictors}
    for first, second in model.interactions:
        yield f"{labels[first]} with {labels[second]}"


@fact
def tuning(results):
    if search := results.model.search:
        yield "best mean score over cross-validation folds"
        yield table("tree-settings", *[(str(results.model.settings[name]), "Tuned") for name in search.tried])
        return
    yield f"over {results.model.tuning.folds} cross-validation folds"
    yield f"{results.model.traits.strength} = "


@fact
def prediction_calculation(results):
    if results.develops:
        yield "scored by the final model unchanged"
    else:
        yield results.model.description
        yield "calculating each risk by the equation in section"


@fact
def imbalance_methods(results):
    if results.model.class_weight:
        yield "weighted to count equally in the fit, and the risks were not recalibrated"
    for name, analysis in results.sensitivity.items():
        if analysis.model and analysis.model.class_weight:
            yield "weighted to count equally, without recalibration"
            yield f"“{name}”"


@fact
def fairness_methods(results):
    if results.design.subgroups:
        yield "Discrimination and calibration were compared by"
        yield from results.design.subgroups.values()
    else:
        yield "Performance was not compared between subgroups"


@fact
def output_type(results):
    yield "returns a probability"
    if not results.design.thresholds:
        yield "not turned into classes"
    for threshold in results.design.thresholds:
        yield f"{threshold:.0%}"


# Methods: validation.


@fact
def data_use(results):
    yield "developed on the whole development cohort" if results.develops else "served only to evaluate"
    for name, cohort in results.cohorts.items():
        yield f"{IN_WORDS[cohort.where]} were held out for {cohort.kind} validation ({name})"


@fact
def internal_validation(results):
    if "corrected" in results.performance:
        bootstrap = results.bootstrap
        yield "Internal validation used the bootstrap"
        yield f"Of {bootstrap.tried} replicates, {bootstrap.used} were used"
        yield bootstrap.interval_method
    else:
        yield "There was no bootstrap validation"
        yield InSection(results.clusters.method)


@fact
def measures(results):
    yield from ("area under the ROC curve", "Brier score", "net benefit", "plotted")
    if results.gate.follow_up:
        yield from ("C index", "The calibration slope is from", "probability of being uncensored")
    else:
        yield "intercept and slope"


@fact
def cluster_methods(results):
    if results.clusters:
        yield f"compared across {results.clusters.label}"
        yield results.clusters.method
    else:
        yield "Variation between sites within a cohort was not examined"


@fact
def comparison_methods(results):
    yield "the paired difference in AUC"


@fact
def updating_methods(results):
    yield from ("recalibrated", "logistic regression of the outcome on its log odds", "no group was updated separately")


# Results: participants.


@fact
def flow(results):
    yield figure("flow", f"{results.flow.rows:,}", f"{results.cohort.n:,}")
    yield from cohort_sizes(results)


@fact
def omission_reasons(results):
    exclusions = list(results.flow.exclusions)
    for cohort in (results.cohort, *results.cohorts.values()):
        exclusions += cohort.exclusions
    # The figure gives a condition in words.
    in_words = {f"Did not meet: {code}": f"Did not meet: {words}" for code, words in IN_WORDS.items()}
    if results.build:
        in_words["Outcome not recorded"] = "Outcome pending"
    reasons = [exclusion.reason for exclusion in exclusions if exclusion.removed]
    yield figure("flow", *[in_words.get(reason, reason) for reason in reasons])
    yield "accounts for every row"


def table_of_characteristics(results, name, cohort):
    header = (f"All n = {cohort.n:,}", f"With outcome n = {cohort.events:,}")
    rows = [(predictor.label,) for predictor in results.model.predictors]
    return table(f"characteristics-{name}", header, *rows)


@fact
def characteristics(results):
    yield table_of_characteristics(results, "development", results.cohort)


@fact
def characteristics_by_source(results):
    for name, cohort in results.cohorts.items():
        yield table_of_characteristics(results, name, cohort)


@fact
def group_differences(results):
    for column, comparison in results.group_comparisons.items():
        header = tuple(f"{level} n = {rows:,}" for level, rows in comparison.sizes.items())
        yield table(f"characteristics-by-{column}", header, (results.design.outcome,))


@fact
def cohort_comparison(results):
    if not results.develops:
        yield table("original", ("Original study", f"Evaluation n = {results.cohort.n:,}"))
        return
    development = results.cohort
    for name, cohort in results.cohorts.items():
        if followed := results.cohort_follow_up:
            yield f"observed risk {by_horizon(results)} was {followed[name].observed_risk.estimate:.1%}"
            yield f"against {followed['development'].observed_risk.estimate:.1%}"
        else:
            yield f"occurred in {cohort.events / cohort.n:.1%}"
            yield f"against {development.events / development.n:.1%}"
        yield table(f"comparison-{name}", (f"Development n = {development.n:,}", f"{name} n = {cohort.n:,}"))


# Results: performance.


def scores_row(label, scores):
    return (label, f"{scores.n:,}", f"{scores.events:,}", decimal(scores.auc.estimate))


@fact
def analysis_sizes(results):
    participants = [f"{scores.n:,}" for scores in results.performance.values()]
    events = [f"{scores.events:,}" for scores in results.performance.values()]
    yield table("performance", ("Participants", *participants), ("Events", *events))


@fact
def performance(results):
    yield from leading_performance(results)
    for scores in results.performance.values():
        auc = scores.auc
        yield table("performance", ("AUC", f"{decimal(auc.estimate)} {decimal(auc.low)} to {decimal(auc.high)}"))
    yield figure("calibration", is_pointed_to=False)


@fact
def comparison_sizes(results):
    for name, comparison in results.comparisons.items():
        yield table("comparisons-plans", (name,))
        for set_name in comparison.fair_sets:
            shared = comparison.paired[set_name].primary
            if shared.n and shared.events:
                yield InSection(f"{shared.n:,} participants, {shared.events:,} event")


@fact
def sensitivity_sizes(results):
    for name, analysis in results.sensitivity.items():
        yield table("sensitivity-plans", (name,))
        for set_name, scores in analysis.performance.items():
            if set_name in results.leading_sets:
                yield table("sensitivity", scores_row(name, scores))


@fact
def subgroup_performance(results):
    yield from results.design.subgroups.values()
    for scores in results.performance.values():
        for groups in scores.subgroups.values():
            yield table("subgroups", *[scores_row(level, group) for level, group in groups.items()])


@fact
def cluster_results(results):
    yield f"mean AUC is {with_interval(results.clusters.pooled['auc'].mean)}"
    yield table("sites", *[scores_row(site, scores) for site, scores in results.clusters.sites.items()])
    yield figure("sites", *results.clusters.sites)


@fact
def updated_model(results):
    for update in results.updates:
        slope = f"{decimal(update.slope.estimate)} × " if update.slope else ""
        yield f"{decimal(update.intercept.estimate)} + {slope}LP"


@fact
def updating_results(results):
    for update in results.updates:
        brier = update.performance.brier
        yield table("updates", (update.cohort, decimal(update.intercept.estimate), decimal(brier.estimate)))


# Results: the model.


@fact
def predictor_coding(results):
    for predictor in results.model.predictors:
        coding = predictor.unit or ", ".join(predictor.levels) or ("" if predictor.is_numeric else "no, yes")
        yield table("predictors", (predictor.label, coding))


@fact
def full_model(results):
    saved = results.model.saved
    numbers = [saved.intercept, *[term.coefficient for term in saved.terms if term.coefficient]]
    if saved.competing:
        yield f"{by_horizon(results)} is the sum over the steps"
        numbers += [saved.competing.intercept, *[term.competing_coefficient for term in saved.terms]]
    elif saved.horizon:
        yield f"{by_horizon(results)} is 1 − exp(−exp(LP))"
    else:
        yield "1 / (1 + exp(−LP))"
    yield Equation(tuple(numbers))


@fact
def model_usage(results):
    yield from ("Enter each value in that table's unit", "A yes is 1 and a no is 0")


# Discussion.


@fact
def evidence_conclusion(results):
    yield from conclusion(results)


@fact
def found_limitations(results):
    yield "The analysis sees only the extract"
    yield from results.limitations
