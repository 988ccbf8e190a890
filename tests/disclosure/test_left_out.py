"""What a pack implies about the rows that were left out."""

import numpy as np
import pytest

from cvaudit.disclosure.protection import protection
from tests.disclosure.generated import results_of
from tests.support import cohort


def test_a_columns_gaps_by_outcome_do_not_give_the_events_among_the_ineligible(tmp_path):
    """Every row without urea is left out, so the other events that were left out are those of the 40 children."""
    data = cohort(1500)
    children = data.index[data.urea.notna()][:40]
    data.loc[children, "age"] = 19
    data.loc[children, "died"] = (np.arange(40) < 3).astype(int)
    results = results_of(tmp_path, data, eligibility=["age >= 20", "urea < 1000"])
    in_extract = results.gate.outcome_counts["1"]
    with_gap = results.gate.columns["urea"].missing_by_outcome["1"]
    assert in_extract - with_gap - results.cohort.events == 3

    shown = protection(results, 10).results
    assert shown.cohort.events == results.cohort.events
    assert None in (shown.gate.outcome_counts["1"], shown.gate.columns["urea"].missing_by_outcome["1"])


@pytest.mark.parametrize("condition", ["urea < 1000", "urea is not missing", "doubled < 2000"])
@pytest.mark.parametrize("children_with_gap", [3, 37])
def test_a_columns_gaps_less_a_step_of_the_flow_give_no_few_rows(tmp_path, condition, children_with_gap):
    """Of the 40 children, who are left out first, either 3 have no urea or 3 have one."""
    data = cohort(1500)
    data["urea"] = data.urea.fillna(6.0)
    data.loc[data.index[:40], "age"] = 19
    data.loc[data.index[40 - children_with_gap : 100], "urea"] = np.nan
    eligibility = ["age >= 20", condition, "age < 70"]
    results = results_of(tmp_path, data, derived={"doubled": "urea * 2"}, eligibility=eligibility)
    step = next(index for index, each in enumerate(results.flow.exclusions) if each.gaps_in)
    assert results.gate.columns["urea"].missing - results.flow.exclusions[step].removed == children_with_gap

    shown = protection(results, 10).results
    needed = [shown.gate.columns["urea"].missing, shown.flow.exclusions[step].removed]
    if children_with_gap == 37:
        needed.append(shown.flow.exclusions[0].removed)
    assert None in needed
