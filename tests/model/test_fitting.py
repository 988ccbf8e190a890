import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cvaudit.errors import CvauditError
from cvaudit.model.fit import fit
from cvaudit.model.folds import assign_folds
from cvaudit.model.inference import infer
from cvaudit.model.mice import impute
from cvaudit.outcomes.binary.logistic import LogisticLikelihood, expit
from cvaudit.solvers.likelihood import Penalty
from cvaudit.solvers.newton import PATH, Newton
from tests.model.harness import binary, developed, small
from tests.support import cohort

SEEDS = st.integers(0, 10_000)
CURVED = {"age": {"spline": 4}, "site": {}, "smoker": {}, "urea": {"transform": "log1p", "spline": 3}}


def gappy(seed=1, rows=300):
    frame = cohort(rows, seed)[["age", "site", "smoker", "urea", "died"]]
    gaps = np.random.default_rng(seed).random((rows, 2)) < 0.1
    return frame.assign(site=frame.site.mask(gaps[:, 0]), smoker=frame.smoker.mask(gaps[:, 1]))


@given(SEEDS, st.sampled_from([{"kind": "ridge", "C": 0.5}, {"kind": "lasso", "lambda": 0.01}, {"kind": "firth"}]))
def test_weights_give_the_fit_of_the_resample_written_out(seed, model):
    frame, rng = gappy(seed), np.random.default_rng(seed)
    recipe = {
        "predictors": CURVED,
        "interactions": [["age", "smoker"]],
        "missing": {"indicators": True},
        "model": model,
    }
    rows, built = rng.integers(300, size=300), developed(frame, "died", **recipe)
    weighted = fit(built.problem, np.bincount(rows, minlength=300) * 1.0, rng, built.fitted.coefficients)
    written_out = developed(frame.iloc[rows].reset_index(drop=True), "died", **recipe)
    assert weighted.risks(built.problem) == approx(written_out.scorer.predict(frame), abs=1e-5)


@given(SEEDS, st.floats(0.01, 30), st.floats(0, 5))
def test_a_penalised_solution_meets_the_optimality_conditions(seed, lasso, ridge):
    rng = np.random.default_rng(seed)
    x = np.vstack([np.ones(80), rng.normal(size=(12, 80)) + 3 * rng.normal(size=80)])
    x[5] = x[4]
    likelihood = LogisticLikelihood(x, (rng.random(80) < expit(x[1] - x[2])) * 1.0, rng.integers(1, 4, 80) * 1.0)
    beta = Newton(likelihood).minimise(likelihood.null(), Penalty(ridge, lasso))
    gradient = likelihood.gradient(expit(beta @ x))
    pull, used = gradient[1:] - ridge * beta[1:], beta[1:] != 0
    assert gradient[0] == approx(0, abs=1e-4)
    assert pull[used] == approx(lasso * np.sign(beta[1:][used]), abs=1e-4)
    assert (np.abs(pull[~used]) <= lasso + 1e-4).all()


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_ridge_is_scikit_learns(class_weight):
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    frame = cohort()[["age", "urea", "died"]]
    ridge = LogisticRegression(C=0.1, solver="newton-cholesky", tol=1e-12, class_weight=class_weight)
    peer = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler(), ridge)
    expected = peer.fit(frame[["age", "urea"]], frame.died).predict_proba(frame[["age", "urea"]])[:, 1]
    model = {"kind": "ridge", "C": 0.1, "class_weight": class_weight}
    assert developed(frame, "died", model=model, missing={"indicators": True}).scorer.predict(frame) == approx(expected)


@pytest.mark.parametrize(
    ("score", "scoring", "factor"),
    [("auc", "roc_auc", 1), ("deviance", "neg_log_loss", -2), ("brier", "neg_brier_score", -1)],
)
def test_tuning_is_cross_validation_of_the_whole_pipeline(score, scoring, factor):
    from sklearn.model_selection import PredefinedSplit, cross_val_score

    from cvaudit import RiskClassifier

    frame = gappy()
    tuned = developed(
        frame, "died", predictors=CURVED, model={"kind": "lasso", "folds": 4, "score": score}
    ).fitted.tuned
    folds = assign_folds(np.arange(300), binary(frame.died), np.ones(300), 4, np.random.default_rng(1))
    fixed = RiskClassifier({"kind": "lasso", "lambda": tuned.grid[12]}, CURVED)
    scores = cross_val_score(fixed, frame.drop(columns="died"), frame.died, cv=PredefinedSplit(folds), scoring=scoring)
    assert tuned.scores[12] == approx(factor * np.average(scores, weights=np.bincount(folds)), abs=1e-4)


