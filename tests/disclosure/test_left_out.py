"""What a pack implies about the rows that were left out."""

import numpy as np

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
