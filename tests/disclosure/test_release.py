import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cvaudit
from cvaudit.disclosure.policy import Policy
from cvaudit.disclosure.protection import protected
from cvaudit.disclosure.secondary import bounds, widened
from cvaudit.disclosure.sums import sums
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.trail.history import flattened
from tests.support import EVERYTHING, cohort, write_key, write_study

# Whole numbers in the results that count no patients.
NOT_PATIENTS = {
    *("version", "seed", "other_runs", "looks", "plans", "threshold", "rounding", "parameters", "required", "criteria"),
    *("bootstrap", "settings", "folds", "imputations", "cycles", "index", "sites", "pages", "tripod_ai", "spelling"),
}


def test_no_subtraction_gives_back_a_hidden_count():
    for policy in map(Policy, (2, 4, 5, 6, 10, 11, 20)):
        candidates = {}
        for large, small in product(range(policy.threshold + 1, 150), range(1, policy.threshold + 1)):
            candidates.setdefault((policy.shown(large + small), policy.shown(large)), set()).add(small)
        assert all(len(smalls) > 1 for (total, _), smalls in candidates.items() if total < 140), policy


@given(st.integers(2, 50), st.integers(0, 10_000))
def test_a_count_is_hidden_or_near_its_true_value(threshold, rows):
    policy = Policy(threshold)
    shown = policy.shown(rows)
    assert (shown is None) == (1 <= rows <= threshold)
    assert shown is None or (shown % policy.base == 0 and abs(shown - rows) < policy.base and not policy.hides(shown))


def test_every_count_in_a_full_study_is_rounded(full_run):
    leaves = flattened(protected(full_run.results, 10).model_dump(mode="json"))
    whole = {key: value for key, value in leaves if type(value) is int}
    counts = {key: value for key, value in whole.items() if not NOT_PATIENTS & set(key.split("."))}
    assert len(counts) > 300
    assert not {key: value for key, value in counts.items() if value % 5 or 0 < value <= 10}


def test_derived_figures_follow_from_the_rounded_counts(full_run):
    scores = protected(full_run.results, 10).performance["later"]
    rate = scores.events / scores.n
    assert scores.null_brier == round(rate * (1 - rate), 3)
    assert scores.ipa.estimate == pytest.approx(1 - scores.brier.estimate / scores.null_brier, abs=0.003)
    for line in scores.thresholds:
        hidden = line.tp is None or line.fn is None
        assert line.sensitivity.estimate == (None if hidden else round(line.tp / (line.tp + line.fn), 3))
    assert len(scores.curves.roc.x) <= 11
    assert not scores.curves.risks
    assert all(group.events > 10 for group in scores.curves.risk_groups)


def test_incidence_shows_no_single_patients_step(full_run):
    shown = protected(full_run.results, 10)
    times = {point.time for point in shown.follow_up.at_risk}
    assert all(steps and {step.time for step in steps} <= times for steps in shown.incidence.values())


def test_three_patients_cannot_be_told_from_two_or_four(tmp_path):
    """Levels of 177 and 3: whatever in the pack concerns that column is the same as for 176 and 4."""

    def released(rare):
        data = cohort(180).assign(sex=["Male"] * rare + ["Female"] * (180 - rare))
        folder = tmp_path / str(rare)
        study = write_study(folder, data, model={"kind": "ridge", "C": 1}, subgroups=["sex"])
        run = cvaudit.run(study, out=folder / "audit", formats="html", bootstrap=20)
        cvaudit.release(run.folder, folder / "pack", formats="html")
        assert "1.7%" not in (folder / "pack/tables").glob("*characteristics-development.csv").__next__().read_text(
            "utf-8"
        )
        return Results.read(folder / "pack")

    three, four = released(3), released(4)
    rows = [next(row for row in r.table_one["development"].rows if row.column == "sex") for r in (three, four)]
    assert rows[0].groups["all"] == rows[1].groups["all"]
    assert rows[0].groups["all"].levels == {"Female": 175, "Male": None}
    assert (rows[0].p, rows[0].standardised_difference) == (None, None)
    term = next(term for term in three.model.terms if term.predictors == ("sex",))
    assert (term.standardised, term.same_sign, term.selected) == (None, None, None)
    assert three.performance["apparent"].subgroups["sex"]["Male"].brier.estimate is None


def test_sentences_are_worded_from_the_rounded_counts(copied_run, tmp_path):
    events = Results.read(copied_run).cohort.events
    assert events % 5
    cvaudit.release(copied_run, tmp_path / "pack", formats="html")
    assert (
        Results.read(tmp_path / "pack").checklists.probast["4.1"].reason.startswith(f"{5 * round(events / 5)} events")
    )
    assert f"{events} " not in " ".join(path.read_text("utf-8") for path in (tmp_path / "pack/tables").iterdir())


def test_a_model_that_is_a_table_of_small_counts_is_not_released(tmp_path):
    data = cohort().assign(smoker=[1] * 12 + [0] * 888)
    run = cvaudit.run(
        write_study(tmp_path, data, predictors=["smoker"]), out=tmp_path / "audit", formats="html", bootstrap=0
    )
    with pytest.raises(CvauditError, match="would give back a hidden count of 'smoker'"):
        cvaudit.release(run.folder, tmp_path / "pack")
    assert not (tmp_path / "pack").exists()


