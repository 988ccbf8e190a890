"""Packs that withhold part of the model, and a reader who tries to work the small count out from what is left."""

import json
from itertools import product

import numpy as np
import pytest

from cvaudit.appraisal.appraise import appraise
from cvaudit.disclosure.earlier_packs import EarlierPack
from cvaudit.disclosure.protection import protection
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.model.scoring import RiskModel
from cvaudit.study.answers import Answers
from tests.disclosure.attacker import Attacker
from tests.disclosure.generated import pack_of, protected, results_of, with_rare_smokers
from tests.disclosure.test_pack_reading import released
from tests.support import cohort, write_study

MICE = {"method": "mice", "imputations": 2}
SITES = ("North", "South", "East", "West")
EXITS = ("home", "transfer", "still in")
SMALL = range(1, 11)

# The events and the non-events of each site, by exit.
TWELVE_GROUPS = np.array(
    [
        [(14, 90), (25, 70), (30, 45)],
        [(20, 60), (28, 50), (40, 35)],
        [(16, 75), (22, 40), (35, 30)],
        [(1, 28), (2, 20), (1, 14)],
    ]
)


def tabled(table, **columns):
    """`table` has the events and the non-events of each combination of the columns' levels."""
    counts = np.ravel(table)
    rows = np.repeat(np.array(list(product(*columns.values(), (1, 0))), object), counts, axis=0)
    return cohort(len(rows)).assign(**dict(zip([*columns, "died"], rows.T, strict=True)))


def small_values(attacker, **traits):
    least, most = attacker.limits(("development", *sorted(traits.items())))
    return {count for count in SMALL if least <= count <= most}


def floats_in(part):
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list):
        return [number for each in part for number in floats_in(each)]
    return [part] if isinstance(part, float) else []


def with_a_small_site(events, others):
    data = cohort().replace({"site": {"West": "North"}})
    data.loc[[*data.index[data.died == 1][:events], *data.index[data.died == 0][:others]], "site"] = "West"
    data.loc[data.index % 9 == 0, "age"] = None
    return data


@pytest.mark.parametrize(("events", "others"), [(2, 30), (5, 18)])
def test_without_the_fill_model_a_levels_odds_do_not_give_its_events(tmp_path, events, others):
    data = with_a_small_site(events, others)
    results = results_of(tmp_path, data, predictors=["age", "site"], missing=MICE)
    share = next(column.centre for column in results.model.saved.fill_model.columns if column.level == "West")
    risk = events / (events + others)  # the reader is granted it exactly
    assert round(share * len(data) * risk) == events

    pack = pack_of(results)
    assert pack["model"]["saved"]["fill_model"] is None
    attacker = Attacker(pack)
    least, most = attacker.limits(("development", ("site", "West")))
    told = {round(size * risk) for size in range(least, most + 1)}
    assert len(told & small_values(attacker, site="West", died="1")) >= 3


def test_without_its_fill_model_it_gives_the_runs_risk_or_none(tmp_path):
    data = with_a_small_site(5, 18)
    missing = MICE | {"indicators": True}
    derived = {"decades": "age / 10"}
    plan = {"derived": derived, "predictors": ["decades", "urea", "site"], "missing": missing}
    results, pack, text = released(tmp_path, write_study(tmp_path, data, **plan))
    saved = Results.read(pack).model.saved
    risks = RiskModel.of(saved).predict(data)
    is_complete = data[["age", "urea"]].notna().all(axis=1).to_numpy()
    assert np.isnan(risks[~is_complete]).all()
    assert risks[is_complete] == pytest.approx(RiskModel.of(results.model.saved).predict(data)[is_complete], abs=0.001)
    assert "withholds the model's rule for predicting a missing input" in text
    assert "gives no risk while an input is missing" in text


