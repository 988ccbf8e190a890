"""A published equation keeps its own transforms, and a reader can see each comparator's equation and gaps."""

import numpy as np
import pytest
from lxml import html
from pytest import approx
from scipy.special import expit

import cvaudit
from cvaudit.errors import CvauditError
from cvaudit.report.page import plain_text
from tests.model.harness import small
from tests.support import cohort, write_study

DATA = cohort(400).assign(urea=lambda frame: frame.urea.fillna(7.0))
LOGGED = {"urea": {"transform": "log1p"}}
FIRST = {"kind": "given", "intercept": -6.3, "coefficients": {"age": 0.045, "urea": 1.1}}
SECOND = {"kind": "given", "intercept": -4.5, "coefficients": {"age": 0.04, "urea": 0.1}}
SECOND_RISKS = expit(-4.5 + 0.04 * DATA.age + 0.1 * DATA.urea)


def ran(tmp_path, data=DATA, **changes):
    study = write_study(tmp_path, data, **{"predictors": LOGGED, "model": FIRST} | changes)
    return cvaudit.run(study, out=tmp_path / "audit", formats="html", bootstrap=0, jobs=1)


def page_of(audit):
    return html.fromstring((audit.folder / "report.html").read_bytes())


@pytest.mark.parametrize("block", ["compare", "sensitivity"])
def test_a_second_equation_must_say_whether_it_transforms_a_column_too(tmp_path, block):
    with pytest.raises(CvauditError, match=rf"\({block}.Other\): The study's own equation transforms 'urea'"):
        ran(tmp_path, **{block: {"Other": {"model": SECOND}}})


def test_a_second_equation_is_scored_and_printed_as_it_says(tmp_path):
    audit = ran(tmp_path, compare={"Other": {"model": SECOND, "predictors": ["urea"]}})
    found = audit.results.comparisons["Other"].performance["evaluation"]
    assert found.oe.estimate == approx(DATA.died.mean() / SECOND_RISKS.mean())
    printed = page_of(audit).xpath("//*[@id='section-comparisons']//ul[contains(@class, 'equation')]/li/text()")
    assert printed == ["LP = −4.5", "+ 0.04 × age", "+ 0.1 × urea"]


def test_the_same_terms_with_another_intercept_keep_their_transforms(tmp_path):
    audit = ran(tmp_path, sensitivity={"Other": {"model": FIRST | {"intercept": -6}}})
    risks = expit(-6 + 0.045 * DATA.age + 1.1 * np.log1p(DATA.urea))
    found = audit.results.sensitivity["Other"].performance["evaluation"]
    assert found.oe.estimate == approx(DATA.died.mean() / risks.mean())


def test_dropping_a_predictor_leaves_an_equation_as_it_is():
    results = small(DATA, predictors=LOGGED, model=FIRST, sensitivity={"Other": {"drop": "urea"}})
    assert results.sensitivity["Other"].performance == results.performance


def test_an_equation_that_loses_a_transform_is_not_called_unchanged():
    results = small(DATA, predictors=LOGGED, model=FIRST, sensitivity={"Other": {"predictors": ["urea"]}})
    assert results.sensitivity["Other"].changes == "With different terms for Urea"


def test_a_transform_that_reaches_no_equation_is_reported(tmp_path):
    age_alone = FIRST | {"coefficients": {"age": 0.045}}
    audit = ran(tmp_path, model=age_alone, compare={"Other": {"model": SECOND}})
    assert "predictors.urea" in audit.results.unused_settings


def test_a_comparator_is_not_judged_where_nobody_has_its_own_predictor(tmp_path):
    is_later = DATA.admitted >= "2021-09-01"
    data = DATA.assign(urea=DATA.urea.mask(is_later | (DATA.index < 30)))
    later = {"later": {"kind": "temporal", "where": "admitted >= 2021-09-01"}}
    audit = ran(
        tmp_path,
        data,
        predictors=None,
        model=FIRST | {"coefficients": {"age": 0.045}},
        validation={"cohorts": later},
        compare={"Other": {"model": SECOND}},
    )
    comparison = audit.results.comparisons["Other"]
    assert list(comparison.paired) == list(comparison.performance) == list(comparison.differences) == ["evaluation"]
    text = plain_text(page_of(audit))
    assert "not compared in the temporal validation cohort (later), where nothing is recorded of Urea" in text
    assert f"{data.urea[~is_later].isna().sum()} participants lacked one of its predictors" in text


def test_a_gap_that_both_models_meet_costs_no_comparison():
    is_later = DATA.admitted >= "2021-09-01"
    later = {"later": {"kind": "temporal", "where": "admitted >= 2021-09-01"}}
    data = DATA.assign(urea=DATA.urea.mask(is_later))
    results = small(data, validation={"cohorts": later}, compare={"Other": {"drop": "sex"}})
    assert results.comparisons["Other"].paired["later"].filled == is_later.sum()