@given(SEEDS)
def test_a_persons_rows_share_a_fold(seed):
    rng = np.random.default_rng(seed)
    people, y = rng.integers(60, size=200), (rng.random(200) < 0.3) * 1.0
    weights = rng.integers(3, size=60)[people] * 1.0
    folds = assign_folds(people, binary(y), weights, 5, rng)
    assert pd.Series(folds).groupby(people).nunique().max() == 1
    assert ((folds >= 0) == (weights > 0)).all()


def separated():
    frame = cohort()
    return frame.assign(smoker=frame.index.isin(frame.index[frame.died == 1][:3]).astype(int))


def test_separation_stops_plain_logistic_regression():
    with pytest.raises(CvauditError, match=r"study.yaml.*Separation: for some values of 'smoker', every.*firth.*ridge"):
        small(separated())


def test_separation_by_a_missingness_indicator_names_the_indicator():
    frame = cohort()
    frame.loc[frame.index[frame.died == 1][:3], "age"] = np.nan
    with pytest.raises(CvauditError, match=r"missingness indicator of 'age', every.*'indicators: false'") as caught:
        small(frame, missing={"indicators": True})
    assert "some values" not in str(caught.value)
    assert small(frame, missing={"indicators": False})


def test_firth_under_separation_agrees_with_firthmodels():
    from firthmodels import FirthLogisticRegression

    frame = separated()[["age", "smoker", "died"]]
    built = developed(frame, "died", model={"kind": "firth"})
    peer, limits = (
        FirthLogisticRegression().fit(frame[["age", "smoker"]], frame.died),
        infer(built.problem, built.fitted),
    )
    assert built.fitted.coefficients[1:] == approx(peer.coef_, abs=1e-3)
    assert np.c_[limits.low, limits.high][1:] == approx(peer.conf_int(method="pl")[:2], abs=1e-2)
    assert built.scorer.predict(frame).mean() == approx(frame.died.mean())


def test_a_level_with_one_patient_fails_no_replicate():
    frame = cohort().assign(site=["West"] + ["North", "South", "East"] * 299 + ["North"] * 2)
    results = small(frame, bootstrap=30, predictors=["age", "site"], model={"kind": "ridge", "C": 1})
    assert (results.bootstrap.used, results.bootstrap.failed) == (30, 0)
    assert 0.4 < results.model.terms[-1].selected < 0.9


def test_a_predictor_blank_throughout_a_resample_shifts_no_other():
    frame = cohort()[["urea", "age", "died"]]
    built = developed(frame, "died", predictors={"urea": {"spline": 3}, "age": {}})
    blank = frame.urea.isna().to_numpy()
    alone = developed(frame[blank][["age", "died"]], "died").fitted.coefficients
    assert fit(built.problem, blank * 1.0, np.random.default_rng(1)).coefficients == approx([alone[0], 0, 0, alone[1]])


def test_tied_knots_leave_a_predictor_linear():
    frame = cohort()
    model = small(frame.assign(urea=frame.urea.where(frame.index % 6 == 0, 5)), predictors=CURVED).model
    assert "urea" in model.coefficients and "urea'" not in model.coefficients
    assert model.notes == ("Urea enters linearly: its recorded values are too few or too tied to place knots.",)


def test_knots_come_from_recorded_values():
    frame = cohort()
    frame["urea"] = frame.urea.where(frame.index % 5 == 0)
    (use,) = small(frame, predictors={"urea": {"spline": 3}}).model.predictors
    assert use.knots == approx(frame.urea.quantile([0.1, 0.5, 0.9]).tolist())


def test_a_doubled_predictor_is_named_and_has_no_effect():
    frame = cohort()
    model = small(frame.assign(days=frame.age * 2), predictors=["age", "days", "smoker"]).model
    assert model.coefficients == approx(small(predictors=["age", "smoker"]).model.coefficients | {"days": 0})
    assert "'days' is a combination of earlier terms" in model.notes[0]
    assert model.terms[2].coefficient.low is None


def negative_urea():
    frame = cohort()
    frame.loc[3, "urea"] = -5
    return frame


@pytest.mark.parametrize(
    ("frame", "changes", "message"),
    [
        (negative_urea, {}, "implausible values of 'urea'.*implausible: missing"),
        (
            negative_urea,
            {"implausible": "keep"},
            "'urea' has values for which log1p is undefined.*implausible: missing",
        ),
        (lambda: cohort().assign(urea=np.nan), {}, "'urea' has no recorded value"),
        (lambda: cohort().assign(died=[1, 1] + [0] * 898), {}, "at least 3 rows with the outcome"),
        (cohort, {"eligibility": "age > 200"}, r"\(eligibility\): No row is eligible"),
        (
            cohort,
            {"validation": {"cohorts": {"late": {"kind": "temporal", "where": "age > 200"}}}},
            "late.*No eligible row",
        ),
        (cohort, {"validation": {"cohorts": {"late": {"kind": "temporal", "where": "age > 0"}}}}, "Every eligible row"),
        (
            lambda: cohort(8).assign(died=[0, 1] * 4),
            {"predictors": ["age", "urea", "days", "score", "site", "exit", "sex", "smoker"]},
            "more parameters than",
        ),
        (cohort, {"example": {"days": 3}}, "'days' is not a predictor"),
        (cohort, {"example": {"age": 300}}, "not a plausible value of 'age'"),
    ],
)
def test_what_cannot_be_fitted_says_what_to_change(frame, changes, message):
    with pytest.raises(CvauditError, match=message):
        small(frame(), **changes)


