"""Rows that a condition of eligibility leaves out for lacking a predictor count against the handling of gaps."""

import pytest

from cvaudit.appraisal.bias.suggestions import suggested_answer
from cvaudit.appraisal.conditions import holds
from tests.model.harness import small
from tests.support import cohort

WHOLE = cohort(400).assign(urea=lambda frame: frame.urea.fillna(7.0))


def lacking(column, rows):
    return WHOLE.assign(**{column: WHOLE[column].mask(WHOLE.index < rows)})


@pytest.mark.parametrize(
    ("data", "condition", "answer"),
    [
        (lacking("urea", 60), "urea < 20", "PN"),
        (lacking("urea", 60), "urea is not missing", "PN"),
        (lacking("urea", 60), "doubled < 40", "PN"),
        (lacking("urea", 5), "urea < 20", "PY"),
        (lacking("score", 60), "score < 0.9", "Y"),  # which is no predictor
        (WHOLE, "urea < 20", "Y"),
    ],
)
def test_the_answer_follows_the_share_that_was_left_out(data, condition, answer):
    results = small(data, eligibility=[condition], derived={"doubled": "2 * urea"})
    suggestion = suggested_answer("missing_values", results, results, "development")
    assert suggestion.answer == answer
    assert ("Eligibility left out" in suggestion.reason) == (answer != "Y")
    assert holds("has_ineligible_for_gaps", results) == (answer != "Y")
