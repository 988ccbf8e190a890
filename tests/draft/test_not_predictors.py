"""Extracts whose rows are not patients, and columns that say nothing of the patient."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from cvaudit.errors import CvauditError
from tests.draft.drafting import Drafted, patients

ROWS = 400
RNG = np.random.default_rng(8)
AGE = RNG.integers(40, 90, ROWS)
DAYS = RNG.integers(30, 2000, ROWS)
DIED = (RNG.random(ROWS) < 0.4).astype(int)
EARLIER = (DAYS * RNG.uniform(0.1, 0.9, ROWS)).round()
IS_LATE = RNG.random(ROWS) < 0.4


def followed(**columns):
    return pd.DataFrame({"id": np.arange(ROWS) + 1, "age": AGE, "stop": DAYS, "died": DIED} | columns)


def in_intervals(start):
    """Some patients' follow-up is split in two. The rows are in no order."""
    first = followed(**{start: 0}, stop=np.where(IS_LATE, EARLIER, DAYS), died=DIED * ~IS_LATE)
    second = followed(**{start: EARLIER})[IS_LATE]
    return pd.concat([first, second]).sample(frac=1, random_state=1)


def assert_cannot_run(draft, cause):
    assert cause in draft.said
    comments = " ".join(line.lstrip("# ") for line in draft.files.study.read_text("utf-8").splitlines())
    assert cause in comments
    with pytest.raises(CvauditError, match="no predictors"):
        _ = draft.plan
    assert draft.gate.verdict != "block"


@pytest.mark.parametrize(
    ("start", "options"),
    [
        ("tstart", {"follow_up": "stop", "horizon": 365}),
        ("v3", {"follow_up": "stop", "horizon": 365}),
        ("t0", {"follow_up": "none"}),
    ],
)
def test_start_stop_data_are_named_and_not_modelled(tmp_path, start, options):
    draft = Drafted(in_intervals(start), tmp_path, **options)
    assert_cannot_run(draft, "start-stop (counting-process) data")
    assert f"from {start} to stop" in draft.said


@pytest.mark.parametrize(("entry", "stop"), [("entry", "futime"), ("Start time", "stop"), ("age_at_entry", "exit_age")])
def test_late_entry_is_named_and_not_modelled(tmp_path, entry, stop):
    frame = followed(**{entry: EARLIER * IS_LATE}).rename(columns={"stop": stop})
    assert_cannot_run(Drafted(frame, tmp_path, follow_up=stop, horizon=365), "does not model late entry")


@pytest.mark.parametrize(
    "columns",
    [{"start": 0}, {"entry": DAYS[::-1]}, {"age_at_entry": RNG.integers(18, 30, ROWS)}, {"start_dose": AGE[::-1] // 4}],
    ids=lambda columns: next(iter(columns)),
)
def test_other_starts_are_not_late_entry(tmp_path, columns):
    draft = Drafted(followed(**columns), tmp_path, follow_up="stop", horizon=365)
    assert "age" in draft.plan.predictors and "Warning" not in draft.said


def test_two_eyes_followed_from_the_same_moment_are_not_intervals(tmp_path):
    frame = followed(id=np.arange(ROWS) // 2 + 1, copy=DAYS, score=RNG.integers(0, 20, ROWS))
    assert "age" in Drafted(frame, tmp_path, follow_up="stop", horizon=365).plan.predictors


def test_a_frequency_table_is_named_and_not_modelled(tmp_path):
    frame = pd.DataFrame(product(range(1, 7), "ABCD", ("Female", "Male"), (0, 1)), columns=["a", "b", "sex", "died"])
    assert_cannot_run(Drafted(frame.assign(Freq=RNG.integers(0, 60, len(frame))), tmp_path), "frequency table")


def test_a_patients_own_count_is_a_predictor(tmp_path):
    assert "frequency" in Drafted(patients(frequency=RNG.integers(0, 9, ROWS)), tmp_path).plan.predictors


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("subset", ["A", "B"]),
        ("is_train", [0, 1, 1]),
        ("grp", ["Training", "Training", "Test"]),
        ("v1", ["development set", "internal validation", "external"]),
        ("stratum", range(1, 40)),
        ("Year", range(57, 96)),
        ("dxyr", range(60, 90)),
        ("sample.yr", range(1995, 2004)),
        ("v2", range(2005, 2020)),
        ("year_of_birth", range(1930, 1990)),
        ("Month", range(1, 13)),
        ("admission month", ["spring", "summer", "autumn"]),
    ],
)
def test_a_column_about_the_study_or_the_calendar_is_left_out_and_named(tmp_path, name, cells):
    draft = Drafted(patients(**{name: list(cells)}), tmp_path)
    assert list(draft.plan.predictors) == ["age"]
    assert f"the study or the calendar, and not the patient: {name}." in draft.said


def test_lengths_of_time_and_results_of_tests_stay(tmp_path):
    columns = {
        "pack_year": RNG.integers(0, 60, ROWS),
        "smokeyrs": RNG.integers(0, 50, ROWS),
        "falls_per_month": RNG.integers(1, 12, ROWS),
        "birthweight": RNG.integers(1500, 4200, ROWS),
        "test": RNG.choice(["positive", "negative"], ROWS),
        "fixation": RNG.choice(["internal", "external"], ROWS),
    }
    assert list(Drafted(patients(**columns), tmp_path).plan.predictors) == [*columns, "age"]


def test_a_column_that_codes_another_again_is_left_out(tmp_path):
    sex = RNG.choice(["Female", "Male"], ROWS)
    nearly = np.where(np.arange(ROWS) < 20, 1, sex == "Male").astype(int)
    draft = Drafted(patients(sex=sex, code=(sex == "Female").astype(int), nearly=nearly), tmp_path)
    assert list(draft.plan.predictors) == ["sex", "nearly", "age"]
    assert "repeat another predictor in other codes: code." in draft.said


def test_a_name_that_ends_in_a_full_stop_is_given_no_second_one(tmp_path):
    frame = followed(**{"Pat. No.": np.arange(ROWS) + 500}).rename(columns={"stop": "Time.d."})
    draft = Drafted(frame, tmp_path, follow_up="Time.d.", horizon=365)
    assert "Pat. No." in draft.said and ".." not in draft.said
    for number, horizon in enumerate((None, 10**6)):
        (tmp_path / str(number)).mkdir()
        with pytest.raises(CvauditError, match=r"unit of Time\.d\.(?!\.)"):
            Drafted(frame, tmp_path / str(number), follow_up="Time.d.", horizon=horizon)


def test_the_age_at_the_end_of_follow_up_is_left_out(tmp_path):
    data = followed(age_last=np.floor(AGE + DAYS / 365.25 + RNG.random(ROWS)), sbp=RNG.normal(130, 15, ROWS).round())
    draft = Drafted(data, tmp_path, follow_up="stop", horizon=1000)
    assert list(draft.plan.predictors) == ["age", "sbp"]
    assert "it differs from age by the follow-up time" in draft.files.study.read_text("utf-8")
