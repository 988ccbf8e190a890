import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from cvaudit import CvauditError, RiskClassifier
from tests.model.harness import small
from tests.support import STUDY, cohort


@parametrize_with_checks([RiskClassifier({"kind": "ridge", "C": 1})])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_estimator_is_the_studys_model():
    frame = cohort()
    fitted = RiskClassifier("logistic", STUDY["predictors"]).fit(frame.drop(columns="died"), frame.died)
    assert fitted.coefficients_ == approx(small().model.coefficients)
    with pytest.raises(CvauditError, match="unseen level"):
        fitted.predict_proba(frame.drop(columns="died").assign(sex="Unknown"))


def test_a_linear_classifier_gets_the_same_validation_as_ridge():
    classifier = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    custom, ridge = (
        small(bootstrap=12, options={"classifier": classifier}),
        small(bootstrap=12, model={"kind": "ridge", "C": 1}),
    )
    assert custom.performance["corrected"].auc.model_dump() == approx(ridge.performance["corrected"].auc.model_dump())
    assert (custom.model.kind, custom.model.saved) == ("custom", None)


def test_a_classifier_that_memorises_noise_is_corrected_to_chance():
    frame = cohort().assign(died=np.random.default_rng(5).random(900) < 0.3)
    results = small(frame, bootstrap=20, options={"classifier": KNeighborsClassifier(10, weights="distance")})
    assert results.performance["apparent"].auc.estimate > 0.95
    assert results.performance["corrected"].auc.estimate == approx(0.5, abs=0.05)


@pytest.mark.parametrize("kind", ["random-forest", "gradient-boosting"])
def test_trees_are_seeded_and_explained(kind):
    first, second = (small(bootstrap=2, predictors=["age", "sex"], model={"kind": kind}) for _ in range(2))
    assert first.performance == second.performance
    assert 0.6 < first.performance["corrected"].auc.estimate < first.performance["apparent"].auc.estimate
    assert next(iter(first.explanation.importance)) == "age"
    example = first.explanation.example
    assert example.typical_risk + sum(part.contribution for part in example.contributions) == approx(example.risk)


def test_a_classifier_without_risks_is_refused():
    with pytest.raises(CvauditError, match="predict_proba"):
        small(options={"classifier": LinearSVC()})


def test_a_classifier_that_cannot_predict_is_named():
    with pytest.raises(CvauditError, match="KNeighborsClassifier raised ValueError"):
        small(options={"classifier": KNeighborsClassifier(5000)})
