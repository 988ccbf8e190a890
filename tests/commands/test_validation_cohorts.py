"""What the report says of a validation that is not what it seems."""

import pytest
from lxml import html

import cvaudit
from cvaudit.report.page import plain_text
from tests.model.harness import small
from tests.support import cohort, write_study

DATA = cohort(500).assign(urea=lambda frame: frame.urea.fillna(7.0))
IS_LATER = DATA.admitted >= "2021-09-01"
LATER = {"later": {"kind": "temporal", "where": "admitted >= 2021-09-01"}}


def ran(folder, data, **changes):
    return cvaudit.run(write_study(folder, data, **changes), out=folder / "audit", formats="html", bootstrap=0, jobs=1)


def fired(audit):
    return {check.code for check in audit.results.review}


@pytest.fixture(scope="module")
def with_a_new_site(tmp_path_factory):
    """West is seen in the later cohort alone, whose ages are in decades."""
    data = DATA[IS_LATER | (DATA.site != "West")].assign(age=DATA.age.mask(IS_LATER, DATA.age / 10))
    folder = tmp_path_factory.mktemp("sites")
    columns = {"age": {"type": "number", "min": 0, "max": 120}}
    return ran(folder, data, columns=columns, predictors=["age", "site"], validation={"cohorts": LATER})


def test_the_abstract_and_the_flow_count_the_rows_that_could_not_be_scored(with_a_new_site):
    page = html.fromstring((with_a_new_site.folder / "report.html").read_bytes())
    scored = DATA[IS_LATER & (DATA.site != "West")]
    said = f"; the model could score only {len(scored)} participants, with {scored.died.sum()} events."
    assert said in plain_text(page.get_element_by_id("section-abstract"))
    (flow,) = page.xpath("//img[starts-with(@alt, 'Flow diagram')]/@alt")
    assert f"which development never saw: {IS_LATER.sum() - len(scored)}" in flow


def test_another_unit_in_validation_reaches_the_conclusion(with_a_new_site):
    assert "other-scale" in fired(with_a_new_site)
    assert "seems to be on another scale" in with_a_new_site.results.conclusion


def test_a_saved_model_is_known_on_its_own_data_alone(tmp_path):
    model = {"kind": "given", "file": str(ran(tmp_path / "made", DATA).folder / "model.json")}
    transport = {"fitted-to-cohort", "other-scale", "other-outcome"}
    assert fired(ran(tmp_path / "same", DATA, model=model)) & transport == {"fitted-to-cohort"}
    assert not fired(ran(tmp_path / "new", cohort(500, seed=2), model=model)) & transport


def test_cohorts_that_share_rows_are_said_to():
    old = {"old": {"kind": "split", "where": "age > 80"}}
    note = "Some rows are in both “later” and “old”, so those are not independent validations."
    assert note in small(DATA, validation={"cohorts": LATER | old}).model.notes
    assert not small(DATA, validation={"cohorts": LATER}).model.notes


def test_a_cohort_still_leads_a_pack_that_hides_its_size(with_a_new_site):
    results = with_a_new_site.results
    hidden = results.performance["later"].model_copy(update={"n": None})
    shown = results.model_copy(update={"performance": results.performance | {"later": hidden}})
    assert shown.leading_sets == results.leading_sets == ["later"]