def test_a_reviewer_checks_a_pack_with_only_a_public_key(copied_run, tmp_path):
    key, pack = write_key(tmp_path / "key"), tmp_path / "pack"
    cvaudit.sign(copied_run, by="The statistician", role="Analyst", key=key)
    made = cvaudit.release(
        copied_run, pack, formats="html", threshold=20, by="The custodian", role="Governance", key=key
    )
    found = cvaudit.verify(pack, trust=[tmp_path / "key.pub"], digest=made.digest)
    assert found.intact and "The statistician" in found.statements[1] and "The custodian" in found.statements[2]
    assert cvaudit.verify(copied_run.parent, trust=[tmp_path / "key.pub"]).intact
    assert "Counts from 1 to 20 are hidden" in (pack / "governance.html").read_text("utf-8")
    crate = json.loads((pack / "ro-crate-metadata.json").read_bytes())
    assert {"report.html", "model.json", "governance.html"} <= {part["@id"] for part in crate["@graph"]}
    assert not {"restricted", "inputs", "questions"} & {path.name for path in pack.iterdir()}

    (pack / "model.json").write_bytes(b"{}")
    assert "model.json: This file was edited" in cvaudit.verify(pack).problem


def test_an_unsigned_pack_fails_against_a_key_even_if_its_run_was_signed(copied_run, tmp_path):
    cvaudit.sign(copied_run, by="The statistician", role="Analyst", key=write_key(tmp_path / "key"))
    cvaudit.release(copied_run, tmp_path / "pack", formats="html")
    assert (
        "not signed with a key that you trust"
        in cvaudit.verify(tmp_path / "pack", trust=[tmp_path / "key.pub"]).problem
    )


def quick_run(folder, data=None, **changes):
    return cvaudit.run(write_study(folder, data, **changes), out=folder / "audit", formats="html", bootstrap=0)


def sex_row(results):
    return next(row for row in results.table_one["development"].rows if row.column == "sex").groups


def test_rounded_counts_that_would_pin_one_patient_are_hidden_too(tmp_path):
    """At most 182 in all, and at least 98 + 83 women, would leave exactly one man."""
    data = cohort(182).assign(sex=["Male"] + ["Female"] * 181, died=[0] * 99 + [1] * 83)
    results = quick_run(tmp_path, data, model={"kind": "ridge", "C": 1}).results
    (man,) = {cell for _, parts in sums(results) for cell in parts if cell.traits == {("sex", "Male")}}
    assert bounds(sums(results), Policy(10))[man] == (1, 1)
    assert bounds(sums(results), widened(Policy(10), results))[man][1] >= 3
    groups = sex_row(protected(results, 10))
    assert None in (groups["0"].levels["Female"], groups["1"].levels["Female"])


def test_the_readers_sums_never_exclude_the_truth(full_run):
    known = sums(full_run.results)
    assert len(known) > 100
    assert all(low <= cell.rows <= high for cell, (low, high) in bounds(known, Policy(10)).items())


def test_a_hidden_groups_outcome_is_not_told(tmp_path):
    data = cohort().assign(sex=["Male"] * 6 + ["Female"] * 894)
    data.loc[:5, "died"] = 0
    run = quick_run(tmp_path, data, model={"kind": "ridge", "C": 1}, subgroups=["sex"])
    assert "subgroup-one-class" in {check.code for check in run.results.review}
    shown = Results.read(cvaudit.release(run.folder, tmp_path / "pack", formats="html").folder)
    assert {group.levels["Male"] for group in sex_row(shown).values()} == {None}
    assert shown.performance["apparent"].subgroups["sex"]["Male"].events is None
    assert "subgroup-one-class" not in {check.code for check in shown.review}


def test_no_long_decimal_leaves_unless_it_is_the_model_or_a_hypothetical_patient(full_run):
    """A new figure fails here until someone has decided that no count can be worked out from it."""
    allowed = ("model.saved.", "model.coefficients.", "model.settings.", "model.tuning.", "explanation.example.")
    leaves = flattened(protected(full_run.results, 10).model_dump(mode="json"))
    long = [
        key
        for key, value in leaves
        if isinstance(value, float) and value not in (round(value, 3), float(f"{value:.3g}"))
    ]
    assert not [
        k for k in long if not k.startswith(allowed) and not {"coefficient", "knots", "settings"} & set(k.split("."))
    ]


@pytest.mark.parametrize("first_day", ["2021-12-20", "2021-12-31"])
def test_a_tiny_validation_cohort_is_withheld_and_the_rest_released(tmp_path, first_day):
    validation = EVERYTHING["validation"] | {
        "cohorts": {"later": {"kind": "temporal", "where": f"admitted >= {first_day}"}}
    }
    run = quick_run(tmp_path, **EVERYTHING | {"validation": validation})
    shown = Results.read(cvaudit.release(run.folder, tmp_path / "pack", formats="html").folder)
    assert shown.performance["later"].auc.estimate is None and shown.performance["apparent"].auc.estimate
    assert {update.intercept.estimate for update in shown.updates} == {None}


def test_an_empty_ledger_does_not_pass_a_forged_pack(copied_run, tmp_path):
    pack = cvaudit.release(copied_run, tmp_path / "pack", formats="html").folder
    (pack / "ledger.jsonl").touch()
    assert not cvaudit.verify(pack).intact
    for name in ("manifest.json", "ro-crate-metadata.json", "results.json"):
        (pack / name).unlink()
    assert not cvaudit.verify(pack).intact


def test_a_pack_cannot_lie_inside_a_trail_named_by_a_relative_path(copied_run, monkeypatch):
    monkeypatch.chdir(copied_run.parent.parent)
    with pytest.raises(CvauditError, match="cannot lie inside the trail"):
        cvaudit.release("audit/0002-run", "audit/0002-run/pack", formats="html")
    assert cvaudit.verify("audit").intact
