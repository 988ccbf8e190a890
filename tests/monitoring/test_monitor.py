"""`monitor` as a user meets it: a run, a later extract, and the folder that comes of them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cvaudit
from cvaudit.evidence.results import Results
from cvaudit.monitoring import cusum
from tests.monitoring.later import COLUMNS, HORIZON, followed, patients, run_on, watch
from tests.support import command, write_key

DEVELOPMENT = patients(3000, seed=1)


def year(rows=3600):
    return patients(rows, seed=2, first_id=10_000)


def sounded(audit):
    return [(first.code, first.period) for first, *_ in audit.results.monitoring.alarms_by_cause]


def text_of(folder):
    return " ".join((folder / "report.html").read_text("utf-8").split())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_on(tmp_path_factory.mktemp("run"), DEVELOPMENT, subgroups=["sex"])


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(cusum, "SIMULATED_YEARS", 500)


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr("cvaudit.report.publish._template_for", lambda results: "check.html.j2")


@pytest.fixture(scope="module")
def troubled(run):
    """March has no new patient, April has four, June loses a test, and from September half the deaths are lost."""
    frame = year(6000)
    month = frame.admitted.dt.month
    frame.loc[(month >= 9) & (frame.index % 2 == 0), "died"] = 0
    frame.loc[(month == 6) & (frame.index % 3 == 0), "lab"] = np.nan
    frame.loc[frame.index[month == 1][:3], "sex"] = "X"
    frame = pd.concat([frame[~month.isin([3, 4])], frame[month == 4][:4], DEVELOPMENT[:40]], ignore_index=True)
    frame["admitted"] = frame.admitted.dt.strftime("%d %b %Y").mask(frame.index == 100)
    path = run.parents[1] / "troubled.csv"
    frame.drop(columns="true_risk").to_csv(path, index=False)
    return cvaudit.monitor(run, path, by="admitted", formats="html", jobs=1)


def test_a_steady_year_is_quiet_and_measured_as_predict_scores_it(run, undrawn):
    frame = year()
    audit = watch(run, frame)
    assert audit.results.monitoring.alarms == ()
    risks = cvaudit.predict(run / "model.json", frame).risk
    for number, month in enumerate(audit.results.monitoring.periods, 1):
        rows = frame.admitted.dt.month == number
        assert (month.period, month.n, month.events) == (f"2025-{number:02}", rows.sum(), frame.died[rows].sum())
        assert month.oe.estimate == pytest.approx(frame.died[rows].sum() / risks[rows].sum())
        assert month.auc.estimate == pytest.approx(roc_auc_score(frame.died[rows].astype(int), risks[rows]))

    shuffled = watch(run, frame.sample(frac=1, random_state=1))
    charts = [[month.charts for month in each.results.monitoring.periods] for each in (audit, shuffled)]
    assert charts[0] == charts[1]


def test_every_row_is_accounted_for_and_each_fault_raises_its_alarm(troubled):
    monitoring = troubled.results.monitoring
    assert sounded(troubled) == [("missing-shift", "2025-06"), ("fewer-events", "2025-09")]
    assert {step.reason: step.rows for step in monitoring.left_out} == {
        "A patient of the development data": 40,
        "No date": 1,
        "Could not be scored: sex has a level that development never saw": 3,
    }
    assert sum(month.n for month in monitoring.periods) + 44 == troubled.results.gate.rows
    assert len(pd.read_csv(troubled.folder / "restricted/left-out.csv")) == 44
    assert [month.period for month in monitoring.left_out_months] == ["2025-03"]
    assert monitoring.periods[3].mean_risk is None
    assert "Ask the data manager whether outcomes are still recorded" in text_of(troubled.folder)


def test_more_events_and_a_new_unit_raise_alarms(run, undrawn):
    frame = year()
    frame.loc[(frame.admitted >= "2025-05") & (frame.index % 4 == 0), "died"] = 1
    frame.loc[frame.admitted >= "2025-11", "lab"] /= 2
    assert sounded(watch(run, frame)) == [
        ("more-events", "2025-05"),
        ("lower-auc", "2025-08"),  # the added deaths come whatever the risk
        ("slope-shift", "2025-10"),
        ("distribution-shift", "2025-11"),
    ]


@pytest.mark.parametrize("late", [[0], [1], [0, 1]], ids=["survivors", "deaths", "both"])
def test_outcomes_that_arrive_late_are_pending_and_raise_no_alarm(run, undrawn, late):
    frame = year()
    is_blank = (frame.admitted >= "2025-10") & frame.died.isin(late)
    audit = watch(run, frame.assign(died=frame.died.mask(is_blank)))
    monitoring = audit.results.monitoring
    assert not monitoring.alarms and audit.results.verdict == "pass"
    assert monitoring.pending == is_blank.sum()
    assert monitoring.open_months == ["2025-10", "2025-11", "2025-12"]
    assert monitoring.periods[-1].oe.estimate is None
    assert monitoring.overall.n == (frame.admitted < "2025-10").sum()


@pytest.mark.parametrize("wait", [3, 10, 30])
def test_survivors_recorded_late_inflate_no_month(run, undrawn, wait):
    frame = year(6000)
    known_on = frame.admitted + pd.to_timedelta(np.random.default_rng(wait).exponential(wait, len(frame)), "D")
    is_blank = (frame.died == 0) & (known_on > "2026-01-01")
    monitoring = watch(run, frame.assign(died=frame.died.mask(is_blank))).results.monitoring
    assert not monitoring.alarms and "2025-12" in monitoring.open_months
    risks = cvaudit.predict(run / "model.json", frame).risk
    for number, month in enumerate(monitoring.periods, 1):
        rows = frame.admitted.dt.month == number
        if month.period not in monitoring.open_months:
            assert month.oe.estimate == pytest.approx(frame.died[rows].sum() / risks[rows].sum(), rel=0.025)


def test_a_share_that_always_stays_blank_does_not_blind_the_chart(run, undrawn):
    frame = year(6000)
    frame.loc[(frame.admitted >= "2025-10") & (frame.index % 2 == 0), "died"] = 0
    frame.loc[frame.index % 9 == 0, "died"] = pd.NA
    assert [code for code, _ in sounded(watch(run, frame))] == ["fewer-events"]


def test_with_no_outcome_known_it_is_too_early_to_say(run):
    audit = watch(run, year(300).assign(died=pd.NA))
    assert audit.results.monitoring.pending == 300
    assert "Too early to say" in text_of(audit.folder)


def test_recent_patients_are_pending_and_lost_ones_are_censored(tmp_path, undrawn):
    schema = {"follow_up": "days", "columns": COLUMNS | {"days": {"type": "number", "unit": "days"}}}
    run = run_on(tmp_path, followed(DEVELOPMENT, 1, until="2026-09-01"), schema, horizon=HORIZON, model={"kind": "cox"})
    frame = followed(year(), 2, until="2026-01-01")
    monitoring = watch(run, frame).results.monitoring
    assert not monitoring.alarms
    assert monitoring.open_months == ["2025-10", "2025-11", "2025-12"]
    assert [month.pending for month in monitoring.periods[:9]] == [0] * 9
    assert monitoring.periods[-1].pending == ((frame.admitted >= "2025-12") & (frame.died == 0)).sum()
    assert monitoring.overall.oe.low < 1 < monitoring.overall.oe.high

    worse = watch(run, followed(year(), 2, until="2026-01-01", hazard_ratio=2))
    assert [code for code, _ in sounded(worse)] == ["more-events"]
    cvaudit.release(worse.folder, tmp_path / "pack", formats="html")


def test_returning_patients_are_found_and_repeats_widen_the_limits(tmp_path, undrawn):
    run = run_on(tmp_path, DEVELOPMENT.assign(person=DEVELOPMENT.stay + "77"), {"patient": "person"})
    once = year(600)
    frame = pd.concat([once, once, once, DEVELOPMENT[:30]], ignore_index=True)
    frame = frame.assign(person=frame.stay + "77", stay=[f"new{row}" for row in frame.index])
    audit = watch(run, frame)
    assert audit.results.monitoring.left_out[0].rows == 30
    assert audit.results.monitoring.dispersion == 3
    # Copies of a patient's row are no further evidence.
    single = watch(run, frame[:600]).results.monitoring.periods[0].charts["more-events"]
    tripled = audit.results.monitoring.periods[0].charts["more-events"]
    assert tripled.limit == pytest.approx(3 * single.limit, rel=0.15)
    cvaudit.release(audit.folder, tmp_path / "pack", formats="html")


def test_without_the_development_extract_its_ids_are_still_found(tmp_path, undrawn):
    run = run_on(tmp_path, DEVELOPMENT)
    moved = (tmp_path / "data.csv").rename(tmp_path / "moved.csv")
    frame = pd.concat([year(200), DEVELOPMENT[:25]])
    for options, check in (({}, "stored-ids"), ({"development": moved}, "identifiers")):
        monitoring = watch(run, frame, **options).results.monitoring
        assert (monitoring.overlap_check, monitoring.left_out[0].rows) == (check, 25)
    with pytest.raises(cvaudit.CvauditError, match="is not the extract of 0001-run"):
        watch(run, frame, development=tmp_path / "later.csv")


def test_without_the_development_extract_a_patient_s_new_stay_is_found(tmp_path, undrawn):
    run = run_on(tmp_path, DEVELOPMENT.assign(person="P" + DEVELOPMENT.stay), {"patient": "person"})
    (tmp_path / "data.csv").unlink()
    frame = year(200)
    people = "P" + pd.concat([DEVELOPMENT.stay[:25], frame.stay[25:]])
    monitoring = watch(run, frame.assign(person=people.to_numpy())).results.monitoring
    assert (monitoring.overlap_check, monitoring.left_out[0].rows) == ("stored-patients", 25)


def test_bad_requests_say_what_to_do(run, troubled, undrawn):
    frame = year(200)
    ambiguous = frame.assign(admitted=[f"03/{row % 2 + 4:02}/2025" for row in range(200)])
    with pytest.raises(cvaudit.CvauditError, match="--date-format"):
        watch(run, ambiguous)
    assert watch(run, ambiguous, date_format="dmy").results.monitoring.periods[-1].period == "2025-05"
    with pytest.raises(cvaudit.CvauditError, match="not a date format"):
        watch(run, frame, date_format="soon")
    with pytest.raises(cvaudit.CvauditError, match="has no column 'when'"):
        cvaudit.monitor(run, frame, by="when")
    with pytest.raises(cvaudit.CvauditError, match="declares 'age' as number"):
        cvaudit.monitor(run, frame, by="age")
    for undated in (np.arange(len(frame)) + 150_000, "set C", None):
        with pytest.raises(cvaudit.CvauditError, match=r"No cell of 'batch'.*kind: given"):
            cvaudit.monitor(run, frame.assign(batch=undated), by="batch")
    with pytest.raises(cvaudit.CvauditError, match="Name the run itself"):
        watch(troubled.folder, frame)
    with pytest.raises(cvaudit.CvauditError, match="No row is left"):
        watch(run, DEVELOPMENT[:500])


def test_a_blocked_extract_is_not_scored_until_it_is_waived(run, undrawn, tmp_path):
    frame = year(200).astype({"lab": object})
    frame.loc[0, "lab"] = "haemolysed"
    blocked = watch(run, frame)
    assert blocked.results.verdict == "block" and blocked.results.monitoring is None
    cvaudit.waive(blocked.folder, "unreadable:lab", by="Data manager", reason="The sample was spoilt.")
    waived = watch(run, frame)
    assert waived.results.monitoring.n == 200
    assert "The sample was spoilt." in cvaudit.summary(waived.folder, tmp_path / "summary.html").read_text("utf-8")


def test_the_folder_takes_its_place_in_the_trail(run, troubled, tmp_path, monkeypatch):
    monkeypatch.undo()  # the report was made with every simulated year
    assert troubled.folder.name.endswith("-monitor")
    assert cvaudit.reproduce(troubled.folder).same
    assert not cvaudit.status(troubled.folder).draft and len(cvaudit.status(troubled.folder).problems) == 2
    rebuilt = cvaudit.rebuild(troubled.folder, formats="html")
    assert rebuilt.folder.name.endswith("-monitor") and rebuilt.results.monitoring == troubled.results.monitoring

    write_key(tmp_path / "key")
    cvaudit.sign(troubled.folder, by="Chair", role="Governance", key=tmp_path / "key")
    summary = cvaudit.summary(troubled.folder, tmp_path / "summary.html").read_text("utf-8")
    assert "Fewer patients had the outcome" in summary and "Chair" in summary
    assert "raised an alarm" in cvaudit.summary(run, tmp_path / "run.html").read_text("utf-8")
    assert cvaudit.verify(run.parent).intact
    assert "alarms: 2" in command("log", run.parent).stdout


def test_a_pack_hides_a_small_month_and_has_no_cusum(troubled, tmp_path):
    pack = cvaudit.release(troubled.folder, tmp_path / "pack", formats="html").folder
    shown = Results.read(pack).monitoring
    april = shown.periods[3]
    assert april.n is None and april.events is None and april.oe.estimate is None
    assert sum(month.n is None for month in shown.periods) > 1  # or the total would give April back
    assert shown.periods[9].oe.estimate is not None
    stored = json.loads((pack / "results.json").read_text("utf-8"))["monitoring"]
    assert not any(month["charts"] or month["columns"] or month["groups"] for month in stored["periods"])
    assert "from 0.0%" not in text_of(pack) and not list(pack.glob("figures/*cusum*"))


def test_a_pack_does_not_date_an_alarm_that_a_few_patients_raised(run, tmp_path, undrawn):
    frame = year(2000)
    frame = frame[frame.admitted < "2025-05"]
    few = patients(10, seed=5, first_id=50_000, start="2025-05-01", days=20).assign(died=1)
    more = patients(10, seed=6, first_id=60_000, start="2025-06-01", days=20).assign(died=1)
    audit = watch(run, pd.concat([frame, few, more]))
    assert "more-events" in dict(sounded(audit))
    pack = cvaudit.release(audit.folder, tmp_path / "pack", formats="html").folder
    assert [alarm.period for alarm in Results.read(pack).monitoring.alarms] == [None]
