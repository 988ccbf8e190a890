"""Rules on rows that were left out, and on gaps in the rows that were kept."""

from collections.abc import Iterable

from cvaudit.appraisal.bias.case import Case, Suggestions
from cvaudit.appraisal.rule_message import RuleMessage
from cvaudit.appraisal.study_facts import ineligible_for_gaps
from cvaudit.evidence.description import CohortSummary, Exclusion
from cvaudit.evidence.performance import GapHandling


def all_analysed(case: Case) -> Suggestions:
    most_lost = max(_shares_lost(case))
    if most_lost > case.limits["lost"]:
        yield "PN", RuleMessage("many")
    elif most_lost > 0:
        yield "PY", RuleMessage("few")
    else:
        yield "PY", RuleMessage("all")


def _shares_lost(case: Case) -> list[float]:
    """The share of rows lost at each place where an eligible row can be lost."""
    cohort = case.summary
    shares = [_share_lost(_unusable(cohort.exclusions), cohort.n)]
    flow = case.results.flow
    if flow and not cohort.own_extract:
        shares.append(_share_lost(_unusable(flow.exclusions), flow.eligible))
    unscored = sum(rows or 0 for rows in case.performance.unscored.values())
    shares.append(_share_lost(unscored, case.performance.n))
    return shares


def _unusable(exclusions: Iterable[Exclusion]) -> int:
    """The rows without an outcome, with an undefined derived predictor, or left out for a gap, by eligibility too."""
    kinds = ("no-outcome", "undefined", "incomplete")
    return sum(step.removed or 0 for step in exclusions if step.kind in kinds or step.gaps_in)


def _share_lost(lost: int, kept: int | None) -> float:
    if lost == 0:
        return 0
    return lost / (lost + (kept or 0))


def missing_values(case: Case) -> Suggestions:
    if _dropped_incomplete_rows(case.summary):
        yield "N", RuleMessage("dropped")
        return
    if not case.model.predictors:
        # The risks came ready-made, so nothing is known of gaps in their predictors.
        return
    ineligible = _share_ineligible_for_gaps(case)
    if ineligible > case.limits["incomplete"]:
        yield "PN", RuleMessage("many_ineligible")
    elif ineligible:
        yield "PY", RuleMessage("few_ineligible")

    if _share_incomplete(case.summary):
        yield from _filled_gaps(case)
    elif not ineligible:
        yield "Y", RuleMessage("none")


def _share_ineligible_for_gaps(case: Case) -> float:
    cohort = case.summary
    flow = case.results.flow
    lost = sum(step.removed or 0 for step in ineligible_for_gaps(case.results, cohort))
    return _share_lost(lost, flow.eligible if flow and not cohort.own_extract else cohort.n)


def _filled_gaps(case: Case) -> Suggestions:
    incomplete = _share_incomplete(case.summary)
    handling = _handling(case)
    if case.model.indicators:
        yield "PN", RuleMessage("indicators")
    elif handling is GapHandling.IMPUTED:
        yield "Y", RuleMessage("imputed_here" if case.validating else "imputed")
    elif handling is GapHandling.PREDICTED:
        yield "PY", RuleMessage("predicted")
    elif incomplete <= case.limits["incomplete"]:
        yield "PY", RuleMessage("few")
    else:
        yield "PN", RuleMessage("single")


def _handling(case: Case) -> GapHandling | None:
    """A validation set is judged by what was done to its own rows, however the model was developed."""
    if case.validating:
        return case.performance.gaps
    return GapHandling.IMPUTED if case.model.missing_method == "mice" else GapHandling.SINGLE


def _dropped_incomplete_rows(cohort: CohortSummary) -> bool:
    return any(exclusion.kind == "incomplete" and exclusion.removed for exclusion in cohort.exclusions)


def _share_incomplete(cohort: CohortSummary) -> float:
    return (cohort.incomplete or 0) / (cohort.n or 1)
