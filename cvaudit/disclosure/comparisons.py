"""Reworks the tests of a model's terms, and what a comparison adds to a sensitivity analysis."""

from math import inf

from cvaudit.disclosure.context import HIDDEN_ESTIMATE, Context, Fields
from cvaudit.disclosure.model import predictors_with_hidden_counts
from cvaudit.disclosure.ranks_alone import shows_ranks_alone
from cvaudit.evidence.comparison import BenefitGain, Comparison
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.term_tests import JointTest


def _rests_on_hidden_counts(predictors: tuple[str, ...] | None, context: Context, is_competing: bool = False) -> bool:
    """`predictors` are some of the primary model's, or None for all of them."""
    model = context.results.model
    if model is None or model.withheld.fit or model.withheld.measures:
        return True
    if context.at("performance", OwnSet.APPARENT.value).hides_size:
        return True
    telling = predictors_with_hidden_counts(model, context, inf, is_competing)
    return bool(telling if predictors is None else telling.intersection(predictors))


def joint_test(test: JointTest, context: Context) -> Fields:
    """With its coefficient, a level's test gives its standard error, and so its count."""
    if _rests_on_hidden_counts(test.predictors, context, is_competing=context.path[-1] == "competing_test"):
        return {"statistic": None, "p": None}
    return {"statistic": test.statistic, "p": test.p}


def information(comparison: Comparison, context: Context) -> Fields:
    """A likelihood is a function of the counts of every level in the model."""
    could_tell = _rests_on_hidden_counts(None, context) or shows_ranks_alone(context)
    return {"information": None if could_tell else comparison.information}


def benefit_gain(gain: BenefitGain, context: Context) -> Fields:
    """Times the rows, it is a sum of a few counts, so none of them may be small or hidden."""
    *pairing, _, index = context.path
    shared = context.at(*pairing, "primary")
    set_name = pairing[-1] if pairing[-1] in context.results.performance else OwnSet.EVALUATION.value
    of_primary = context.at("performance", set_name, "thresholds", index)
    is_of_few = (gain.smallest_group or 0) <= context.people.most_rows(context.policy.threshold)
    is_hidden = is_of_few or shared.hides_size or shared.hides_performance or of_primary.hides("tp", "fp", "fn", "tn")
    return {"difference": HIDDEN_ESTIMATE if is_hidden or shows_ranks_alone(context) else gain.difference}
