"""What a monitoring report says of rows and values that it could not use, and of what it compares with."""

import lxml.html
import numpy as np
import pandas as pd
import pytest

import cvaudit
from cvaudit.monitoring import cusum
from tests.monitoring.later import COLUMNS, patients, run_on, watch
from tests.support import write_yaml

FOR_ELIGIBILITY = {
    "hb": {"type": "number", "min": 2, "max": 25},
    "year": {"type": "integer"},
    "ward": {"type": "text"},
    "seen": {"type": "date"},
}


def admitted(rows, seed, **options):
    frame = patients(rows, seed, **options)
    hb = np.random.default_rng(seed + 100).normal(12, 2, rows).round(1)
    return frame.assign(hb=hb, year=frame.admitted.dt.year, ward="East", seen=frame.admitted)


DEVELOPMENT = admitted(1500, seed=1, start="2024-01-01")


def four_months():
    return admitted(1200, seed=2, first_id=10_000, days=120)


def sounded(audit):
    return [(alarm.code, alarm.column, alarm.period) for alarm in audit.results.monitoring.alarms]


def text_of(folder):
    page = lxml.html.fromstring((folder / "report.html").read_text("utf-8"))
    return " ".join(page.text_content().split())


def pack_text(audit, tmp_path):
    return text_of(cvaudit.release(audit.folder, tmp_path / "pack", formats="html").folder)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(cusum, "SIMULATED_YEARS", 300)


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr("cvaudit.report.publish._template_for", lambda results: "check.html.j2")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_on(
        tmp_path_factory.mktemp("run"),
        DEVELOPMENT,
        {"columns": COLUMNS | FOR_ELIGIBILITY, "gate": {"max_implausible": 0.5}},
        derived={"hb_per_litre": "hb * 10"},
        eligibility=["age >= 18", "hb_per_litre >= 70", "year >= 2020", "ward != West", "seen >= 2020-01-01"],
        implausible="missing",
    )


def test_the_passing_of_time_in_eligibility_s_columns_raises_no_alarm(run, undrawn):
    audit = watch(run, four_months())
    assert sounded(audit) == []
    assert audit.results.monitoring.only_for_eligibility == ("ward", "seen", "hb")


def test_a_stopped_feed_of_eligibility_sounds_and_its_months_are_not_called_empty(run, tmp_path):
    frame = four_months()
    frame = frame[frame.admitted.dt.month != 2]
    in_april = frame.admitted.dt.month == 4
    audit = watch(run, frame.assign(hb=frame.hb.mask(in_april)))
    assert sounded(audit) == [("missing-shift", "hb", "2025-04")]
    reason = "Could not be judged on: hb_per_litre >= 70"
    assert f"Every row of 2025-04 was left out. {reason} ({in_april.sum()} rows)." in audit.summary()
    text = text_of(audit.folder)
    assert "Every row of 2025-04 was left out. Could not be judged on" in text
    assert "There were no patients in 2025-02." in text
    assert "hb, which eligibility reads" in text and "The model fills gaps in" not in text

    shown = pack_text(audit, tmp_path)
    assert "No patient was monitored in 2025-02 and 2025-04." in shown
    assert "no patients" not in shown and "hb, which eligibility reads" in shown
    assert "In 2025-04" in text and "In 2025-04" not in shown  # the alarm rests on rows that the pack does not count


def test_a_new_unit_in_a_column_of_eligibility_sounds(run, undrawn):
    frame = four_months()
    frame.loc[frame.admitted >= "2025-04", "hb"] *= 0.62
    assert sounded(watch(run, frame)) == [("distribution-shift", "hb", "2025-04")]


def test_a_month_of_the_run_s_own_patients_is_not_called_empty(run, undrawn):
    frame = four_months()
    returned = DEVELOPMENT[:30].assign(admitted=pd.Timestamp("2025-02-10"))
    monitoring = watch(run, pd.concat([frame[frame.admitted.dt.month != 2], returned])).results.monitoring
    assert monitoring.empty_months == []
    assert monitoring.reasons_in_left_out_months == {"A patient of the development data": 30}


