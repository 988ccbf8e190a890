"""Each test reads a pack as an attacker would, over seeded synthetic cohorts."""

import json

import numpy as np
import pytest

from cvaudit.disclosure.context import changed
from cvaudit.errors import CvauditError
from cvaudit.model.scoring import RiskModel
from tests.disclosure.attacker import Attacker
from tests.disclosure.generated import (
    RIDGE,
    awkward_study,
    pack_of,
    protected,
    results_of,
    why_withheld,
    with_rare_smokers,
)
from tests.support import cohort


def attacker_of(pack):
    attacker = Attacker(pack)
    attacker.read_analysis("Non-smokers", keeps={"smoker": "0"})
    attacker.read_analysis("Complete")
    return attacker


def assert_nothing_narrows(results, threshold):
    """The attacker is even told which hidden counts are small. Counts that the pack only implies are tried too."""
    attacker = attacker_of(pack_of(results, threshold))
    truth = attacker_of(json.loads(results.to_json()))
    assert all(truth.known[key] == count for key, count in attacker.known.items())
    assert not [key for key, count in attacker.known.items() if 0 < count <= threshold]
    small = {key: threshold for key in attacker.hidden if truth.known[key] <= threshold}
    assert small
    for key, (_, most) in attacker.narrowed(small).items():
        assert key not in attacker.printed and not 0 < most <= threshold, key


@pytest.mark.parametrize("seed", (1, 2, 3))
def test_no_hidden_count_narrows_to_fewer_than_three_values(tmp_path, seed):
    data, plan = awkward_study(seed)
    assert_nothing_narrows(results_of(tmp_path, data, **plan), threshold=(10, 5)[seed % 2])


def test_the_attacker_recovers_a_count_that_is_merely_blanked(tmp_path):
    results = results_of(tmp_path, with_rare_smokers(cohort(), 3, 30))
    careless = json.loads(results.to_json())
    row = next(row for row in careless["table_one"]["development"]["rows"] if row["column"] == "smoker")
    row["groups"]["1"]["levels"]["1"] = None
    attacker = Attacker(careless)
    assert [attacker.limits(key) for key in attacker.hidden] == [(3, 3)]


