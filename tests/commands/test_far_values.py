"""A value in the wrong unit is far on the scale on which the model uses it, in `predict` and the calculator alike."""

import json

import numpy as np
import pandas as pd
import pytest

import cvaudit
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.report.model_files import model_files
from tests.support import cohort, write_study

FAR = "far outside the values that the model saw"
TYPICAL = {"clotting": 11, "albumin": 3.5, "sodium": 140, "weight": 80, "height": 1.7}
LOGGED = {"transform": "log"}


def extract():
    frame = cohort()
    rng = np.random.default_rng(3)
    for name, value in TYPICAL.items():
        frame[name] = (value * rng.lognormal(0, 0.08, len(frame))).round(2)
    return frame


def run_on(folder, frame, **settings):
    columns = {name: {"type": "number"} for name in TYPICAL}
    columns["albumin"] |= {"min": 0}
    columns["weight"] |= {"min": 0, "max": 400}
    predictors = {"clotting": LOGGED, "albumin": LOGGED, "sodium": {"transform": "log1p"}, "bmi": LOGGED}
    study = write_study(folder, frame, columns, predictors=predictors, derived={"bmi": "weight / height^2"}, **settings)
    return cvaudit.run(study, out=folder / "audit", formats="html", bootstrap=0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_on(tmp_path_factory.mktemp("far"), extract())


def note_on(model, **change):
    return cvaudit.predict(model, pd.DataFrame([TYPICAL | change])).note[0]


def enter(tab, page, **change):
    tab.goto(page.as_uri())
    for name, value in (TYPICAL | change).items():
        tab.fill(f"[data-name={name}]", str(value))


CASES = [
    ({}, None),
    ({"clotting": 7}, None),
    ({"clotting": 1.1}, "clotting"),
    ({"clotting": 40}, "clotting"),
    ({"albumin": 0.04}, "albumin"),
    ({"sodium": 14}, "sodium"),
    ({"weight": 0.08}, "bmi"),
]


@pytest.mark.parametrize(("change", "far"), CASES)
def test_predict_notes_a_far_value(run, change, far):
    assert note_on(run.folder / "model.json", **change) == (f"{FAR}: {far}" if far else "")


@pytest.mark.parametrize(("change", "far"), CASES)
def test_the_calculator_refuses_the_same_values(run, tab, change, far):
    enter(tab, run.folder / "calculator.html", **change)
    assert (FAR in tab.inner_text("main").lower()) == bool(far)
    assert (tab.get_attribute("#risk", "data-risk") is None) == bool(far)


def test_a_low_value_that_development_had_is_not_far(tmp_path):
    frame = extract()
    frame.loc[0, "clotting"] = 1.1
    assert note_on(run_on(tmp_path, frame, implausible="keep").folder / "model.json", clotting=1.1) == ""


def test_a_model_that_does_not_record_its_reach_still_scores_a_far_value_and_says_so(run, tab, tmp_path):
    content = json.loads((run.folder / "model.json").read_bytes())
    for spec in content["inputs"]:
        del spec["reach"]
    saved = SavedModel.model_validate(content)
    results = run.results.model_copy(update={"model": run.results.model.model_copy(update={"saved": saved})})
    for name, file in model_files(results, None, {}).items():
        (tmp_path / name).write_bytes(file)

    assert note_on(tmp_path / "model.json", clotting=1.1) == f"{FAR}: clotting"
    enter(tab, tmp_path / "calculator.html", clotting=1.1)
    assert f"{FAR}: clotting" in tab.inner_text("#caveat").lower()
    assert tab.get_attribute("#risk", "data-risk")