def test_many_implausible_values_are_counted_and_come_before_other_advice(run, tmp_path):
    frame = four_months()
    in_april = frame.admitted >= "2025-04"
    frame.loc[in_april, "lab"] += 200
    frame.loc[frame.index[~in_april][:2], "age"] = 999
    audit = watch(run, frame)
    monitoring = audit.results.monitoring
    set_aside = (in_april & (frame.hb >= 7)).sum()
    assert {name: values.rows for name, values in monitoring.implausible.items()} == {"age": 2, "lab": set_aside}
    assert monitoring.overall.incomplete == set_aside + 2
    assert (monitoring.columns["lab"].missing, monitoring.columns["lab"].implausible) == (0, in_april.sum())
    assert monitoring.often_implausible == ("lab",)
    assert sounded(audit) == [("implausible-shift", "lab", "2025-04")]
    assert "Implausible values of age, set aside and filled in: 2 rows (0.2%)." in audit.summary()
    text = text_of(audit.folder)
    assert f"Many values of lab were implausible, and were set aside and filled in: {set_aside} rows" in text
    assert "There were many in 2025-04." in text and "age in 2 rows (0.2%)" in text
    assert "What to do next First ask the data manager why so many values are implausible" in text

    shown = pack_text(audit, tmp_path)
    assert "Many values of lab were implausible, and were set aside and filled in. The risks" in shown
    assert "age in 2 rows" not in shown


def test_implausible_values_in_a_column_of_eligibility_sound(run, undrawn):
    frame = four_months()
    frame.loc[frame.admitted >= "2025-04", "hb"] *= 10
    assert sounded(watch(run, frame)) == [("implausible-shift", "hb", "2025-04")]


@pytest.mark.parametrize(("setting", "fate"), [("missing", "set aside and filled in"), ("keep", "used as they are")])
def test_values_beyond_the_model_s_reach_are_counted(tmp_path, undrawn, setting, fate):
    run = run_on(tmp_path, patients(600, 1), {"columns": COLUMNS | {"age": {"type": "number"}}}, implausible=setting)
    frame = patients(200, 2, first_id=10_000, days=30)
    audit = watch(run, frame.assign(age=frame.age * 365))
    monitoring = audit.results.monitoring
    assert monitoring.columns["age"].implausible == 200
    assert f"Implausible values of age, {fate}: 200 rows (100.0%)." in audit.summary()


def test_a_given_model_is_compared_with_its_evaluation_cohort(run, tmp_path):
    evaluated = patients(1500, seed=3, first_id=5000)
    evaluated.drop(columns=["admitted", "true_risk"]).to_csv(tmp_path / "data.csv", index=False)
    write_yaml(tmp_path / "schema.yaml", {"id": "stay", "outcome": "died", "columns": COLUMNS})
    model = {"kind": "given", "file": str(run / "model.json")}
    write_yaml(tmp_path / "study.yaml", {"title": "Given", "schema": "schema.yaml", "data": "data.csv", "model": model})
    given = cvaudit.run(tmp_path / "study.yaml", out=tmp_path / "audit", formats="html", bootstrap=0, jobs=1).folder
    frame = patients(2000, seed=4, first_id=10_000, days=60)
    frame["died"] = frame.died.array[::-1]
    audit = watch(given, pd.concat([frame, evaluated[:20]]))
    assert "Left out, 20 rows. A patient of the evaluation cohort." in audit.summary()
    for text in (text_of(audit.folder), pack_text(audit, tmp_path)):
        assert "In the evaluation cohort there were" in text and "worse than in the evaluation cohort" in text
        assert "Patients of the evaluation cohort were looked for" in text
        assert "Data of the model's run" in text
        assert "The patients on whom the model was developed could not be looked for" in text
        assert "in development" not in text.lower() and "development data" not in text


def test_a_repeated_alarm_gives_its_number_for_its_first_month_alone(run, tmp_path):
    frame = four_months()
    in_march = frame.admitted.dt.month == 3
    frame.loc[(in_march & (frame.index % 2 == 0)) | (frame.admitted >= "2025-04"), "lab"] = np.nan
    audit = watch(run, frame)
    summary = "In 2025-03: The share of lab that is missing has changed since the baseline"
    share = frame.lab[in_march].isna().mean()
    assert f"{summary}: from 0.0% to {share:.1%}. It sounded again in 2025-04." in text_of(audit.folder)
    assert f"{summary}. It sounded again in 2025-04." in pack_text(audit, tmp_path)


def test_the_notes_keep_reasons_apart_and_say_whom_the_case_mix_lacks(run):
    frame = four_months()
    frame = frame[frame.admitted.dt.month != 2]
    text = text_of(watch(run, frame.assign(died=frame.died.mask(frame.admitted >= "2025-04"))).folder)
    assert "Not estimable where no patient was monitored; and where too many outcomes are pending." in text
    assert "The later one is described without any patients of the development data" in text
