"""What is true of a study. The files in checklists/ and the templates ask by a condition's name."""

from collections.abc import Callable, Iterable

from cvaudit.appraisal.built_columns import built_columns, of_every_extract
from cvaudit.appraisal.study_facts import external_sets, fitted_models, ineligible_for_gaps, unassessed_groups
from cvaudit.evidence.model_kinds import CUSTOM
from cvaudit.evidence.performance import GapHandling, Measures
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.topics.tree_settings import searched_models
from cvaudit.quantities.topics.validation import pooled_measures

WEAKEST_SHRINKAGE = 0.95  # a factor; half of the overfitting that Riley's criteria accept with no penalty at all

Condition = Callable[[Results], bool]

CONDITIONS: dict[str, Condition] = {}


def condition(function: Condition) -> Condition:
    """Makes a function available under its own name."""
    CONDITIONS[function.__name__] = function
    return function


def holds(name: str, results: Results) -> bool:
    return CONDITIONS[name](results)


# The kind of study.


@condition
def always(results: Results) -> bool:
    return True


@condition
def develops(results: Results) -> bool:
    return results.develops


@condition
def evaluates(results: Results) -> bool:
    return results.evaluates


@condition
def has_thresholds(results: Results) -> bool:
    return bool(results.design and results.design.thresholds)


# Participants.


@condition
def has_ineligible_for_gaps(results: Results) -> bool:
    return any(ineligible_for_gaps(results, cohort) for cohort in results.all_cohorts)


@condition
def has_cohorts(results: Results) -> bool:
    return bool(results.cohorts)


@condition
def has_eligibility(results: Results) -> bool:
    return bool(results.design and results.design.eligibility)


@condition
def has_horizon(results: Results) -> bool:
    """Whether the outcome is a time to an event."""
    return bool(results.cohort_follow_up)


@condition
def is_built(results: Results) -> bool:
    """Whether any extract was built from tables, as a cohort file defines it."""
    return bool(results.builds)


@condition
def has_outcome_window(results: Results) -> bool:
    """Whether the main extract's cohort file says when a binary outcome stops being counted."""
    built = built_columns(results)
    return built is not None and built.outcome.is_bounded and not has_horizon(results)


@condition
def states_outcome_time(results: Results) -> bool:
    return has_horizon(results) or has_outcome_window(results)


@condition
def has_timed_predictors(results: Results) -> bool:
    """Whether cohort files show, for every extract, that each predictor was known by the moment of prediction."""
    return all(built and built.are_all_in_time for built in of_every_extract(results).values())


@condition
def has_periods(results: Results) -> bool:
    return bool(results.cohort and results.cohort.periods)


@condition
def compares_cohorts(results: Results) -> bool:
    """A given model's development data are known from its paper's table, if that has the outcome and a predictor."""
    if results.develops:
        return bool(results.cohort_comparisons)
    typed = results.original_table.columns if results.original_table else set()
    predictors = {use.name for use in results.model.predictors} if results.model else set()
    characteristics = typed & predictors if predictors else typed - {results.gate.outcome}
    return results.gate.outcome in typed and bool(characteristics)


@condition
def compares_groups(results: Results) -> bool:
    return bool(results.group_comparisons)


@condition
def crude_associations(results: Results) -> bool:
    """Table 1 describes the groups, but no model of one predictor at a time is ever fitted."""
    return False


@condition
def has_sample_size(results: Results) -> bool:
    """Whether a required size was worked out for development and for every validation set that can have one."""
    # No setting gives a size to a cohort with one outcome class, and the report says so.
    required = [size.required for size in results.validation_size.values() if size.rarer_class != 0]
    if results.gate.has_competing:
        required = []  # nor to any validation set, where events compete
    if results.develops:
        required.append(results.sample_size.required if results.sample_size else None)
    return bool(required) and None not in required


@condition
def has_size_criteria(results: Results) -> bool:
    """There are none for validation where events compete."""
    return results.develops or not results.gate.has_competing


@condition
def meets_riley(results: Results) -> bool:
    size = results.sample_size
    if size is None or not size.required:
        return False
    return (size.available or 0) >= size.required


# The model.


@condition
def has_predictors(results: Results) -> bool:
    return bool(results.model and results.model.predictors)


@condition
def has_equation(results: Results) -> bool:
    return bool(results.model and results.model.saved)


@condition
def calculates_predictions(results: Results) -> bool:
    """False where the risks came ready-made in the extract."""
    return results.develops or has_equation(results)


@condition
def has_own_classifier(results: Results) -> bool:
    """One that was passed in from Python, of whose inner steps the run knows nothing."""
    return results.model is not None and results.model.traits is CUSTOM


