"""Models that give only a few different risks, although their predictor is a number."""

import numpy as np
import pytest
from scipy.special import expit

from cvaudit.disclosure.context import changed
from cvaudit.errors import CvauditError
from tests.disclosure.generated import pack_of, protected, results_of
from tests.support import cohort

COLUMNS = {"grade": {"type": "integer", "label": "Grade", "min": 1, "max": 9}}
INTERCEPT = -3.1
SLOPE = 0.9
EQUATION = {"kind": "given", "intercept": INTERCEPT, "coefficients": {"grade": SLOPE}}
SMALL_AT_THE_TOP = [(30, 250), (25, 60), (14, 3)]
ALL_LARGE = [(30, 250), (25, 60), (24, 23)]


def graded(table):
    """`table` has the events and the non-events of each grade, from grade 1."""
    data = cohort(int(np.sum(table)))
    grades = np.repeat(np.arange(1, len(table) + 1), np.sum(table, axis=1))
    died = np.concatenate([np.repeat([1, 0], counts) for counts in table])
    return data.assign(grade=grades, died=died, score=expit(INTERCEPT + SLOPE * grades).round(4))


def survivors_that_fit(scores):
    """What a reader makes of the top grade's survivors, from three measures and the published equation."""
    risks = expit(INTERCEPT + SLOPE * np.arange(1, 4))
    rows, events = scores["n"], scores["events"]

    def fit(key, values):
        return abs(values - scores[key]["estimate"]) <= 0.0005

    sizes = splits_of(rows)
    died = splits_of(events)
    found = set()
    for size in sizes[fit("oe", events / (sizes @ risks))]:
        lived = size - died
        brier = (lived @ risks**2 + died @ (1 - risks) ** 2) / rows
        auc = (died * (lived.cumsum(axis=1) - lived / 2)).sum(axis=1) / (events * (rows - events))
        found.update(lived[fit("brier", brier) & fit("auc", auc) & (lived >= 0).all(axis=1), 2].tolist())
    return found


def splits_of(total):
    """Every way to divide so many among three grades."""
    first, second = np.triu_indices(total + 1)
    return np.column_stack([first, second - first, total - second])


def uncounted(results):
    """As though a number were always a measurement."""
    return changed(results, model=changed(results.model, rows_by_risk={}))


def test_a_given_equation_of_one_grade_would_tell_a_small_cell_and_is_refused(tmp_path):
    results = results_of(tmp_path, graded(SMALL_AT_THE_TOP), COLUMNS, predictors=["grade"], model=EQUATION)
    careless = pack_of(uncounted(results))["performance"]["evaluation"]
    assert {survivors for survivors in survivors_that_fit(careless) if survivors <= 10} == {3}
    with pytest.raises(CvauditError, match=r"few different risks.*Merge the rare values of 'grade'"):
        protected(results)
    shown = protected(results, allow_counts_only=True)
    assert all(each.estimate is None for each in shown.performance["evaluation"].estimates.values())
    assert shown.model.saved.intercept == INTERCEPT  # it was published, and owes nothing to these patients


def test_merging_the_rare_grade_lets_it_be_released(tmp_path):
    model = EQUATION | {"coefficients": {"capped": SLOPE}}
    plan = {"derived": {"capped": "min(grade, 2)"}, "predictors": ["capped"], "model": model}
    assert protected(results_of(tmp_path, graded(SMALL_AT_THE_TOP), COLUMNS, **plan)).performance["evaluation"].auc.low


@pytest.mark.parametrize("model", [EQUATION, {"kind": "given", "risk": "score"}], ids=["equation", "column"])
def test_large_cells_are_released_without_the_curve_through_them(tmp_path, model):
    predictors = ["grade"] if model is EQUATION else None
    results = results_of(tmp_path, graded(ALL_LARGE), COLUMNS, predictors=predictors, model=model)
    assert [(each.rows, each.events) for each in results.model.rows_by_risk["evaluation"]] == [
        (47, 24),
        (85, 25),
        (280, 30),
    ]
    shown = protected(results)
    assert shown.performance["evaluation"].oe.estimate and shown.model.rows_by_risk is None
    assert shown.performance["evaluation"].curves.calibration is None


def test_a_comparator_of_three_risks_is_refused_by_name(tmp_path):
    compare = {"Rule": {"model": {"kind": "given", "risk": "score"}}}
    with pytest.raises(CvauditError, match="Leave out the comparator 'Rule'"):
        protected(results_of(tmp_path, graded(SMALL_AT_THE_TOP), COLUMNS, compare=compare))


@pytest.mark.parametrize(("top", "keeps_all"), [((14, 3), False), ((14, 13), True)])
def test_a_points_score_with_a_small_cell_keeps_its_auc_alone(tmp_path, top, keeps_all):
    data = graded([(15, 200), (20, 120), (25, 60), (20, 30), top])
    compare = {"Points": {"points": "grade"}, "Rule": {"model": {"kind": "given", "risk": "score"}}}
    for comparison in protected(results_of(tmp_path, data, COLUMNS, compare=compare)).comparisons.values():
        pairing = comparison.paired["apparent"]
        assert pairing.primary.oe.estimate and comparison.differences["apparent"]["auc"].low
        assert ("oe" in comparison.differences["apparent"]) == keeps_all
        for scores in (pairing.comparator, *comparison.performance.values()):
            shown = {key for key, each in scores.estimates.items() if each.estimate is not None}
            assert shown > {"auc", "oe"} if keeps_all else shown == {"auc"}
