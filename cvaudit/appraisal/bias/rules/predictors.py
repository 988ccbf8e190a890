"""Rules on how the predictors were chosen, prepared and coded."""

import re

from cvaudit.appraisal.bias.case import Case, Suggestions
from cvaudit.appraisal.bias.rules.timing import known_in_time
from cvaudit.appraisal.rule_message import RuleMessage
from cvaudit.appraisal.study_facts import flagged_predictors
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.formula import column_roles
from cvaudit.evidence.model import PredictorUse
from cvaudit.evidence.provenance import PlanChange
from cvaudit.evidence.words import listed

_BAND = re.compile(
    r"""
      \d \s* (-|–|to|,) \s* \d    # 40-49, or (40, 50]
    | ^ [<>≤≥] =? \s* \d          # <40
    | \d \s* \+ $                 # 80+
    """,
    re.VERBOSE,
)
# One such level may be chance, as in "0", "1", "2+". Cutting a measurement always makes at least two.
_FEWEST_BANDS = 2

# The trail records each predictor of a plan as "predictors.NAME: included".
_PREDICTOR_KEY = "predictors."
_INCLUDED = "included"


def available_predictors(case: Case) -> Suggestions:
    if leaking := flagged_predictors(case.results, FindingCode.OUTCOME_LEAK):
        yield "PN", RuleMessage("leak", {"columns": listed(leaking)})
    yield from known_in_time(case)


def uniform_preparation(case: Case) -> Suggestions:
    if case.model.predictors:
        yield "PY", RuleMessage("same")


def coding(case: Case) -> Suggestions:
    if case.validating:
        if case.results.develops:
            yield "Y", RuleMessage("unchanged")
        elif case.model.saved:
            yield "PY", RuleMessage("as_written")
        return
    banded = [predictor.label for predictor in case.model.predictors if _is_banded(predictor)]
    cut = _cut_by_formulas(case)
    if banded:
        yield "PN", RuleMessage("banded", {"columns": listed(banded)})
    if cut:
        yield "PN", RuleMessage("cut", {"columns": listed(cut)})
    if not banded and not cut:
        yield "PY", RuleMessage("continuous")


def _cut_by_formulas(case: Case) -> list[str]:
    """The labels of the measurements that reach the model only as being above or below some value."""
    cut: set[str] = set()
    continuous: set[str] = set()
    for predictor in case.model.candidates:
        if derived := case.results.derived.get(predictor.name):
            roles = column_roles(derived.formula)
            cut |= roles.cut
            continuous |= roles.continuous
        else:
            continuous.add(predictor.name)
    return [use.label for use in case.model.predictors if use.is_numeric and use.name in cut - continuous]


def _is_banded(predictor: PredictorUse) -> bool:
    bands = [level for level in predictor.levels if _BAND.search(level)]
    return len(bands) >= _FEWEST_BANDS


def no_screening(case: Case) -> Suggestions:
    changes = case.results.provenance.history.plan_changes
    if any(_adds_or_drops_a_predictor(change) for change in changes):
        yield "NI", RuleMessage("changed")
    else:
        yield "PY", RuleMessage("none")


def _adds_or_drops_a_predictor(change: PlanChange) -> bool:
    return change.key.startswith(_PREDICTOR_KEY) and _INCLUDED in (change.first, change.now)