@condition
def lacks_rule_for_gaps(results: Results) -> bool:
    """A model.json says how to treat a gap. A published equation does not, and a column of risks hides its gaps."""
    if results.develops or (results.design and results.design.reads_model_file):
        return False
    return not has_predictors(results) or any(cohort.incomplete != 0 for cohort in results.all_cohorts)


@condition
def is_shrunk(results: Results) -> bool:
    """By enough to matter. An unpenalised fit has a calibration slope of 1 on its own rows, and shrinking raises it."""
    apparent = results.performance.get(OwnSet.APPARENT)
    if not results.model or not results.model.traits.shrinks or apparent is None:
        return False
    return 1 / max(apparent.calibration_slope.estimate or 1, 1) <= WEAKEST_SHRINKAGE


@condition
def is_tuned(results: Results) -> bool:
    model = results.model
    return model is not None and bool(model.tuning or (model.search and model.search.tried))


@condition
def tunes_trees(results: Results) -> bool:
    """In any analysis."""
    return any(search.tried for _, _, search in searched_models(results))


@condition
def has_sensitivity_analyses(results: Results) -> bool:
    return len(fitted_models(results)) > 1


@condition
def has_comparators(results: Results) -> bool:
    return any(comparison.paired for comparison in results.comparisons.values())


@condition
def compares_models(results: Results) -> bool:
    return has_sensitivity_analyses(results) or has_comparators(results)


@condition
def weights_classes(results: Results) -> bool:
    return any(model.class_weight for model in fitted_models(results))


@condition
def uses_mice(results: Results) -> bool:
    return any(model.missing_method == "mice" for model in fitted_models(results))


@condition
def varies_missing(results: Results) -> bool:
    """Whether the analyses handle missing values in more than one way."""
    ways = {(model.missing_method, model.indicators) for model in fitted_models(results)}
    return len(ways) > 1


# Validation.


@condition
def has_bootstrap(results: Results) -> bool:
    return OwnSet.CORRECTED in results.performance


@condition
def has_clusters(results: Results) -> bool:
    return results.clusters is not None


@condition
def scores_sites_unimputed(results: Results) -> bool:
    """Whether the main cohort's performance rests on imputations, which its results by site never do."""
    evaluation = results.performance.get(OwnSet.EVALUATION)
    return evaluation is not None and evaluation.gaps is GapHandling.IMPUTED


@condition
def fits_across_sites(results: Results) -> bool:
    return results.develops and has_clusters(results)


@condition
def has_internal_validation(results: Results) -> bool:
    return has_bootstrap(results) or fits_across_sites(results)


@condition
def has_external_validation(results: Results) -> bool:
    """A cohort with a handful of events does not count."""
    return any(results.is_informative(name) for name in external_sets(results))


@condition
def has_external_cohorts(results: Results) -> bool:
    return results.develops and has_external_validation(results)


@condition
def has_estimates(results: Results) -> bool:
    """A table without any is omitted, so no tick may rest on it. The same goes for sites and subgroups."""
    return any(_has_estimate(scores, scores.estimates) for scores in results.performance.values())


@condition
def has_site_estimates(results: Results) -> bool:
    sites = results.clusters.sites.values() if results.clusters else ()
    return any(_has_estimate(scores, pooled_measures(results)) for scores in sites)


def _has_estimate(scores: Measures, printed: Iterable[str]) -> bool:
    return any(scores.estimates[key].estimate is not None for key in printed if key in scores.estimates)


@condition
def has_intervals(results: Results) -> bool:
    return all(results.performance[name].auc.low is not None for name in results.leading_sets)


@condition
def has_updates(results: Results) -> bool:
    return any(update.performance is not None for update in results.updates)


@condition
def has_recalibrations(results: Results) -> bool:
    return any(update.performance is not None and not update.is_shrinkage for update in results.updates)


# Subgroups.


@condition
def has_subgroups(results: Results) -> bool:
    return bool(results.design and results.design.subgroups)


@condition
def has_key_subgroups(results: Results) -> bool:
    """Whether the study names subgroups, or has a sociodemographic predictor that calls for them."""
    return has_subgroups(results) or bool(unassessed_groups(results))


@condition
def covers_sociodemographic(results: Results) -> bool:
    """Each column must also have a group in which something is estimable."""
    if not (results.design and has_subgroups(results)) or unassessed_groups(results):
        return False
    printed = studied_outcome(results.gate).wording.headline_measures
    estimated = set()
    for scores in results.performance.values():
        for column, groups in scores.subgroups.items():
            if any(_has_estimate(group, printed) for group in groups.values()):
                estimated.add(column)
    return estimated.issuperset(results.design.subgroups)
