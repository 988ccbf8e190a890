import numpy as np
import pytest

import cvaudit
from cvaudit.appraisal.appraise import appraise
from cvaudit.study.answers import Answers
from tests.support import cohort, write_study


def fired(results):
    return {check.code for check in results.review}


def reviewed(tmp_path, data=None, **changes):
    return cvaudit.run(write_study(tmp_path, data, **changes), out=tmp_path / "audit", formats="html").results


def test_a_sound_study_fires_only_what_it_lacks(plain_run):
    assert fired(plain_run.results) == {"fairness-not-assessed", "much-single-imputation", "no-external-validation"}
    assert "ready for clinical use" not in plain_run.results.conclusion


def test_a_small_study_of_noise(tmp_path):
    data = cohort(120).assign(died=np.random.default_rng(3).permutation(120) < 30).astype({"died": int})
    results = reviewed(tmp_path, data, thresholds=[0.01, 0.9])
    assert {"sample-too-small", "no-better-than-null", "no-net-benefit"} <= fired(results)
    assert (results.checklists.probast["4.1"].answer, results.checklists.probast_overall) == ("N", "high")
    assert "30 events for 4 parameters" in results.checklists.probast["4.1"].reason
    assert "exploratory" in results.conclusion


def test_a_model_of_ordering_habits_with_a_reversed_sign(tmp_path):
    data = cohort()
    data.loc[(data.died == 0) & (data.index % 3 > 0), "urea"] = np.nan
    data["exit"] = np.where(data.died == 1, "transfer", "home")
    predictors = {"age": {"expect": "lower"}, "smoker": {}, "urea": {}}
    results = reviewed(tmp_path, data, predictors=predictors, missing={"indicators": True}, subgroups=["exit"])
    assert {"relies-on-missingness", "unexpected-direction", "subgroup-one-class"} <= fired(results)


def test_a_leaking_predictor_voids_the_conclusion(tmp_path):
    data = cohort()
    results = reviewed(
        tmp_path,
        data.assign(days=data.days + 40 * data.died),
        predictors=["age", "days"],
        model={"kind": "ridge", "C": 1},
    )
    assert "outcome-leak" in fired(results) and "should not be relied on" in results.conclusion
    assert results.checklists.probast["2.3"].answer == "PN"


def test_weights_and_a_thin_validation_cohort(full_run):
    assert "class-weights-miscalibrate" in fired(full_run.results)
    assert ("few-validation-events" in fired(full_run.results)) == (full_run.results.performance["later"].events < 100)


@pytest.mark.parametrize(("failed", "expected"), [(10, False), (11, True)])
def test_failed_replicates(plain_run, failed, expected):
    bootstrap = plain_run.results.bootstrap.model_copy(update={"tried": 200, "used": 200 - failed, "failed": failed})
    results = appraise(plain_run.results.model_copy(update={"bootstrap": bootstrap}), Answers())
    assert ("failed-replicates" in fired(results)) == expected
    assert results.checklists.probast["4.8"].answer == ("PN" if expected else "Y")
