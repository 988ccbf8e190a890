"""Reworks what is said about a model's terms, and about the replicates in which they were fitted again."""

from math import inf

from cvaudit.disclosure.context import Context, Fields, changed
from cvaudit.disclosure.counts.populations import MAIN
from cvaudit.disclosure.ranks_alone import shows_ranks_alone
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.comparison import Comparison
from cvaudit.evidence.model import Model, TermSummary
from cvaudit.evidence.performance import Bootstrap, SensitivityResult
from cvaudit.evidence.release_rules import THREE_FIGURES

# One more in a larger cell moves an interval's width by under 2%, which is less than adjustment moves it.
LARGEST_TOLD_BY_AN_INTERVAL = 30

# Of fewer replicates, only some whole percentages are possible, and so a few shares tell how many were used.
_FEWEST_REPLICATES_FOR_ANY_SHARE = 100


def _columns_with_hidden_counts(context: Context, of_gaps: bool, up_to: float) -> set[str]:
    """In the main cohort's Table 1: those with a hidden count, up to this size, of a level or else of gaps."""
    columns = set()
    for index, row in enumerate(context.results.table_one[MAIN].rows):
        for name, group in row.groups.items():
            within = context.at("table_one", MAIN, "rows", index, "groups", name)
            counts = {"missing": group.missing, "recorded": group.recorded} if of_gaps else group.levels
            if not of_gaps:
                within = within.under("levels")
            for key, rows in counts.items():
                if within.hides(key) and ((rows or 0) <= up_to or within.is_small(key)):
                    columns.add(row.column)
    return columns


def _columns_with_hidden_groups(model: Model, context: Context, up_to: float, is_competing: bool) -> set[str]:
    """Those groups that Table 1 lacks: an interaction's cells, and any group's competing events.

    An interaction of two categories whose table the run did not count may have a small cell too.
    """
    numbers = {use.name for use in model.predictors if use.is_numeric}
    uncounted = {frozenset(pair) for pair in model.interactions if numbers.isdisjoint(pair)}
    columns: set[str] = set()
    for group in context.term_groups:
        uncounted.discard(frozenset(group.columns))
        is_in_table_one = len(group.columns) == 1 and not group.is_competing
        if is_in_table_one or group.is_competing != is_competing:
            continue
        for cell in context.hidden & {group.events, group.non_events}:
            if cell.size <= up_to or context.people.is_small(cell):
                columns.update(group.columns)
    return columns.union(*uncounted)


def _terms_of_hidden_counts(model: Model, context: Context, up_to: float, is_competing: bool) -> list[TermSummary]:
    by_group = _columns_with_hidden_groups(model, context, up_to, is_competing)
    by_level = by_group | _columns_with_hidden_counts(context, of_gaps=False, up_to=up_to)
    by_gap = _columns_with_hidden_counts(context, of_gaps=True, up_to=up_to)
    if is_competing:
        by_gap |= by_group
    found = []
    for term in model.competing_terms if is_competing else model.terms:
        if (by_gap if term.is_indicator else by_level).intersection(term.predictors):
            found.append(term)
    return found


def predictors_with_hidden_counts(model: Model, context: Context, up_to: float, is_competing: bool) -> set[str]:
    """Those with a term that rests on a hidden count of up to this size."""
    found = _terms_of_hidden_counts(model, context, up_to, is_competing)
    return set().union(*(term.predictors for term in found))


def terms(model: Model, context: Context) -> Fields:
    return {
        "terms": _safe_terms(model, context, is_competing=False),
        "competing_terms": _safe_terms(model, context, is_competing=True),
    }


def _safe_terms(model: Model, context: Context, is_competing: bool) -> tuple[TermSummary, ...]:
    """A term's interval and its share of replicates follow from its smallest count.

    Its standardised coefficient over the plain one is a standard deviation, which for a 0/1 term gives any count.
    """
    of_hidden_counts = _terms_of_hidden_counts(model, context, inf, is_competing)
    of_telling_counts = _terms_of_hidden_counts(model, context, LARGEST_TOLD_BY_AN_INTERVAL, is_competing)
    bootstrap = context.results.bootstrap
    shares_tell_failures = bootstrap and bootstrap.failed and (bootstrap.used or 0) < _FEWEST_REPLICATES_FOR_ANY_SHARE
    safe = []
    for term in model.competing_terms if is_competing else model.terms:
        is_intercept = not term.predictors  # which rests on every reference level
        limits = term.coefficient.mapped(THREE_FIGURES.rounded)
        shown = changed(term, coefficient=changed(limits, estimate=term.coefficient.estimate))
        if shares_tell_failures:
            shown = changed(shown, same_sign=None, selected=None)
        if term in of_hidden_counts:
            shown = changed(shown, standardised=None)
        if term in of_telling_counts or (is_intercept and of_telling_counts):
            alone = Estimate(estimate=term.coefficient.estimate)
            shown = changed(shown, coefficient=alone, same_sign=None, selected=None, missing_information=None)
        safe.append(shown)
    return tuple(safe)


def replicates(bootstrap: Bootstrap, context: Context) -> Fields:
    """A replicate fails when it draws none of the k people in some cell, which it does about once in e^k times.

    So even that none failed sets a floor under a hidden count, unless the model is one that such a draw cannot stop.
    """
    results = context.results
    is_primary = context.path == ("bootstrap",)
    model = results.model if is_primary else results.other_analyses[str(context.path[0]), str(context.path[1])].model
    cannot_fail = model is None or model.traits.shrinks or model.saved is None
    has_rare_term = model is not None and _has_rare_term(model, context)
    if bootstrap.failed or results.withheld.fit or (has_rare_term and not cannot_fail):
        return {"used": None, "failed": None, "failures": {}}
    return {"used": bootstrap.used, "failed": 0, "failures": {}}


def _has_rare_term(model: Model, context: Context) -> bool:
    few = context.policy.threshold
    of_outcome = _terms_of_hidden_counts(model, context, few, is_competing=False)
    return bool(of_outcome or _terms_of_hidden_counts(model, context, few, is_competing=True))


def sensitivity(analysis: SensitivityResult, context: Context) -> Fields:
    """Its model stays behind: two models fitted on nearly the same rows show what the other rows held."""
    model = analysis.model
    if model:
        model = Model(
            kind=model.kind,
            name=model.name,
            description=model.description,
            parameters=model.parameters,
            missing_method=model.missing_method,
            indicators=model.indicators,
            implausible=model.implausible,
            class_weight=model.class_weight,
        )

    leading = context.outcome.wording.leading_measure
    differences = {}
    for name, by_measure in analysis.differences.items():
        rows = context.under("performance", name)
        keys = [leading]
        if isinstance(analysis, Comparison):
            rows = context.under("paired", name, "primary")
            has_both_in_full = not rows.hides_size and not shows_ranks_alone(context)
            if has_both_in_full:
                keys = list(context.outcome.wording.headline_measures)
        shown = {key: by_measure[key] for key in keys if key in by_measure}
        if shown and not rows.hides_performance:
            differences[name] = shown

    # The true cause of a failure may quote a count.
    failure = "the model could not be fitted." if analysis.failure else None
    return {"model": model, "differences": differences, "failure": failure}
