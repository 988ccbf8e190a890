"""Packs of studies of a time to an event, over seeded synthetic cohorts in which every time is one person's own."""

import json
import re
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.whole_table import count_table
from cvaudit.disclosure.trimming import trimmed
from cvaudit.evidence.precision import Form
from cvaudit.model.scoring import RiskModel
from cvaudit.outcomes.kinds import model_wording
from cvaudit.outcomes.time_to_event.life_table import LifeTable
from cvaudit.outcomes.time_to_event.timeline import Timeline
from cvaudit.quantities.catalogue import Catalogue
from cvaudit.trail.history import flattened
from tests.disclosure.attacker import Attacker
from tests.disclosure.generated import computed, pack_of, protected, why_withheld
from tests.disclosure.test_release import counts_in
from tests.time_to_event.cox_reference import HORIZON
from tests.time_to_event.studies import COMPETING, written

SEX = {"sex": {"type": "category", "label": "Sex", "levels": ["F", "M"], "sociodemographic": True}}
CENSORED, OUTCOME, OTHER = 0, 1, 2


def timed_cohort(rows, seed, competing_rate=0.06):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.normal(65, 10, rows).round(),
            "smoker": (rng.random(rows) < 0.3).astype(int),
            "marker": rng.normal(size=rows).round(1),
            "stage": rng.choice(list("abc"), rows),
            "sex": rng.choice(list("FM"), rows),
        }
    )
    hazard = 0.08 * np.exp(0.04 * (data.age - 65) + 0.5 * data.smoker + 0.5 * data.marker)
    ends = [rng.uniform(0.5, 12, rows), rng.exponential(1 / hazard), rng.exponential(1 / competing_rate, rows)]
    return data.assign(years=np.min(ends, axis=0), status=np.argmin(ends, axis=0))


def with_only(data, chosen, number):
    """All but so many of the chosen rows are censored instead."""
    data = data.copy()
    data.loc[data.index[chosen][number:], "status"] = CENSORED
    return data


def results_of(folder, data, **changes):
    return computed(written(folder, data, COMPETING | SEX, **changes))


def row_of(table, column):
    return next(row for row in table["rows"] if row["column"] == column)


@pytest.fixture(scope="module", params=[(400, "cox"), (900, "fine-gray"), (1500, "cox")], ids=str)
def study(request, tmp_path_factory):
    rows, kind = request.param
    data = timed_cohort(rows, seed=rows)
    results = results_of(tmp_path_factory.mktemp("timed"), data, model={"kind": kind}, thresholds=[0.2, 0.4])
    return data, results, protected(results)


def test_no_number_is_a_persons_time_or_a_long_decimal(study):
    data, _, shown = study
    leaves = dict(flattened(shown.model_dump(mode="json")))
    numbers = {key: value for key, value in leaves.items() if isinstance(value, float)}
    long = [key for key, value in numbers.items() if value not in (round(value, 4), float(f"{value:.4g}"))]
    assert not [key for key in long if not {"saved", "coefficient", "coefficients"} & set(key.split("."))]
    assert not np.isin(data.years, list(numbers.values())).any()
    for extreme in (data.years.min(), data.years.max(), data.years[data.status == OUTCOME].max()):
        assert not [key for key, value in numbers.items() if "years" in key and value == pytest.approx(extreme, 0.01)]


def test_the_model_gives_the_runs_risks(study):
    data, results, shown = study
    risks = [RiskModel.of(each.model.saved).predict(data) for each in (results, shown)]
    assert np.abs(risks[0] - risks[1]).max() < 0.001
    printed = [term.coefficient.estimate for term in shown.model.competing_terms]
    assert len(printed) == len(results.model.competing_terms)
    assert printed == [term.competing_coefficient for term in shown.model.saved.terms][: len(printed)]


def test_a_ratios_limits_have_no_digit_that_rounding_has_spoilt(study):
    _, results, shown = study
    truth = Catalogue(results)
    ratios = [quantity for quantity in Catalogue(shown) if quantity.precision.form is Form.RATIO and quantity.low]
    assert ratios
    for ratio in ratios:
        true = truth[ratio.path]
        for printed, limit in zip(ratio.interval.split(" to "), (true.low, true.high), strict=True):
            last_digit = 10.0 ** -len(printed.partition(".")[2])
            assert float(printed) == pytest.approx(limit, abs=last_digit)


def test_no_interval_is_coarsened_to_a_point(tmp_path):
    data = timed_cohort(900, 3)
    data["score"] = (0.2 + data.marker / 1000).mask(data.index < 3)
    study = written(
        tmp_path,
        data,
        COMPETING | SEX | {"score": {"type": "number"}},
        sensitivity={"Score": {"model": {"kind": "given", "risk": "score"}}},
    )
    [scores] = protected(computed(study)).sensitivity["Score"].performance.values()
    assert scores.n is None and scores.auc.estimate
    assert [key for key, each in scores.estimates.items() if each.low is not None and each.low == each.high] == []


