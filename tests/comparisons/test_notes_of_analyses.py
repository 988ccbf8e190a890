"""The report says where a sensitivity analysis or a comparator could not follow its plan."""

import numpy as np
import pytest
from lxml import html

import cvaudit
from tests.support import cohort, write_study

CURVED = {"predictors": {"age": {}, "days": {"spline": 4}}}
NOTE = "enters linearly"


def report_of(folder, **settings):
    data = cohort()
    data["days"] = np.where(data.index % 50, 1, 2)  # too tied to place knots
    run = cvaudit.run(write_study(folder, data, **settings), out=folder / "audit", formats="html", bootstrap=0)
    return html.parse(run.folder / "report.html").getroot()


@pytest.mark.parametrize("key", ["sensitivity", "compare"])
def test_a_spline_that_had_to_be_linear_is_not_passed_off_as_a_spline(tmp_path, key):
    report = report_of(tmp_path, predictors={"age": {}, "days": {}}, **{key: {"Curved": CURVED}})
    (line,) = report.xpath(f"//tr[contains(., '{NOTE}')]")
    assert "Curved" in line.text_content()


def test_a_note_of_the_primary_model_is_not_repeated(tmp_path):
    report = report_of(tmp_path, **CURVED, sensitivity={"Older": {"eligibility": ["age >= 50"]}})
    assert report.text_content().count(NOTE) == 1
