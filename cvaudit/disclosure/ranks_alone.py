"""Says which analyses keep only their leading measure, such as the AUC, in a pack."""

from math import prod

from cvaudit.disclosure.context import Context
from cvaudit.disclosure.counts.few_risks import has_few_risks, ranking_tells_no_count, rows_at_each_risk
from cvaudit.evidence.headcounts import FEW_PATTERNS
from cvaudit.evidence.model import Model

_FEWEST_UNKNOWN_COUNTS = 6  # too many for an AUC and its interval to tell
_RISKS_SETTLED_BY_A_NUMBER = 4  # as many as its quartiles and its subgroups could tell


def shows_ranks_alone(context: Context) -> bool:
    """Of the analysis that the part in hand lies in: whether its other measures could tell a hidden count."""
    field, title, *_ = (*map(str, context.path), "")
    analysis = context.results.other_analyses.get((field, title))
    model = analysis.model if analysis else None
    if model is None or not has_few_risks(model) or not ranking_tells_no_count(model):
        return False
    for rows in rows_at_each_risk(context.results, title, model, context.people):
        if any(map(context.people.is_small, rows)):
            return True
    categories = {use.name for use in model.predictors if not use.is_numeric}
    for cell in context.hidden:
        columns = {column for column, _ in cell.traits} - {context.outcome.column}
        if columns and columns <= categories:
            return True
    return False


def keeps_its_ranking(context: Context) -> bool:
    """Whether the part in hand is a whole set of the primary model, and keeps its AUC where measures are withheld.

    It is safe where, beside all the tables, enough counts of the model's groups are still unknown.
    """
    results = context.results
    is_whole_set = len(context.path) == 2 and context.path[0] == "performance"
    if results.model is None or not is_whole_set or context.has_small_outcome:
        return False
    used = [use for use in results.model.candidates if use.kept]
    # Table 1 settles one risk for each level but the first.
    settled = 1
    for use in used:
        settled += _RISKS_SETTLED_BY_A_NUMBER if use.is_numeric else (len(use.levels) or 2) - 1
    # A risk has two counts, of its events and its non-events. A table of one predictor by another gives their sum.
    has_table_of_predictors = any(use.name in results.group_comparisons for use in used)
    counts_of_a_risk = 1 if has_table_of_predictors else 2
    return (_common_risks(results.model, context) - settled) * counts_of_a_risk >= _FEWEST_UNKNOWN_COUNTS


def _common_risks(model: Model, context: Context) -> int:
    """The fewest that any set is known to have. The counts of a rare risk vary too little to hide another's."""
    if model.rows_by_risk is None:
        return 0  # the run did not count them
    few_rows = context.people.most_rows(context.people.threshold)
    by_set = [sum(each.rows > few_rows for each in counted) for counted in model.rows_by_risk.values()]
    risks = min(by_set, default=FEW_PATTERNS + 1)
    used = [use for use in model.candidates if use.kept]
    if not used or any(use.is_numeric for use in used):
        return risks
    # Any risks beyond the combinations of its levels are those of gaps, which Table 1 counts.
    return min(risks, prod(len(use.levels) or 2 for use in used))