def with_repeats(seed, people):
    """Three rows each, and some people with two dozen rows each, who are the only ones in the West."""
    data = cohort(900, seed).assign(who=np.arange(900) // 3)
    data["site"] = np.array(["North", "South", "East"])[data.who % 3]
    heavy = data.index[: 24 * people]
    data.loc[heavy, "who"] = 1000 + heavy // 24
    data.loc[heavy, "site"] = "West"
    return data


@pytest.mark.parametrize("people", [1, 4, 10])
def test_limits_count_people_and_not_rows(tmp_path, people):
    data = with_repeats(people, people)
    pack = pack_of(results_of(tmp_path, data, patient="who", subgroups=["site"]))
    groups = pack["performance"]["apparent"]["subgroups"]["site"]
    assert (groups["West"]["n"], groups["West"]["events"], groups["West"]["auc"]["estimate"]) == (None, None, None)
    assert all(groups[site]["auc"]["estimate"] for site in ("North", "South", "East"))
    attacker = Attacker(pack)
    for (where, *traits), count in attacker.known.items():
        if where == "development" and count and all(name in ("site", "sex", "smoker", "died") for name, _ in traits):
            rows = data
            for name, level in traits:
                rows = rows if level == "any" else rows[rows[name].astype(str) == level]
            assert rows.who.nunique() > 10, traits
    least, most = attacker.limits(("development", ("site", "West")))
    assert most - least >= 2


def test_a_cohort_of_a_few_people_is_refused(tmp_path):
    results = results_of(tmp_path, cohort(300).assign(who=np.arange(300) // 100), patient="who")
    with pytest.raises(CvauditError, match="10 or fewer people"):
        protected(results, 10)


def test_a_run_that_did_not_count_its_people_is_refused_with_the_remedy(tmp_path):
    results = results_of(tmp_path, with_repeats(1, 1), patient="who")
    with pytest.raises(CvauditError, match="Run the study again"):
        protected(changed(results, headcounts=None), 10)


@pytest.mark.parametrize("events", [1, 2, 4, 9])
def test_replicates_and_intervals_tell_nothing_of_a_rare_cell(tmp_path, events):
    data = with_rare_smokers(cohort(600, events), events, 30)
    pack = pack_of(results_of(tmp_path, data, validation={"bootstrap": 30}))
    assert [pack["bootstrap"][key] for key in ("tried", "used", "failed", "failures")] == [30, None, None, {}]
    terms = {term["name"]: term for term in pack["model"]["terms"]}
    assert [terms["smoker"][key] for key in ("standardised", "same_sign", "selected", "standard_error")] == [None] * 4
    assert terms["smoker"]["coefficient"]["low"] is None
    assert terms["age"]["coefficient"]["low"] and terms["age"]["standardised"]


@pytest.mark.parametrize("events", [1, 2, 3, 5])
def test_a_coefficient_and_a_levels_size_do_not_give_its_events(tmp_path, events):
    """With one weak predictor beside it, the odds ratio is all but the crude one."""
    data = with_rare_smokers(cohort(900, events), events, 60)
    pack = pack_of(results_of(tmp_path, data, predictors=["days", "smoker"]))
    attacker = Attacker(pack)
    least, most = attacker.limits(("development", ("died", "0"), ("smoker", "1")))
    odds = (
        np.exp(pack["model"]["coefficients"]["smoker"]) * pack["cohort"]["events"] / (pack["cohort"]["non_events"] - 60)
    )
    assert len({round(odds * others) for others in range(least, min(most, 900) + 1)}) >= 3


@pytest.mark.parametrize("events", range(1, 5))
def test_two_analyses_do_not_differ_by_a_hidden_count(tmp_path, events):
    data = with_rare_smokers(cohort(700, events), events, 23)
    without = {"Without": {"eligibility": ["smoker == 0"], "drop": ["smoker"]}}
    pack = pack_of(results_of(tmp_path, data, model=RIDGE, sensitivity=without))
    rest = pack["sensitivity"]["Without"]["performance"]["apparent"]
    assert rest["events"] is None and rest["auc"]["estimate"]
    assert not rest["curves"]["risk_groups"] and not rest["thresholds"] and rest["null_brier"] is None
    assert not pack["sensitivity"]["Without"]["model"]["coefficients"]
    # Even to someone who knew the expected events exactly, O/E would leave three values.
    true_events = pack["cohort"]["events"] - events
    decimals = rest["decimals"]["oe"]
    assert sum(round(guess / true_events, decimals) == rest["oe"]["estimate"] for guess in range(700)) >= 3


@pytest.mark.parametrize("seed", range(3))
def test_a_model_of_categories_with_a_small_cell_in_their_table_is_refused(tmp_path, seed):
    data = cohort(700, seed)
    smoking_women = data.index[(data.sex == "Female") & (data.smoker == 1)]
    data.loc[smoking_women[7:], "smoker"] = 0
    results = results_of(tmp_path, data, predictors=["sex", "smoker"])
    with pytest.raises(CvauditError, match=r"sex = Female and smoker = 1.*Merge"):
        protected(results, 10)
    with pytest.raises(CvauditError, match="Run the study again"):
        protected(changed(results, headcounts=None), 10)


def test_a_model_of_categories_with_large_cells_is_released(tmp_path):
    pack = pack_of(results_of(tmp_path, cohort(), predictors=["sex", "smoker"]))
    assert all(value == round(value, 4) for value in pack["model"]["coefficients"].values())


@pytest.mark.parametrize("seed", range(6))
def test_the_model_gives_the_runs_risks_and_holds_nobodys_value(tmp_path, seed):
    rng = np.random.default_rng(seed)
    data = cohort(401, seed)
    data["age"] = (data.age + rng.random(401)).round(rng.integers(1, 6))
    data["urea"] = (data.urea * rng.lognormal(0, 0.6, 401)).round(rng.integers(1, 6))
    plan = {
        "predictors": {
            "age": {"spline": 4},
            "smoker": {},
            "urea": {"spline": 3, "transform": ["log1p", "log"][seed % 2]},
        },
        "interactions": [["age", "smoker"], ["age", "urea"]][: seed % 3],
        "missing": {"method": "median", "indicators": seed > 2},
    }
    results = results_of(tmp_path, data, **plan)
    for run in (results, changed(results, headcounts=None)):
        shown = protected(run, 10)
        risks = [RiskModel.of(each.model.saved).predict(data) for each in (run, shown)]
        assert np.abs(risks[0] - risks[1]).max() < 0.001
        assert shown.model.sha256 == shown.model.saved.sha256 != run.model.sha256

    shown = protected(results, 10)
    example = {part.predictor: part.value for part in shown.explanation.example.contributions}
    for name in ("age", "urea"):
        before, now = (next(spec for spec in each.model.saved.inputs if spec.name == name) for each in (results, shown))
        then, knots = (
            next(use.knots for use in each.model.predictors if use.name == name) for each in (results, shown)
        )
        personal = [value for value in (before.fill, *then) if 0 < np.isclose(data[name], value, 1e-9).sum() <= 10]
        assert not {round(value, 8) for value in personal} & {round(value, 8) for value in (now.fill, *knots)}
        for value in (now.fill, *knots):  # nor anybody else's
            assert not 0 < np.isclose(data[name], value, 1e-11, 0).sum() <= 10
        assert example[name] != before.fill or before.fill not in personal


def test_knots_among_the_most_extreme_values_are_withheld(tmp_path):
    data = cohort(300)
    data.loc[data.urea.dropna().index[41:], "urea"] = np.nan
    results = results_of(tmp_path / "learned", data, predictors={"age": {}, "urea": {"spline": 5}}, model=RIDGE)
    assert "outer knots of 'urea'" in why_withheld(results)
    model = protected(results).model
    assert (model.saved, model.predictors[1].knots) == (None, ())
    stated = results_of(
        tmp_path / "stated", data, predictors={"age": {}, "urea": {"knots": [4.5, 7.25, 12]}}, model=RIDGE
    )
    assert protected(stated, 10).model.predictors[1].knots == (4.5, 7.25, 12)


@pytest.mark.parametrize("unknown", [1, 3, 10])
def test_a_few_of_unknown_sex_cost_one_groups_size_and_no_groups_auc(tmp_path, unknown):
    data = cohort(3000, unknown)
    data.loc[: unknown - 1, "sex"] = None
    scores = protected(results_of(tmp_path, data, subgroups=["sex"]), 10).performance["apparent"]
    groups = [scores.subgroups["sex"][sex] for sex in ("Female", "Male")]
    assert all(group.auc.estimate and group.calibration_slope.estimate and group.oe.estimate for group in groups)
    assert scores.n == 3000
    assert sorted((group.n is None, group.events is None) for group in groups) == [(False, False), (True, True)]


@pytest.mark.parametrize("women_who_smoke", [2, 6])
def test_the_correlations_that_fill_gaps_do_not_give_a_small_cell(tmp_path, women_who_smoke):
    data = cohort(600, women_who_smoke)
    smoking_women = data.index[(data.sex == "Female") & (data.smoker == 1)]
    data.loc[smoking_women[women_who_smoke:], "smoker"] = 0
    results = results_of(tmp_path, data, missing={"method": "mice", "imputations": 2})
    shown = protected(results)
    fill_model = shown.model.saved.fill_model
    inputs = [column.input for column in fill_model.columns]
    told = fill_model.correlations[inputs.index("smoker")][inputs.index("sex")]

    def correlation(moved):
        """Had so many more of the smokers been women."""
        men, smokers = (data.sex == "Male").mean(), data.smoker.mean()
        both = smokers - (women_who_smoke + moved) / len(data)
        return (both - men * smokers) / np.sqrt(men * (1 - men) * smokers * (1 - smokers))

    assert told == round(told, 1)
    assert sum(round(correlation(moved), 1) == told for moved in range(-women_who_smoke, 20)) >= 3
    risks = [RiskModel.of(each.model.saved).predict(data) for each in (results, shown)]
    assert np.abs(risks[0] - risks[1]).max() < 0.001
