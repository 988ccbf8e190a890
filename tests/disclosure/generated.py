"""Seeded synthetic studies with small counts in many places, and their packs."""

import json

import numpy as np

from cvaudit.disclosure.protection import protection
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.computing import compute
from cvaudit.study.study import load_study
from cvaudit.study.yaml_file import YamlFile
from cvaudit.trail.entry import Entry
from cvaudit.trail.store import Trail
from cvaudit.workers import Workers
from tests.support import cohort, write_study

RIDGE = {"kind": "ridge", "C": 1}


def results_of(folder, data, columns=None, patient=None, **changes):
    """A run's numbers, without the time that its report takes."""
    path = write_study(folder, data, columns, **{"validation": {"bootstrap": 0}} | changes)
    if patient:
        schema = folder / "schema.yaml"
        schema.write_text(f"patient: {patient}\n{schema.read_text('utf-8')}", encoding="utf-8")
    return computed(path)


def computed(path):
    trail = Trail(path.parent / "audit")
    with trail.staging() as staged:
        attempt = Attempt(trail, staged, [], Entry(event="run", command="run"))
        return compute(attempt, load_study(YamlFile(path, path.read_bytes())), None, {}, None, Workers(1))


def protected(results, threshold=10, **options):
    return protection(results, threshold, **options).results


def why_withheld(results, threshold=10):
    """What the data holder is told."""
    return " ".join(protection(results, threshold).hints)


def pack_of(results, threshold=10, **options):
    return json.loads(protected(results, threshold, **options).to_json())


def with_rare_smokers(data, events, others):
    data = data.assign(smoker=0)
    data.loc[[*data.index[data.died == 1][:events], *data.index[data.died == 0][:others]], "smoker"] = 1
    return data


def awkward_study(seed):
    """The data, and the study's keys. Each seed has its own mixture of rare levels, gaps and exclusions."""
    rng = np.random.default_rng(seed)
    data = cohort(int(rng.choice([200, 400, 900])), seed)
    data = with_rare_smokers(data, rng.integers(0, 13), rng.integers(1, 40))

    def a_few():
        return rng.choice(len(data), rng.integers(0, 12), replace=False)

    data.loc[a_few(), "sex"] = None
    data["site"] = data.site.replace("West", "East")
    data.loc[a_few(), "site"] = "West"
    if rng.random() < 0.5:
        data["urea"] = data.urea.fillna(7.0)
        data.loc[a_few(), "urea"] = np.nan
    plan = {
        "predictors": {"age": {}, "sex": {}, "smoker": {}, "site": {}, "urea": {"transform": "log1p"}},
        "model": RIDGE,
        "missing": {"method": "median", "indicators": bool(rng.integers(2))},
        "eligibility": [f"age >= {rng.integers(20, 23)}"],
        "subgroups": ["sex", "site"],
        "thresholds": sorted({0.3, *rng.uniform(0.05, 0.7, 3).round(2).tolist()}),
    }
    plan["sensitivity"] = {
        "Non-smokers": {"eligibility": [*plan["eligibility"], "smoker == 0"], "drop": ["smoker"]},
        "Complete": {"missing": {"method": "complete-case"}},
    }
    if rng.random() < 0.5:
        start = rng.choice(["2021-09-01", "2021-12-01", "2021-12-28"])
        plan["validation"] = {
            "bootstrap": 0,
            "cohorts": {"later": {"kind": "temporal", "where": f"admitted >= {start}"}},
        }
    return data, plan