def test_a_pack_of_a_model_of_two_groups_is_the_same_whatever_the_small_cell_holds(tmp_path):
    """So no reader, by any method, can tell from it which of these cohorts it was."""
    plan = {
        "predictors": ["smoker"],
        "thresholds": [0.05, 0.1, 0.2],
        "subgroups": ["sex"],
        "sensitivity": {"Shrunk": {"model": {"kind": "ridge", "C": 1}}},
        "compare": {"Sex": {"predictors": ["sex"]}},
        "validation": {"bootstrap": 4, "recalibrate": ["shrinkage"]},
    }
    packs = []
    for events in (1, 3, 7):
        # The smokers are spread alike over the sexes, so that the cohorts differ in the small cell alone.
        data = cohort().assign(smoker=0)
        for sex in ("Female", "Male"):
            own = events if sex == "Male" else 0
            died, lived = (data.index[(data.sex == sex) & (data.died == each)] for each in (1, 0))
            data.loc[[*died[:own], *lived[: 20 - own]], "smoker"] = 1
        results = results_of(tmp_path / str(events), data, **plan)
        shown = protected(results, allow_counts_only=True)
        pack = json.loads(shown.to_json())
        assert len(small_values(Attacker(pack), smoker="1", died="1")) >= 3
        assert "no-net-benefit" not in {check.code for check in appraise(results, Answers(), shown).review}
        del pack["provenance"], pack["gate"]["sha256"]  # the hashes of whole extracts
        packs.append(pack)
    for key in packs[0]:
        assert packs[0][key] == packs[1][key] == packs[2][key], key


