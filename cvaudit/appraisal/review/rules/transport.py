"""Checks that a validation cohort puts the model's own question to new patients."""

from collections.abc import Iterator

from cvaudit.appraisal.rule_message import Limits, RuleMessage
from cvaudit.appraisal.study_facts import validation_sets
from cvaudit.evidence.base import Quartiles
from cvaudit.evidence.description import WHOLE_COHORT
from cvaudit.evidence.model import Model, PredictorUse
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import listed
from cvaudit.study.spelling import name_key

FENCE = 1.5  # interquartile ranges beyond the quartiles, as in Tukey's box plot


def other_outcome(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    design = results.design
    if design and model.saved and name_key(model.saved.outcome) != name_key(design.outcome):
        yield RuleMessage(names={"made_for": model.saved.outcome, "judged_by": design.outcome})


def other_scale(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    for name in validation_sets(results):
        table = name if name in results.cohorts else OwnSet.DEVELOPMENT
        apart = []
        for use in model.predictors:
            # A cohort that was held out by a column, such as the year, lies apart in it by design.
            if use.kept and use.is_numeric and not _is_held_out_by(use, name, results):
                known = _known_range(use, model, results)
                here = _quartiles(use, table, results)
                if known and here and (here.upper < known[0] or here.lower > known[1]):
                    apart.append(use.label)
        if apart:
            yield RuleMessage(names={"columns": listed(apart)}, set_name=name)


def _is_held_out_by(use: PredictorUse, name: str, results: Results) -> bool:
    where = results.cohorts[name].where if name in results.cohorts else None
    return where is not None and name_key(use.name) in name_key(where)


def _known_range(use: PredictorUse, model: Model, results: Results) -> tuple[float, float] | None:
    """Where most of the values lay when the model was made. A model with no file has only its cohort's quartiles."""
    for spec in model.saved.inputs if model.saved else ():
        if name_key(spec.name) == name_key(use.name):
            return spec.usual
    main = _quartiles(use, OwnSet.DEVELOPMENT, results)
    if main is None or main.lower == main.upper:
        return None
    margin = FENCE * (main.upper - main.lower)
    return main.lower - margin, main.upper + margin


def _quartiles(use: PredictorUse, table: str, results: Results) -> Quartiles | None:
    for row in results.table_one[table].rows if table in results.table_one else ():
        if row.column == use.name:
            return row.groups[WHOLE_COHORT].quartiles
    return None


def fitted_to_cohort(results: Results, model: Model, limits: Limits) -> Iterator[RuleMessage]:
    """A logistic regression expects exactly as many events as its own data had, which new patients hardly ever do."""
    if results.develops:
        return
    for name in validation_sets(results):
        ratio = results.performance[name].oe
        if ratio.estimate is None or ratio.low is None or ratio.high is None:
            continue
        if abs(ratio.estimate - 1) < limits["closeness"] * (ratio.high - ratio.low):
            yield RuleMessage(set_name=name)
