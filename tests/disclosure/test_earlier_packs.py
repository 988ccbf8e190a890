"""A reader who holds two packs from one trail."""

import json

import pytest

import cvaudit
from cvaudit.disclosure.earlier_packs import EarlierPack, could_share_rows
from cvaudit.disclosure.protection import protection
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.monitoring import cusum
from cvaudit.trail import pack as sealing
from tests.disclosure.attacker import Attacker
from tests.disclosure.generated import RIDGE, results_of, with_rare_smokers
from tests.monitoring.later import patients, run_on, watch
from tests.support import cohort


def in_turn(first, second, thresholds=(10, 10)):
    """Both packs' results, the second made beside the first."""
    one = protection(first, thresholds[0])
    earlier = EarlierPack(3, "0001-run", first, thresholds[0], set(one.hidden))
    return one.results, protection(second, thresholds[1], earlier=[earlier]).results


def small_differences(first, second):
    before, after = (Attacker(json.loads(each.to_json())).known for each in (first, second))
    of_cohort = [key for key in before.keys() & after.keys() if key[0] == "development"]
    return [key for key in of_cohort if 0 < abs(after[key] - before[key]) <= 10]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return results_of(tmp_path_factory.mktemp("first"), cohort(1000)[:900])


def test_a_run_on_more_rows_hides_what_changed_by_a_few(first, tmp_path):
    second = results_of(tmp_path, cohort(1000)[:960])
    assert small_differences(protection(first, 10).results, protection(second, 10).results)
    one, two = in_turn(first, second)
    assert not small_differences(one, two)
    assert two.cohort.n == 960 and two.performance["apparent"].auc.estimate
    assert any("earlier pack" in rule for rule in two.disclosure.rules)


def test_a_run_on_nearly_the_same_rows_is_refused_with_the_remedy(first, tmp_path):
    with pytest.raises(CvauditError, match=r"0001-run \(ledger line 3\).*--ignore-pack 3"):
        in_turn(first, results_of(tmp_path, cohort(1000)[:903]))


def test_a_threshold_that_moved_a_little_does_not_count_those_between(first, tmp_path):
    second = results_of(tmp_path, cohort(1000)[:900], thresholds=[0.2, 0.405])
    rows = [each.performance["apparent"].thresholds[-1] for each in (first, second)]
    assert 0 < rows[0].tp - rows[1].tp <= 10
    _, two = in_turn(first, second)
    assert [row.tp is None for row in two.performance["apparent"].thresholds] == [False, True]


def test_an_equation_is_the_same_model_under_another_eligibility(tmp_path):
    equation = {"kind": "given", "intercept": -4, "coefficients": {"age": 0.04, "urea": 0.05}}
    first = results_of(tmp_path / "a", cohort(900), model=equation, thresholds=[0.2, 0.4])
    second = results_of(tmp_path / "b", cohort(900), model=equation, thresholds=[0.2, 0.405], eligibility=["age > 0"])
    rows = [each.performance["evaluation"].thresholds[-1] for each in (first, second)]
    assert 0 < rows[0].fp - rows[1].fp <= 10
    _, two = in_turn(first, second)
    assert [row.fp is None for row in two.performance["evaluation"].thresholds] == [False, True]


def test_the_same_run_hides_the_same_counts_again_and_cannot_raise_its_threshold(tmp_path):
    results = results_of(tmp_path, with_rare_smokers(cohort(400), 3, 14), model=RIDGE, subgroups=["sex"])
    one, two = in_turn(results, results)
    assert two.model_copy(update={"disclosure": one.disclosure}) == one
    with pytest.raises(CvauditError, match="release with --threshold 10"):
        in_turn(results, results, thresholds=(10, 20))


def test_a_month_whose_last_outcomes_came_in_is_hidden_in_the_next_pack(tmp_path, monkeypatch):
    monkeypatch.setattr(cusum, "SIMULATED_YEARS", 200)
    monkeypatch.setattr("cvaudit.report.publish._template_for", lambda results: "check.html.j2")
    run = run_on(tmp_path, patients(600, seed=1))
    later = patients(2000, seed=2, first_id=10_000, days=150)
    so_far = later[later.admitted < "2025-04"]
    late_deaths = so_far.index[(so_far.admitted >= "2025-03") & (so_far.died == 1)][:3]

    def months(frame, name, **options):
        pack = cvaudit.release(watch(run, frame).folder, tmp_path / name, formats="html", **options)
        return Results.read(pack.folder).monitoring.periods

    before = months(so_far.drop(late_deaths), "first")
    after = months(later, "second")
    assert before[2].events and (after[2].n, after[2].events) == (None, None)
    assert after[0].events == before[0].events
    assert None in (after[3].events, after[4].events)  # or the total would give March back

    second, third = (entry.line for entry in cvaudit.log(run.parent) if entry.event == "release")
    assert months(later, "apart", ignore_pack=[second, third])[2].events == before[2].events + 3
    assert cvaudit.log(run.parent)[-1].command.endswith(f"--ignore-pack {second} --ignore-pack {third}")
    with pytest.raises(CvauditError, match="line 1 is not a release"):
        cvaudit.release(run, tmp_path / "never", ignore_pack=1)


def test_a_validation_cohort_that_is_also_monitored_cannot_be_subtracted(tmp_path, monkeypatch):
    monkeypatch.setattr(cusum, "SIMULATED_YEARS", 200)
    monkeypatch.setattr("cvaudit.report.publish._template_for", lambda results: "check.html.j2")
    later = patients(900, seed=2, first_id=10_000, days=90)
    later.drop(columns=["admitted", "true_risk"]).to_csv(tmp_path / "validation.csv", index=False)
    cohorts = {"later": {"kind": "temporal", "data": "validation.csv"}}
    folder = run_on(tmp_path, patients(600, seed=1), validation={"cohorts": cohorts}, subgroups=["sex"])
    run = Results.read(folder)
    but_three_deaths = watch(folder, later.drop(later.index[later.died == 1][:3])).results
    assert protection(but_three_deaths, 10).results.monitoring.events == run.cohorts["later"].events - 3
    assert could_share_rows(run, but_three_deaths, 10) and could_share_rows(but_three_deaths, run, 10)

    _, beside_run = in_turn(run, but_three_deaths)
    assert (beside_run.monitoring.n, beside_run.monitoring.events) == (None, None)
    assert None in [month.events for month in beside_run.monitoring.periods]
    _, beside_monitoring = in_turn(but_three_deaths, run)
    assert (beside_monitoring.cohorts["later"].n, beside_monitoring.cohorts["later"].events) == (None, None)

    assert in_turn(run, watch(folder, later).results)[1].monitoring.n == 900
    as_many_as_in_development = watch(folder, patients(600, seed=3, first_id=20_000, days=90)).results
    assert not could_share_rows(run, as_many_as_in_development, 10)


def test_a_release_that_another_overtakes_is_not_recorded(copied_run, tmp_path, monkeypatch):
    seal = sealing.seal

    def overtaken(*arguments):
        monkeypatch.undo()
        cvaudit.release(copied_run, tmp_path / "quicker", formats="html")
        return seal(*arguments)

    monkeypatch.setattr("cvaudit.report.publish._template_for", lambda results: "check.html.j2")
    monkeypatch.setattr(sealing, "seal", overtaken)
    with pytest.raises(CvauditError, match="released from this trail meanwhile"):
        cvaudit.release(copied_run, tmp_path / "slower", formats="html")
    assert not (tmp_path / "slower").exists() and cvaudit.verify(copied_run.parent).intact