def test_the_auc_over_time_steps_only_after_enough_events(study):
    data, results, shown = study
    truth = results.performance["apparent"].curves.auc_over_time
    curve = shown.performance["apparent"].curves.auc_over_time
    assert len(curve.x) >= 4 and curve.x[-1] == HORIZON
    assert curve.y == pytest.approx([truth.y[truth.x.index(time)] for time in curve.x], abs=5e-4)
    for start, end in pairwise((0, *curve.x)):
        assert data.years[data.status == OUTCOME].between(start, end, inclusive="right").sum() > 10


def test_joined_risk_groups_and_the_roc_curve_allow_for_censoring(study):
    _, results, shown = study
    truth, scores = results.performance["apparent"], shown.performance["apparent"]
    groups = scores.curves.risk_groups
    assert len(groups) > 2
    mean = np.average([group.observed.estimate for group in groups], weights=[group.n for group in groups])
    assert mean == pytest.approx(truth.observed_risk, abs=0.01) != truth.events / truth.n
    assert all(group.observed.low < group.observed.estimate < group.observed.high for group in groups)
    recall = scores.curves.precision_recall.x
    highest = groups[-1]
    assert recall[0] == pytest.approx(highest.n * highest.observed.estimate / (truth.n * mean), abs=0.001)
    assert scores.curves.roc.y == (0, *recall)
    assert highest.observed.estimate > highest.events / highest.n


@pytest.mark.parametrize("late", [1, 4, 10])
def test_events_at_any_time_less_those_by_the_horizon_do_not_count_the_late_ones(tmp_path, late):
    data = timed_cohort(900, late)
    data = with_only(data, (data.status == OUTCOME) & (data.years > HORIZON), late)
    pack = pack_of(results_of(tmp_path, data))
    assert pack["cohort"]["events"] == ((data.status == OUTCOME) & (data.years <= HORIZON)).sum()
    assert set(pack["gate"]["outcome_counts"].values()) == {None}
    # The table by group stops at the horizon too, so it holds nothing to subtract from.
    by_sex = row_of(pack["group_comparisons"]["sex"], "status")["groups"]
    assert by_sex["F"]["levels"]["1"] + by_sex["M"]["levels"]["1"] == pack["cohort"]["events"]


def test_many_late_events_hide_nothing(tmp_path):
    data = timed_cohort(1500, 0)
    shown = protected(results_of(tmp_path, data))
    assert shown.cohort.events + 10 < shown.gate.outcome_counts["1"] == (data.status == OUTCOME).sum()


@pytest.mark.parametrize("few", [1, 3])
def test_a_levels_few_events_keep_their_times(tmp_path, few):
    data = timed_cohort(900, few)
    data.loc[data.index[data.smoker == 1][60:], "smoker"] = 0
    data = with_only(data, (data.smoker == 1) & (data.status == OUTCOME) & (data.years < HORIZON), few)
    examined = protected(results_of(tmp_path, data)).model.proportional_hazards.outcome
    trends = {trend.predictors[0]: trend for trend in examined.predictors}
    assert (trends["smoker"].statistic, trends["smoker"].p, trends["smoker"].curve) == (None, None, None)
    assert examined.overall.p is None
    assert trends["age"].p and trends["age"].curve


@pytest.mark.parametrize("few", [2, 4])
def test_a_competing_coefficient_and_a_levels_size_do_not_give_its_competing_events(tmp_path, few):
    data = timed_cohort(1200, few)
    data.loc[data.index[data.smoker == 1][120:], "smoker"] = 0
    data = with_only(data, (data.smoker == 1) & (data.status == OTHER) & (data.years < HORIZON), few)
    pack = pack_of(results_of(tmp_path, data))
    terms = {term["name"]: term["coefficient"] for term in pack["model"]["competing_terms"]}
    assert terms["smoker"]["low"] is None and terms["age"]["low"]
    examined = pack["model"]["proportional_hazards"]["competing"]
    assert next(trend for trend in examined["predictors"] if trend["label"] == "Smoker")["p"] is None
    if few == 2:
        assert row_of(pack["table_one"]["development"], "smoker")["groups"]["0"]["levels"]["1"] is None


def test_a_model_of_a_few_competing_events_is_withheld_and_the_remedy_works(tmp_path):
    data = timed_cohort(600, 1)
    data = with_only(data, data.status == OTHER, 9)
    plan = {"predictors": ["age", "marker"]}
    results = results_of(tmp_path, data, **plan)
    assert re.search(r"10 or fewer people.*fine-gray", why_withheld(results))
    shown = protected(results)
    assert (shown.model.saved, shown.model.competing_terms, shown.model.proportional_hazards) == (None, (), None)
    assert model_wording(shown) == model_wording(results)
    attacker = Attacker(json.loads(shown.to_json()))
    least, most = attacker.limits(("development", ("fate", "competing")))
    assert min(most, 10) - max(least, 1) >= 2
    pack = json.loads(protected(results_of(tmp_path, data, model={"kind": "fine-gray"}, **plan)).to_json())
    for group in row_of(pack["group_comparisons"]["sex"], "status")["groups"].values():
        assert group["levels"].keys() == {"0", "1"}  # no level counts the competing events