def test_imputed_values_are_recorded_ones_and_follow_the_other_columns():
    rng = np.random.default_rng(1)
    level = rng.integers(3, size=3000)
    # The middle level is the odd one out, so that treating levels as ordered would fail.
    truth = np.array(
        [level, (level == 1) * 4 + rng.normal(size=3000), rng.random(3000) < 0.2 + 0.6 * (level == 2)], float
    )
    values = np.where(rng.random(truth.shape) < 0.2, np.nan, truth)
    completed, _ = impute(values, [3, 0, 0], (rng.random((1, 3000)) < 0.3) * 1.0, 10, rng)
    gaps = np.isnan(values)
    assert (completed[~gaps] == values[~gaps]).all()
    assert all(np.isin(filled, recorded).all() for filled, recorded in zip(completed, values, strict=True))
    assert ((completed[0] == 1) == (level == 1))[gaps[0] & ~gaps[1]].mean() > 0.9
    assert np.bincount(completed[0, gaps[0]].astype(int)) / gaps[0].sum() == approx([1 / 3] * 3, abs=0.07)
    assert completed[1, gaps[1]].std() == approx(truth[1].std(), rel=0.1)


def test_after_imputation_a_gap_is_scored_without_the_outcome():
    frame = gappy()
    built = developed(frame, "died", missing={"method": "mice"})
    assert built.scorer.predict(frame.drop(columns="died")) == approx(built.fitted.risks(built.problem))


KINDS = [
    {"kind": "logistic"},
    {"kind": "firth"},
    {"kind": "ridge", "folds": 3},
    {"kind": "elastic-net", "folds": 3, "score": "auc"},
]


@given(SEEDS, st.integers(6, 70), st.sampled_from(KINDS), st.sampled_from(["median", "mice", "complete-case"]))
def test_any_small_cohort_gives_results_or_a_refusal(seed, rows, model, method):
    frame = cohort(rows, seed).assign(died=np.random.default_rng(seed).permutation(rows) % (2 + seed % 5) == 0)
    missing = {"method": method, "indicators": True, "imputations": 2, "cycles": 1}
    validation = {
        "clusters": "sex",
        "recalibrate": "slope",
        "cohorts": {"west": {"kind": "geographic", "where": "site == West"}},
    }
    try:
        results = small(
            frame,
            bootstrap=3,
            model=model,
            missing=missing,
            predictors=CURVED if seed % 2 else ["age", "urea"],
            subgroups=["sex", "age"],
            validation=validation,
        )
    except CvauditError as error:
        assert error.remedy
    else:
        assert results.bootstrap.used + results.bootstrap.failed == 3


@pytest.mark.parametrize("seed", range(6))
def test_firth_converges_with_nearly_collinear_terms(seed):
    frame = cohort(40, seed)[["age", "urea", "died"]].assign(died=np.arange(40) % 3 == 0)
    predictors = {"age": {"spline": 5}, "urea": {"spline": 3}}
    built = developed(frame, "died", predictors=predictors, interactions=[["age", "urea"]], model={"kind": "firth"})
    assert built.scorer.predict(frame).mean() == approx(frame.died.mean())


@pytest.mark.parametrize("own_spread", [1, 1e-2, 1e-4, 0], ids=["apart", "close", "nearly doubled", "doubled"])
def test_a_rough_hessian_leaves_a_path_where_it_was(own_spread):
    rng = np.random.default_rng(3)
    x = np.vstack([np.ones(400), rng.normal(size=(8, 400))])
    x[2] = x[1] + own_spread * x[2]
    likelihood = LogisticLikelihood(x, (rng.random(400) < expit(x[1] - x[3])).astype(float), np.ones(400))

    def predictions(precision):
        newton, solutions = Newton(likelihood), [likelihood.null()]
        for lasso in np.geomspace(50, 0.01, 40):
            solutions.append(newton.minimise(solutions[-1], Penalty(lasso=lasso), precision))
        return np.array(solutions) @ x

    assert predictions(PATH) == approx(predictions(PATH._replace(is_rough=False)), abs=1e-8)
