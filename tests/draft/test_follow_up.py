"""`init` never takes a censored outcome for a binary one in silence."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvaudit.errors import CvauditError
from cvaudit.gate.heuristics.time_names import TimeName, time_name, time_unit
from tests.draft.drafting import Drafted

ROWS = 600
RNG = np.random.default_rng(5)
AGE = RNG.integers(40, 90, ROWS)
TO_DEATH = RNG.exponential(1500 * np.exp(-0.04 * (AGE - 65))).round() + 1
TO_RIVAL = RNG.exponential(3000, ROWS).round() + 1
TO_CLOSE = RNG.integers(300, 2500, ROWS)
DAYS = np.minimum(TO_DEATH, TO_CLOSE)
DIED = (TO_DEATH <= TO_CLOSE).astype(int)
STATUS = np.where(TO_RIVAL < DAYS, 2, DIED)
STAY = RNG.geometric(0.12, ROWS)
ONE_YEAR = {"follow_up": "futime", "horizon": 365}


def cohort(**columns):
    return pd.DataFrame({"age": AGE, "died": DIED} | columns)


def with_status(censored, event, competing):
    return cohort(futime=np.minimum(DAYS, TO_RIVAL), died=np.array([censored, event, competing])[STATUS])


@pytest.mark.parametrize(
    "name",
    [
        "futime",
        "LENFOL",
        "fu_months",
        "Follow-up (years)",
        "OS.time",
        "PFS",
        "survdays",
        "days_to_death",
        "TIMECVD",
        "t2e",
        "person_years",
        "TimeToEvent",
        "cvd_days",
        "Nachbeobachtungszeit",
        "time to first stroke",
    ],
)
def test_usual_names_of_follow_up_are_known(name):
    assert time_name(name, None, "cvd") is TimeName.FOLLOW_UP


@pytest.mark.parametrize(
    "name",
    [
        "LOS",
        "time_in_hospital",
        "icu_days",
        "Age at follow-up",
        "protime",
        "pack_years",
        "YEAR",
        "followup_sbp",
        "surv2m",
        "survival_status",
        "days_since_onset",
        "time_to_discharge",
        "day30",
        "DOS",
    ],
)
def test_other_names_are_not(name):
    assert time_name(name, None, "cvd") in (TimeName.SOMETHING_ELSE, TimeName.SILENT)


@pytest.mark.parametrize("name", ["monos", "Total monos", "osmo", "osmos", "fumo", "mod"])
def test_a_syllable_beside_a_letter_or_two_is_no_unit_of_time(name):
    assert time_name(name, None, "d") is TimeName.SILENT


@pytest.mark.parametrize("name", ["os_mo", "OS (mos)", "osmonths", "fuyrs", "lenfu", "pfsmo", "survmos", "mon_os"])
def test_short_words_still_name_follow_up_where_they_cannot_be_a_syllable(name):
    assert time_name(name, None, "d") is TimeName.FOLLOW_UP


def test_a_label_settles_a_doubtful_name():
    assert time_name("days", "Length of stay", "y") is TimeName.SOMETHING_ELSE
    assert time_name("v17", "Months of follow-up", "y") is TimeName.FOLLOW_UP
    assert time_unit(None, "v17", "Months of follow-up") == "months"


@given(st.text(max_size=30), st.text(max_size=10))
def test_an_age_is_never_follow_up(rest, outcome):
    assert time_name(f"age {rest}", None, outcome) is TimeName.SOMETHING_ELSE


@pytest.mark.parametrize(
    "columns",
    [{"futime": DAYS}, {"T": DAYS}, {"years": DAYS / 365}, {"days_x": DAYS}, {"v9": np.minimum(TO_DEATH, 1500)}],
    ids=lambda columns: next(iter(columns)),
)
def test_init_asks_and_writes_nothing(tmp_path, columns):
    died = {"died": (TO_DEATH < 1500).astype(int)} if "v9" in columns else {}
    with pytest.raises(CvauditError, match=f"{next(iter(columns))} looks like follow-up time.*--follow-up none"):
        Drafted(cohort(**columns, **died), tmp_path)
    assert not (tmp_path / "schema.yaml").exists()


def test_it_does_not_ask_about_a_stay_an_age_a_stage_or_a_time_that_only_events_have(tmp_path):
    frame = cohort(los=DAYS, days=STAY, years=AGE[::-1], T=1 + AGE % 4, days_to_death=np.where(DIED, DAYS, np.nan))
    draft = Drafted(frame, tmp_path)
    assert draft.schema.follow_up is None
    assert "days_to_death" not in draft.plan.predictors


def test_with_no_follow_up_the_time_is_no_predictor_and_censoring_is_pointed_out(tmp_path):
    draft = Drafted(cohort(years=DAYS / 365), tmp_path, follow_up="none")
    assert (list(draft.plan.predictors), draft.plan.model.kind, draft.plan.horizon) == (["age"], "logistic", None)
    assert "Going by years, some patients were not followed to the end" in draft.said


def test_a_draft_with_follow_up_has_no_other_time_or_its_flag_among_its_predictors(tmp_path):
    first = np.minimum(DAYS, TO_RIVAL)
    frame = cohort(fu_days=DAYS, a=DAYS / 7, b=first, c=(first < DAYS).astype(int), smoker=AGE % 2)
    frame["d"] = (DAYS * np.resize([0.2, 0.9, 0.05], ROWS)).round()
    draft = Drafted(frame, tmp_path, follow_up="FU_DAYS", horizon=365)
    assert (draft.schema.follow_up, draft.columns["fu_days"].unit) == ("fu_days", "days")
    assert (list(draft.plan.predictors), draft.plan.model.kind, draft.plan.horizon) == (["age", "smoker"], "cox", 365)
    assert f"by which {((DAYS <= 365) & (DIED == 1)).sum()} rows had the event" in draft.said


def test_the_time_to_an_early_event_is_no_predictor(tmp_path):
    days = DAYS + 30
    to_response = np.resize(np.arange(10.0, 31), ROWS)
    frame = cohort(futime=days)
    frame["crtime"] = np.where((days < 400) & (AGE % 4 > 0), np.nan, to_response)
    frame["reaction_time"] = np.where(AGE % 4 == 0, np.nan, to_response[::-1] / 3)
    assert list(Drafted(frame, tmp_path, **ONE_YEAR).plan.predictors) == ["age", "reaction_time"]


@pytest.mark.parametrize(
    ("codes", "options"),
    [
        (("0", "1", "2"), {"present": ["1"]}),
        (("0", "2", "1"), {"present": ["2"]}),
        (("0", "1", "2"), {"competing": ["2"]}),
        (("2", "1", "3"), {"present": ["1"], "competing": ["3"]}),
        (("alive", "relapse", "died"), {"present": ["relapse"]}),
    ],
)
def test_a_status_with_a_competing_value(tmp_path, codes, options):
    draft = Drafted(with_status(*codes), tmp_path, **ONE_YEAR, **options)
    column = draft.columns["died"]
    assert (*column.absent, *column.present, *column.competing) == codes
    assert f"is {codes[2]}, in {(STATUS == 2).sum()} rows" in draft.said


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (with_status(0, 1, 2), {}, "--present. Also, futime looks like follow-up time"),
        (with_status(0, 1, 2), ONE_YEAR, "Name the event's value with --present"),
        (with_status(2, 1, 3), ONE_YEAR | {"present": ["1"]}, "Name with --competing"),
        (with_status(0, 1, 2), ONE_YEAR | {"competing": ["3"]}, "No row of died is '3'"),
        (with_status(0, 1, 2), {"follow_up": "none", "competing": ["2"]}, "--competing: It has no meaning"),
        (cohort(futime=DAYS), {"follow_up": "futime"}, "Add --horizon"),
        (cohort(futime=DAYS), {"horizon": 365}, "--horizon: It has no meaning"),
        (cohort(futime=DAYS), ONE_YEAR | {"horizon": -1}, "above 0"),
        (cohort(futime=DAYS / 365), ONE_YEAR, "Nobody was followed for so long"),
        (cohort(futime=DAYS + 400), ONE_YEAR, "Nobody had the event so soon"),
        (cohort(futime=np.where(DIED, DAYS, np.nan)), ONE_YEAR, "Most rows without the event have no time"),
        (cohort(futime="2020-01-31"), ONE_YEAR, "must be a number"),
    ],
)
def test_what_cannot_be_drafted_is_refused(tmp_path, frame, options, message):
    with pytest.raises(CvauditError, match=message):
        Drafted(frame, tmp_path, **options)


def test_times_of_zero_stay_and_a_code_for_unknown_does_not_block(tmp_path):
    days = np.concatenate([np.zeros(40), np.full(15, -99), DAYS[55:]])
    draft = Drafted(cohort(futime=days), tmp_path, **ONE_YEAR)
    assert draft.columns["futime"].missing == ("-99",)
    assert set(draft.queries().problem) == {"missing: no follow-up time"}
