"""A binary column's codes reach the reader as words."""

import re

import numpy as np
import pytest

import cvaudit
from tests.support import SCHEMA, cohort, write_study, write_yaml


@pytest.fixture(scope="module")
def frame():
    """Two rows for each patient. Smokers die far more often, and alone lack urea."""
    frame = cohort()
    rng = np.random.default_rng(3)
    has_died = rng.random(len(frame)) < np.where(frame.smoker, 0.6, 0.15)
    ending = np.where(has_died, "dead", rng.choice(["alive", "moved"], len(frame)))
    urea = frame.urea.fillna(7).mask((frame.smoker == 1) & (frame.index % 2 == 0))
    return frame.assign(died=ending, urea=urea, person=frame.index // 2)


@pytest.fixture(scope="module")
def text(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    study = write_study(
        folder,
        frame,
        predictors=["age"],
        horizon=20,
        subgroups=["smoker"],
        incidence={"time": "days", "event": "died"},
        validation={"bootstrap": 0},
    )
    columns = SCHEMA["columns"] | {
        "died": {"type": "binary", "label": "Death", "present": "dead", "absent": "alive", "competing": "moved"},
        "smoker": {"type": "binary", "label": "Smoker", "sociodemographic": True},
    }
    write_yaml(folder / "schema.yaml", SCHEMA | {"patient": "person", "follow_up": "days", "columns": columns})
    audit = cvaudit.run(study, out=folder / "audit", formats="html", jobs=1)
    page = (audit.folder / "report.html").read_text(encoding="utf-8")
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def test_the_clinical_course_names_its_events(frame, text):
    counts = frame.died.value_counts()
    assert re.search(rf"Death, {counts.dead} ?; Competing event, {counts.moved} ?; censored, {counts.alive}", text)
    assert "At risk Death Competing event" in text


def test_it_says_that_it_counts_records(text):
    assert "Among 900 records" in text
    assert "one event may be counted in each" in text


def test_a_reviewer_check_names_subgroups_as_the_tables_do(text):
    assert re.search(r"in group Yes, against [^a-z]* in group No", text.replace("CI", "").replace(" to ", " "))


def test_so_does_the_gate(text):
    assert re.search(r"from 0\.0% in No to [\d.]+% in Yes", text)
