"""The cross-tables that a model implies and no pack prints: those of its interactions, and of its fill model."""

import re
from itertools import product

import numpy as np
import pytest

from cvaudit.evidence.saved_model import ModelInput
from cvaudit.model.fills.learning import learn
from cvaudit.model.scoring import RiskModel
from tests.disclosure.attacker import Attacker
from tests.disclosure.generated import pack_of, protected, results_of, why_withheld
from tests.support import cohort

MICE = {"method": "mice", "imputations": 2}


def with_smoking_women(data, events, others):
    data = data.assign(smoker=data.smoker.where(data.sex == "Male", 0))
    women = data[data.sex == "Female"]
    data.loc[[*women.index[women.died == 1][:events], *women.index[women.died == 0][:others]], "smoker"] = 1
    return data


@pytest.mark.parametrize(("events", "others"), [(1, 14), (2, 30), (3, 45)])
def test_an_interactions_coefficient_and_a_table_of_groups_do_not_give_its_events(tmp_path, events, others):
    """Only the smoking women who died are few. No table prints them, but their odds and their number would tell."""
    data = with_smoking_women(cohort(1500, events), events, others)
    plan = {"predictors": ["days", "sex", "smoker"], "interactions": [["sex", "smoker"]]}
    pack = pack_of(results_of(tmp_path, data, **plan))
    assert pack["group_comparisons"]["sex"]
    least, most = Attacker(pack).limits(("development", ("sex", "Female"), ("smoker", "1")))
    risk = events / (events + others)
    assert len({round(risk * women) for women in range(least, most + 1)}) >= 3
    term = next(term for term in pack["model"]["terms"] if len(term["predictors"]) == 2)
    assert (term["coefficient"]["low"], term["standardised"]) == (None, None)


def test_an_interaction_of_large_cells_keeps_its_interval(tmp_path):
    plan = {"predictors": ["age", "sex", "smoker"], "interactions": [["sex", "smoker"]]}
    shown = protected(results_of(tmp_path, cohort(1500), **plan))
    assert all(term.coefficient.low for term in shown.model.terms)


def test_a_few_gaps_in_a_model_of_categories_are_hidden_among_the_level_that_fills_them(tmp_path):
    data = cohort()
    data.loc[:2, "sex"] = None
    pack = pack_of(results_of(tmp_path, data, predictors=["sex", "smoker"]))
    levels = next(row for row in pack["table_one"]["development"]["rows"] if row["column"] == "sex")["groups"]["all"]
    assert [level for level, count in levels["levels"].items() if count is None] == [data.sex.mode()[0]]


def fill_model_of(table):
    """Of two categories with this table."""
    values = np.repeat(list(product(*map(range, table.shape))), table.ravel(), axis=0).T.astype(float)
    inputs = []
    for name, levels in zip("ab", table.shape, strict=True):
        inputs.append(ModelInput(name=name, label=name, type="category", levels=tuple("xyz"[:levels])))
    return learn(inputs, values, np.arange(values.shape[1]), [values])


@pytest.mark.parametrize("seed", range(12))
def test_a_fill_model_is_the_same_whatever_a_small_cell_holds(seed):
    rng = np.random.default_rng(seed)
    table = rng.choice([40, 300], rng.integers(2, 4, 2))
    table[0, 0] = 0
    table[[0, 1, 1], [1, 0, 1]] = 900
    one_more = np.zeros_like(table)
    one_more[:2, :2] = [[1, -1], [-1, 1]]
    order = np.ix_(*(rng.permutation(size) for size in table.shape))
    models = [fill_model_of((table + few * one_more)[order]) for few in (1, 4, 10)]
    assert models[0] == models[1] == models[2]
    assert models[0] != fill_model_of((table + 25 * one_more)[order])


@pytest.fixture(scope="module")
def with_gaps_in_smoking(tmp_path_factory):
    data = with_smoking_women(cohort(900), 1, 2)
    data.loc[data.index[data.sex == "Male"][:15], "smoker"] = np.nan
    return data, results_of(tmp_path_factory.mktemp("gaps"), data, missing=MICE)


def test_an_input_with_gaps_tells_neither_its_small_cell_nor_those_that_hide_it(with_gaps_in_smoking):
    data, results = with_gaps_in_smoking
    shown = protected(results)
    fill_model = shown.model.saved.fill_model
    inputs = [column.input for column in fill_model.columns]
    men, smokers = (fill_model.columns[inputs.index(name)] for name in ("sex", "smoker"))
    correlation = fill_model.correlations[inputs.index("smoker")][inputs.index("sex")]
    smoking_women = len(data) * (smokers.centre * (1 - men.centre) - correlation * men.spread * smokers.spread)
    assert smoking_women == pytest.approx(10, abs=2)  # and not 3
    assert not next(row for row in shown.group_comparisons["sex"].rows if row.column == "smoker").groups
    risks = [RiskModel.of(each.model.saved).predict(data) for each in (results, shown)]
    assert np.abs(risks[0] - risks[1]).max() < 0.001


def test_a_higher_threshold_than_the_fill_model_was_learned_with_withholds_it(with_gaps_in_smoking):
    _, results = with_gaps_in_smoking
    assert re.search(r"fills gaps.*'sex' and 'smoker'.*sensitivity analysis", why_withheld(results, 20))
    assert protected(results, 20).model.saved.fill_model is None


def test_a_fill_model_that_tells_a_level_is_withheld_with_a_remedy_that_works(tmp_path):
    data = cohort().replace({"site": {"West": "North"}})
    data.loc[[*data.index[data.died == 1][:5], *data.index[data.died == 0][:18]], "site"] = "West"
    data.loc[data.index % 9 == 0, "age"] = None
    imputed = results_of(tmp_path, data, predictors=["age", "site"], missing=MICE)
    assert "make multiple imputation a sensitivity analysis" in why_withheld(imputed)
    varied = {"missing": {"method": "median"}, "sensitivity": {"Imputed": {"missing": MICE}}}
    assert not protected(results_of(tmp_path, data, predictors=["age", "site"], **varied)).withheld
