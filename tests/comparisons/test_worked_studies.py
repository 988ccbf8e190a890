"""Runs the two worked studies in docs/questions, and takes them through the later commands."""

import re
import shutil
from importlib.resources import files
from pathlib import Path

import pytest
from lxml import html

import cvaudit
from cvaudit.appraisal.appraise import appraise
from cvaudit.appraisal.unapproved_use import unapproved_uses
from cvaudit.disclosure.protection import protection
from cvaudit.evidence.results import Results
from cvaudit.study.answers import Answers, Approval
from cvaudit.study.study import load_study
from cvaudit.study.yaml_file import YamlFile
from tests.disclosure.generated import computed
from tests.report.test_numbers import marking, numbers_from_elsewhere
from tests.support import cohort, write_study

QUESTIONS = Path(__file__).parents[2] / "docs" / "questions"


def run_page(page, example, folder):
    for name in ("schema.yaml", "synthetic.csv.gz"):
        shutil.copy(files("cvaudit.schemas").joinpath("examples", example, name), folder)
    ((name, text),) = re.findall(r"```yaml (\S+)\n(.*?)```", (QUESTIONS / page).read_text("utf-8"), re.DOTALL)
    (folder / name).write_text(re.sub(r"bootstrap: \d+", "bootstrap: 12", text), "utf-8")
    return cvaudit.run(folder / name, out=folder / "audit", formats="html", jobs=1)


@pytest.fixture(scope="module")
def better(tmp_path_factory):
    return run_page("better-than-current-score.md", "admission", tmp_path_factory.mktemp("better"))


@pytest.fixture(scope="module")
def marker(tmp_path_factory):
    return run_page("added-value.md", "registry", tmp_path_factory.mktemp("marker"))


def test_the_score_is_compared_in_the_abstract_on_page_one_and_in_each_cohort(better):
    results = better.results
    assert not results.without_effect
    assert any(line.startswith("Against Ward score: difference in AUC") for line in better.summary())
    page = html.parse(str(better.folder / "report.html"))
    difference = f"{results.comparisons['Ward score'].differences['later']['auc'].estimate:.3f}"
    for place in ("//dt[.='Conclusion']/../dd", "//p[contains(@data-facts, 'abstract_performance')]"):
        text = page.xpath(place)[0].text_content()
        assert "Ward score" in text and difference in text
    left_out = results.cohorts["later"].n - results.comparisons["Ward score"].paired["later"].primary.n
    assert f"does not score {left_out:,} participants" in " ".join(page.getroot().text_content().split())
    assert len(page.xpath("//figure[contains(@id, 'comparison-curves')]")) == 4
    assert "Apparent" not in better.tables["comparison-1"].to_string()


def test_python_has_the_numbers(better, marker):
    frame = better.comparisons
    assert set(frame.index.get_level_values("set")) == {"corrected", "later"}
    assert frame.difference.to_numpy() == pytest.approx((frame.primary - frame.comparator).to_numpy())
    assert marker.added_value.loc["Without eGFR", "p"] < 0.001 and better.added_value.empty
    assert marker.predictor_tests.loc[("eGFR", "nonlinear"), "df"] == 1
    assert "improved the fit" in marker.results.conclusion and not marker.results.without_effect


@pytest.mark.parametrize("name", ["better", "marker"])
def test_every_number_of_a_comparison_is_a_quantity(name, request):
    results = request.getfixturevalue(name).results
    with marking():
        alone = appraise(results.model_copy(update={"comparisons": {}}), Answers())
        compared = appraise(results, Answers())
    # Passages that state the horizon or a formula are found with and without comparators.
    found = set(numbers_from_elsewhere(compared)) - set(numbers_from_elsewhere(alone))
    found -= {f"{column} = {derived.definition}" for column, derived in results.derived.items()}  # the user's formulas
    assert [passage for passage in found if re.search(r"\d", passage.replace("5 years", ""))] == []


def test_a_comparison_is_reproduced(better):
    assert cvaudit.reproduce(better.folder, jobs=1).same


def test_a_comparators_columns_need_approval(tmp_path):
    compare = {"Published": {"model": {"kind": "given", "risk": "score"}}, "Stay": {"points": "long"}}
    path = write_study(
        tmp_path, cohort(300), derived={"long": "days > 5"}, compare=compare, validation={"bootstrap": 0}
    )
    approval = Approval(variables=["age", "sex", "smoker", "urea", "died"])
    uses = unapproved_uses(computed(path), load_study(YamlFile.read(path)), approval, ())
    assert {use.id for use in uses} == {"unapproved:score", "unapproved:days"}


def test_a_pack_keeps_the_verdict_and_no_curve_or_coefficient_of_a_comparator(better, tmp_path):
    pack = Results.read(cvaudit.release(better.folder, tmp_path / "pack", formats="html").folder)
    comparison = pack.comparisons["Ward score"]
    true = better.results.comparisons["Ward score"]
    assert comparison.differences["later"]["auc"].estimate == round(true.differences["later"]["auc"].estimate, 3)
    assert comparison.paired["later"].primary.n == true.paired["later"].primary.n
    assert comparison.paired["later"].comparator.curves.roc is None and not comparison.model.coefficients
    assert "Against “Ward score”" in pack.conclusion


def test_a_pack_hides_a_few_unscored_patients_and_the_test_of_a_rare_level(tmp_path):
    data = cohort(600)
    data.loc[:2, "score"] = None
    data["smoker"] = (data.index % 75 == 0).astype(int)
    compare = {"Published": {"model": {"kind": "given", "risk": "score"}}, "No smoking": {"drop": "smoker"}}
    results = computed(write_study(tmp_path, data, compare=compare))
    pack = protection(results, 10).results
    published, nested = pack.comparisons.values()
    for pairing in published.paired.values():
        assert pairing.primary.n is None and pairing.comparator.n is None
        assert all(gain.difference.estimate is None for gain in pairing.net_benefit)
    assert published.performance["evaluation"].n is None
    assert results.comparisons["No smoking"].test.p and nested.test.p is None and nested.information is None
    tests = {row.label: row.joint.p for row in pack.model.predictor_tests.rows}
    assert tests["Smoker"] is None and tests["Age"] is not None