def groups_of(data, results, shown):
    """Each released curve with its group's rows."""
    ranked = data.iloc[np.argsort(RiskModel.of(results.model.saved).predict(data), kind="stable")]
    groups = shown.risk_group_curves["apparent"]
    edges = np.cumsum([0, *(group.n for group in groups)])
    return [(group, ranked.iloc[start:end]) for group, (start, end) in zip(groups, pairwise(edges), strict=True)]


def assert_no_few_between_two_times(group, rows):
    """The reader is taken to read each curve's events exactly."""
    event_times = rows.years[rows.status == OUTCOME]
    for start, end in combinations(group.points, 2):
        events = event_times.between(start.time, end.time, inclusive="right").sum()
        has_risks = start.risk.estimate is not None and end.risk.estimate is not None
        assert not (has_risks and 0 < events <= 10)
        if start.at_risk is not None and end.at_risk is not None:
            left = start.at_risk - end.at_risk
            assert left == rows.years.between(start.time, end.time, inclusive="left").sum()
            assert not 0 < left <= 10
            assert not (has_risks and 0 < abs(left - events) <= 10)


def test_no_step_of_a_curve_or_of_the_numbers_at_risk_is_a_few_peoples(study):
    curves = groups_of(*study)
    assert max(len(group.points) for group, _ in curves) > 3
    for group, rows in curves:
        assert_no_few_between_two_times(group, rows)
        assert {(point.events, point.competing, point.censored) for point in group.points} == {(None, None, None)}
        table = LifeTable(Timeline.of(rows.years.to_numpy(), rows.status.to_numpy()))
        at_horizon = table.incidence[np.sort(rows.years) <= HORIZON][-1]
        assert group.points[-1].risk.estimate == pytest.approx(at_horizon, abs=0.01)


@pytest.mark.parametrize(("lost", "decimals"), [(1, 6), (4, 6), (10, 1)])
def test_the_few_who_were_lost_are_not_counted_by_subtraction(tmp_path, lost, decimals):
    """Nothing competes, and all the others are followed to the horizon. With one decimal, times are tied."""
    data = timed_cohort(900, lost, competing_rate=1e-9).round({"years": decimals})
    data.loc[data.index[(data.status == CENSORED) & (data.years < HORIZON)][lost:], "years"] = HORIZON
    results = computed(written(tmp_path, data))
    shown = protected(results)
    followed = shown.cohort_follow_up["development"]
    assert (followed.censored, followed.event_free) == (None, None)
    assert followed.observed_risk.estimate and followed.median
    curves = groups_of(data, results, shown)
    assert None in [group.points[-1].at_risk for group, _ in curves]
    for group, rows in curves:
        assert group.points[-1].risk.estimate
        assert_no_few_between_two_times(group, rows)


def test_a_quartile_of_follow_up_is_not_the_longest_time(tmp_path):
    """Nearly all who outlast the others have an event, so the reverse curve falls only at the very last of them."""
    data = timed_cohort(300, 0)
    data.loc[data.years > 3, "status"] = OUTCOME
    data.loc[data.years.idxmax(), "status"] = CENSORED
    results = results_of(tmp_path, data, predictors=["age", "marker"])
    assert results.cohort_follow_up["development"].median == pytest.approx(data.years.max(), rel=0.005)
    assert protected(results).cohort_follow_up["development"].median is None


AWKWARD = {
    "gaps": {"missing": {"method": "mice", "imputations": 2}, "subgroups": ["sex"]},
    "exclusions": {
        "eligibility": ["age >= 42"],
        "interactions": [["smoker", "stage"]],
        "sensitivity": {"Complete": {"missing": {"method": "complete-case"}}},
    },
    "later": {
        "validation": {
            "bootstrap": 0,
            "clusters": "stage",
            "cohorts": {"old": {"kind": "geographic", "where": "age > 80"}},
        }
    },
}


@pytest.mark.parametrize("plan", AWKWARD)
def test_every_sum_is_true_and_no_small_count_is_shown(tmp_path, plan):
    data = timed_cohort(1000, len(plan)).round({"years": 1})
    data.loc[:3, "sex"] = None
    data.loc[5:40, "marker"] = np.nan
    data.loc[50:52, "years"] = 0
    changes = {"predictors": ["age", "smoker", "marker"]} if plan == "later" else {}
    results = results_of(tmp_path, data, thresholds=[0.25], **AWKWARD[plan], **changes)
    people = People.of(results, 10)
    for total, parts in count_table(trimmed(results, people), people).sums:
        assert total.size == sum(part.size for part in parts) and min(part.size for part in parts) >= 0
    shown = protected(results)
    assert not [key for key, count in counts_in(shown).items() if 0 < count <= 10 and not key.endswith(".df")]
    assert shown.risk_group_curves["apparent"] and shown.performance["apparent"].c_index.estimate