def auc_of(tables, order):
    """`tables` are table × group × (events, non-events), and `order` has the groups from the lowest risk up."""
    events, others = tables[:, order, 0], tables[:, order, 1]
    pairs_in_order = (events * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    return pairs_in_order / (events.sum(axis=1) * others.sum(axis=1))


def test_the_auc_of_a_model_of_many_groups_does_not_narrow_a_small_cell(tmp_path):
    """The reader is granted the size of every group, the order of their risks, and the events of two whole sites."""
    data = tabled(TWELVE_GROUPS, site=SITES, exit=EXITS)
    results = results_of(tmp_path, data, predictors=["site", "exit"])
    scores = protected(results).performance["apparent"]
    assert [key for key, each in scores.estimates.items() if each.estimate is not None] == ["auc"]
    assert scores.auc.estimate == round(results.performance["apparent"].auc.estimate, 2)

    groups = data.drop_duplicates(["site", "exit"])
    order = np.argsort(RiskModel.of(results.model.saved).predict(groups))
    moves = np.array(list(product(range(-2, 4), repeat=3)))  # events from East to West, by exit
    tables = np.tile(TWELVE_GROUPS, (len(moves), 1, 1, 1))
    tables[:, 3] += moves[:, :, None] * [1, -1]
    tables[:, 2] -= moves[:, :, None] * [1, -1]
    tables = tables[(tables >= 0).all(axis=(1, 2, 3))]
    fits = auc_of(tables.reshape(len(tables), -1, 2), order).round(2) == scores.auc.estimate
    in_the_west = set(tables[fits, 3, :, 0].sum(axis=1).tolist())
    assert len(in_the_west & small_values(Attacker(pack_of(results)), site="West", died="1")) >= 3


def test_an_auc_that_table_one_would_turn_into_a_count_is_withheld(tmp_path):
    data = tabled(TWELVE_GROUPS.sum(axis=1), site=SITES)
    pack = pack_of(results_of(tmp_path, data, predictors=["site"], validation={"bootstrap": 4}), allow_counts_only=True)
    for part in ("model", "performance", "bootstrap", "explanation", "effects"):
        assert not floats_in(pack[part]), part
    assert (pack["sample_size"]["c_statistic"], pack["sample_size"]["required"]) == (None, None)
    assert pack["bootstrap"]["failed"] is None


def test_the_withholding_itself_does_not_give_a_count_that_no_table_prints(tmp_path):
    """Table 1 would leave at least 9 men who smoked and died, and a withheld fit suggests at most 10."""
    table = [[(1, 200), (150, 100)], [(120, 200), (10, 100)]]
    results = results_of(tmp_path, tabled(table, sex=("Female", "Male"), smoker=(0, 1)), predictors=["sex", "smoker"])
    known = Attacker(pack_of(results, allow_counts_only=True))
    smokers = known.limits(("development", ("died", "1"), ("smoker", "1")))
    women = known.limits(("development", ("died", "1"), ("sex", "Female")))
    fewest_men = smokers[0] - women[1]
    assert fewest_men <= 8


def test_no_file_of_the_pack_holds_the_model_or_ticks_it(tmp_path):
    data = tabled(TWELVE_GROUPS, site=SITES, exit=EXITS)
    plan = {"predictors": ["site", "exit"], "model": {"kind": "ridge"}, "thresholds": [0.3]}
    results, pack, text = released(tmp_path, write_study(tmp_path, data, **plan))
    secrets = [results.model.sha256, *(f"{abs(value):.4f}" for value in results.model.coefficients.values())]
    for file in pack.rglob("*.*"):
        assert file.name not in ("model.json", "calculator.html")
        if file.suffix not in (".png", ".svg"):
            content = file.read_text("utf-8")
            assert not [secret for secret in secrets if secret in content], file.name

    assert "This copy withholds the fitted model" in text
    for untrue in ("no equation to print", "set no thresholds", "flexible learner", "Every coefficient is published"):
        assert untrue not in text
    shown = json.loads((pack / "results.json").read_text("utf-8"))
    assert "West" not in " ".join(shown["disclosure"]["rules"])
    full_model = shown["checklists"]["tripod_ai"]["22"]
    assert "The full model" in full_model["lacking"]
    assert "The full model" not in results.checklists.tripod_ai["22"].lacking


def test_a_spline_whose_knots_are_withheld_is_not_called_linear(tmp_path):
    data = cohort(300)
    data.loc[data.urea.dropna().index[41:], "urea"] = np.nan
    plan = {"predictors": {"urea": {"spline": 5}}, "model": {"kind": "ridge", "C": 1}}
    results, pack, text = released(tmp_path, write_study(tmp_path, data, **plan))
    assert "Restricted cubic splines" in text and "are linear" not in text
    assert "linear" not in next(pack.rglob("table-*-predictors.csv")).read_text("utf-8")
    assert f"AUC {results.performance['apparent'].auc.estimate:.3f}" in text


def test_a_later_pack_allows_for_what_an_earlier_one_withheld(tmp_path):
    data = with_rare_smokers(cohort(), 3, 37)
    first = results_of(tmp_path / "first", data, predictors=["smoker"])
    one = protection(first, 10, allow_counts_only=True)
    earlier = [EarlierPack(3, "0001-run", first, 10, set(one.hidden))]
    again = protection(first, 10, earlier=earlier, allow_counts_only=True)
    assert again.hidden == one.hidden and again.results.withheld == one.results.withheld

    second = results_of(tmp_path / "second", data, predictors=["age", "urea"])
    assert not protection(second, 10, earlier=earlier).results.withheld


def test_withholding_does_not_excuse_a_count_that_an_earlier_pack_told(tmp_path):
    results = results_of(tmp_path, with_rare_smokers(cohort(), 8, 37), predictors=["smoker"])
    whole = protection(results, 5)
    assert not whole.results.withheld
    with pytest.raises(CvauditError, match="Counts above 5 are out already"):
        protection(
            results, 10, earlier=[EarlierPack(3, "0001-run", results, 5, set(whole.hidden))], allow_counts_only=True
        )


def test_two_small_counts_that_their_total_pins_are_still_refused(tmp_path):
    data = tabled([(10, 200), (9, 200)], smoker=(0, 1))
    with pytest.raises(CvauditError, match="Whatever else is hidden"):
        protected(results_of(tmp_path, data, predictors=["smoker"]), allow_counts_only=True)
