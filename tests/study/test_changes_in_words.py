"""What the report says of a model that differs from the primary one."""

import pytest

from cvaudit.errors import CvauditError, suggestion
from cvaudit.outcomes.kinds import outcome_of
from cvaudit.pipeline.changes import changes_in_words
from cvaudit.study.study import load_study
from cvaudit.study.yaml_file import YamlFile
from tests.support import write_study

FOREST = {"kind": "random-forest", "n_estimators": 20, "max_features": 2, "min_samples_split": 10}


def loaded(folder, **changes):
    return load_study(YamlFile.read(write_study(folder, **changes)))


@pytest.mark.parametrize(
    ("primary", "other", "ending"),
    [
        (FOREST, FOREST | {"min_samples_leaf": 40}, "Random forest (min_samples_leaf = 40)"),
        (FOREST | {"min_samples_leaf": 40}, FOREST, "Random forest (min_samples_leaf = 10)"),
        (FOREST, {"kind": "random-forest"}, "Random forest (tuned; n_estimators = 200)"),
        ({}, FOREST, "Random forest (n_estimators = 20; max_features = 2; min_samples_split = 10)"),
        ({"kind": "elastic-net"}, {"kind": "elastic-net", "alpha": 0.2}, "(tuned; alpha = 0.2)"),
        ({"kind": "ridge"}, {"kind": "ridge", "score": "auc"}, "(tuned; score = auc)"),
        ({"kind": "ridge", "folds": 3}, {"kind": "ridge", "C": 1}, "(C = 1)"),
        ({"class_weight": "balanced"}, {"kind": "logistic"}, "without class weights"),
    ],
)
def test_the_settings_that_changed_are_named(tmp_path, primary, other, ending):
    study = loaded(tmp_path, model=primary, sensitivity={"Other": {"model": other}})
    wording = outcome_of(study.schema.roles).wording
    assert changes_in_words(study, study.sensitivity["Other"], wording).endswith(ending)


def test_drop_beside_a_saved_model_needs_only_a_declared_column(tmp_path):
    saved = {"predictors": None, "model": {"kind": "given", "file": "model.json"}}
    assert loaded(tmp_path, **saved, sensitivity={"Less": {"drop": ["urea"]}}).sensitivity["Less"]
    with pytest.raises(CvauditError, match="Did you mean 'urea'"):
        loaded(tmp_path, **saved, sensitivity={"Less": {"drop": ["ureaa"]}})


def test_no_remedy_ends_in_an_empty_list():
    assert suggestion("urea", []) == "There are none to choose from."
