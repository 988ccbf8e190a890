"""A small synthetic hospital, and a build without a trail or a report."""

import copy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
import yaml

from cvaudit.assembly.assemble import assemble, loaded_tables
from cvaudit.errors import CvauditError
from cvaudit.evidence.build import Build
from cvaudit.pipeline.unused_settings.cohort_file import unused_in_build
from cvaudit.study.cohort_file.loading import load_definition
from cvaudit.study.yaml_file import YamlFile
from cvaudit.workers import Workers

FILES = {
    "people.csv": """id,sex,born
a,F,1950-03-02
b,M,1950-03-01
c,F,2010-01-01
""",
    "stays.csv": """id,stay,in,out,kind
a,1,2020-03-01 10:00,2020-03-05 10:00,urgent
a,2,2020-06-01 10:00,2020-06-03 10:00,urgent
b,3,2020-03-01 08:00,2020-03-09 08:00,urgent
c,4,2020-04-01 08:00,2020-04-02 20:00,planned
""",
    "labs.csv": """id,at,seen,test,result,unit
a,2020-03-01 10:00,2020-03-01 11:00,urea,5,mmol/L
a,2020-03-01 10:00,2020-03-01 11:00,urea,7,mmol/L
a,2020-03-02 09:00,2020-03-02 12:00,urea,9,mmol/L
a,2020-03-02 10:00,2020-03-02 12:00,urea,30,mmol/L
b,2020-03-01 09:00,2020-03-01 10:00,urea,<2,mmol/l
b,2020-03-01 12:00,2020-03-01 13:00,Na,140,mmol/L
""",
    "diagnoses.csv": """id,stay,icd
a,1,I50.1
b,3,E11
""",
    "deaths.csv": """id,at
b,2020-03-09 08:00
""",
}
COHORT = {
    "tables": {
        "people": {"file": "people.csv", "patient": "id"},
        "stays": {"file": "stays.csv", "patient": "id", "stay": "stay", "time": "in", "end": "out", "code": "kind"},
        "labs": {"file": "labs.csv", "patient": "id", "time": "at", "code": "test", "value": "result", "unit": "unit"},
        "diagnoses": {"file": "diagnoses.csv", "patient": "id", "stay": "stay", "time": "stays.end", "code": "icd"},
        "deaths": {"file": "deaths.csv", "patient": "id", "time": "at"},
    },
    "index": {"from": "stays", "at": "time"},
    "predict_at": "index+24h",
    "window": "[index, predict)",
}


@dataclass
class Built:
    cohort: pd.DataFrame  # as text
    evidence: Build

    def __getitem__(self, name):
        return self.cohort[name].tolist()


def with_changes(base=COHORT, **changes):
    """A table named under `tables` keeps the keys that are not changed."""
    definition = copy.deepcopy(base)
    for name, keys in changes.pop("tables", {}).items():
        definition["tables"][name] = definition["tables"].get(name, {}) | keys
    return definition | changes


def write_hospital(folder, definition, files=None):
    for name, content in (FILES | (files or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    path = folder / "cohort.yaml"
    path.write_text(yaml.safe_dump(definition, sort_keys=False).replace(": null", ":"), encoding="utf-8")
    return path


def build_file(path, frames=None, workers=Workers(1)):  # noqa: B008
    definition = load_definition(YamlFile.read(path))
    with TemporaryDirectory() as folder, loaded_tables(definition, Path(folder), workers, frames or {}) as loaded:
        assembled = assemble(*loaded, Path(folder))
        cohort = pd.read_csv(assembled.path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    return Built(cohort, assembled.evidence)


def built(folder, files=None, **changes):
    return build_file(write_hospital(folder, with_changes(**changes), files))


def refusal(folder, files=None, **changes):
    with pytest.raises(CvauditError) as caught:
        built(folder, files, **changes)
    return str(caught.value)


def unused_settings(folder, files=None, **changes):
    definition = load_definition(YamlFile.read(write_hospital(folder, with_changes(**changes), files)))
    with loaded_tables(definition, folder, Workers(1), {}) as (tables, _):
        return unused_in_build(definition, tables.loaded.values())
