"""Makes results fit to leave the institution. It is done once, here, and everything in a pack is rendered from it."""

from cvaudit.disclosure import description, performance
from cvaudit.disclosure.policy import WITHHELD, Policy, changed, rounded
from cvaudit.disclosure.secondary import widened
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.model import Explanation, Model, TermSummary
from cvaudit.evidence.performance import Bootstrap, Clusters, Performance, SensitivityResult, Update
from cvaudit.evidence.provenance import Disclosure
from cvaudit.evidence.results import APPRAISAL_KEYS, Results
from cvaudit.validation.sample_size import development_size, validation_size

_RULES = (
    "Counts from 1 to {threshold} are hidden, as is any other count that would give one away. The rest are rounded to "
    "a multiple of {base} above {threshold}.",
    "Percentages, sensitivities, Brier scores and sample sizes are worked out again from the rounded counts, so "
    "they differ a little from the institution's own. A figure that would need a hidden count is hidden.",
    "Performance is hidden for any group with {threshold} or fewer with, or without, the outcome. Tests of counts, and "
    "intervals from which a count could be worked out, are left out.",
    "No minimum, maximum or histogram is given. Quartiles need over {twice} values, and dates are given as years.",
    "Curves on which one patient makes a step are drawn again from groups of more than {threshold}, or left out.",
    "The model is given exactly, with the medians that fill its gaps and the knots of its splines.",
    "What people wrote themselves (the title, labels, answers and reasons for waivers) is printed as written. It "
    "should be read before the pack is sent.",
)


def protected(results: Results, threshold: int) -> Results:
    """Without the appraisal, whose sentences must be worded again from these numbers."""
    _refuse_what_cannot_be_protected(results, Policy(threshold))
    policy = widened(Policy(threshold), results)
    course = description.follow_up(results.follow_up, policy) if results.follow_up else None
    rules = tuple(rule.format(threshold=threshold, base=policy.base, twice=2 * threshold) for rule in _RULES)
    tables = {
        key: {name: description.comparison(table, policy) for name, table in getattr(results, key).items()}
        for key in ("table_one", "cohort_comparisons", "group_comparisons")
    }
    safe = changed(
        results,
        disclosure=Disclosure(threshold=threshold, rounding=policy.base, rules=rules),
        gate=description.gate(results.gate, policy),
        cohort_gates={name: description.gate(gate, policy) for name, gate in results.cohort_gates.items()},
        cohort=results.cohort and description.cohort(results.cohort, policy),
        cohorts={name: description.cohort(summary, policy) for name, summary in results.cohorts.items()},
        follow_up=course,
        incidence={
            event: description.incidence(steps, course, policy) for event, steps in results.incidence.items() if course
        },
        model=results.model and _model(results.model, results, policy),
        performance=_sets(results.performance, policy),
        bootstrap=_bootstrap(results.bootstrap),
        clusters=results.clusters and _clusters(results.clusters, policy),
        updates=tuple(_update(update, results.performance[update.cohort], policy) for update in results.updates),
        explanation=results.explanation and _explanation(results.explanation),
        sensitivity={name: _sensitivity(analysis, policy) for name, analysis in results.sensitivity.items()},
        **tables,
        **_sample_sizes(results, policy),
        **{key: Results.model_fields[key].get_default() for key in APPRAISAL_KEYS},
    )
    return policy.applied(safe)


def _small_columns(results: Results, policy: Policy) -> set[str]:
    """Predictors with a level, or a number of gaps, that is hidden."""
    return {
        row.column
        for row in results.table_one["development"].rows
        if any(policy.hides(group.missing, group.recorded, *group.levels.values()) for group in row.groups.values())
    }


def _refuse_what_cannot_be_protected(results: Results, policy: Policy) -> None:
    """A model is released whole or not at all, so it must not itself be a table of small counts."""
    cohort, uses = results.cohort, results.model.predictors if results.model else ()
    if cohort is None or min(cohort.events or 0, cohort.non_events or 0) <= policy.threshold:
        cause = f"The cohort has {policy.threshold} or fewer with, or without, the outcome."
        raise CvauditError("release", cause, "Nothing about it could be shown; collect more data.")
    if not results.develops:
        return
    numeric = [use for use in uses if use.type in ("number", "integer")]
    if sparse := [use.name for use in numeric if (cohort.n or 0) - (use.missing or 0) <= 2 * policy.threshold]:
        cause = f"'{sparse[0]}' has so few recorded values that the model's summary of it is a patient's value."
        raise CvauditError("release", cause, "Run the study without that predictor.")
    if not numeric and (small := _small_columns(results, policy) & {use.name for use in uses}):
        cause = f"With no continuous predictor, the coefficients would give back a hidden count of '{min(small)}'."
        raise CvauditError("release", cause, "Merge its small levels, or run the study without it.")


def _model(model: Model, results: Results, policy: Policy) -> Model:
    small = _small_columns(results, policy)
    numeric = {use.name for use in model.predictors if use.type in ("number", "integer")}

    def term(summary: TermSummary) -> TermSummary:
        # A standardised coefficient over the plain one is a standard deviation, which for a 0/1 term gives its count.
        if small & set(summary.predictors) and (summary.is_indicator or not numeric >= set(summary.predictors)):
            return TermSummary(
                **summary.model_dump(include={"name", "label", "predictors", "is_indicator"}),
                coefficient=Estimate(estimate=summary.coefficient.estimate),
            )
        # A standard error in full is a function of exact counts.
        limits = {key: float(f"{value:.3g}") for key, value in summary.coefficient if key in ("low", "high") and value}
        standardised = summary.standardised and rounded(summary.standardised, 2)
        coefficient = changed(summary.coefficient, **limits)
        return changed(rounded(summary), coefficient=coefficient, standard_error=None, standardised=standardised)

    # With one value missing, the mean of the imputed values is a donor's own.
    imputation = model.imputation and changed(model.imputation, traces={})
    return changed(model, terms=tuple(map(term, model.terms)), imputation=imputation)


def _sets(sets: dict[str, Performance], policy: Policy) -> dict[str, Performance]:
    return {name: performance.performance(scores, policy, name == "corrected") for name, scores in sets.items()}


def _bootstrap(bootstrap: Bootstrap | None) -> Bootstrap | None:
    return bootstrap and rounded(bootstrap)


def _clusters(clusters: Clusters, policy: Policy) -> Clusters:
    sites = {name: performance.measures(scores, policy) for name, scores in clusters.sites.items()}
    return changed(rounded(clusters), sites=sites)


def _update(update: Update, before: Performance, policy: Policy) -> Update:
    if performance.is_withheld(before, policy):
        return changed(update, intercept=WITHHELD, slope=update.slope and WITHHELD, performance=None)
    return changed(rounded(update), performance=update.performance and performance.measures(update.performance, policy))


def _explanation(explanation: Explanation) -> Explanation:
    """Partial dependence is a mean over the patients, from which the coefficients give back each level's count."""
    return changed(explanation, importance=rounded(explanation).importance, effects={})


def _sensitivity(analysis: SensitivityResult, policy: Policy) -> SensitivityResult:
    """Its coefficients stay behind: two models fitted on nearly the same rows show what the other rows held."""
    model = analysis.model
    withheld = {name for name, scores in analysis.performance.items() if performance.is_withheld(scores, policy)}
    return SensitivityResult(
        changes=analysis.changes,
        failure=analysis.failure and "the model could not be fitted.",
        model=model
        and changed(model, coefficients={}, terms=(), predictors=(), saved=None, tuning=None, imputation=None),
        performance=_sets(analysis.performance, policy),
        bootstrap=_bootstrap(analysis.bootstrap),
        differences={name: found for name, found in rounded(analysis).differences.items() if name not in withheld},
    )


def _sample_sizes(results: Results, policy: Policy) -> dict[str, object]:
    cohort, size, validation = results.cohort, results.sample_size, {}
    if cohort and size:
        rate = policy.rate(cohort.events, cohort.n) or 0
        again = development_size(size.c_statistic and round(size.c_statistic, 3), size.parameters, rate)
        rarer = policy.shown(min(size.events or 0, (size.available or 0) - (size.events or 0)))
        each = rarer and rarer / max(size.parameters, 1)
        kept = size.model_dump(include={"available", "events", "c_statistic_source"})
        size = rounded(changed(again, events_per_parameter=each, **kept))
    for name, needed in results.validation_size.items():
        scores = results.performance[name]
        rate = 0 if performance.is_withheld(scores, policy) else policy.rate(scores.events, scores.n) or 0
        anew = validation_size(needed.c_statistic and round(needed.c_statistic, 3), rate)
        events = None if policy.is_small(needed.available) else needed.events
        reason = anew.reason if rate else "its counts are hidden"
        validation[name] = rounded(changed(anew, available=needed.available, events=events, reason=reason))
    return {"sample_size": size, "validation_size": validation}
