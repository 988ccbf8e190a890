import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cvaudit
from cvaudit.disclosure.policy import Policy
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.quantities.catalogue import Catalogue
from cvaudit.quantities.precision import Form
from cvaudit.trail.history import flattened
from tests.disclosure.generated import protected
from tests.support import EVERYTHING, cohort, shareable_text, write_key, write_study

# Whole numbers in the results that count no patients.
NOT_PATIENTS = {
    *("version", "seed", "other_runs", "looks", "plans", "threshold", "rounding", "parameters", "required", "criteria"),
    *("bootstrap", "settings", "folds", "imputations", "cycles", "index", "sites", "pages", "tripod_ai", "spelling"),
    *("decimals", "digits"),
}


def counts_in(results):
    leaves = flattened(results.model_dump(mode="json"))
    return {key: value for key, value in leaves if type(value) is int and not NOT_PATIENTS & set(key.split("."))}


def test_every_count_that_is_shown_is_true_and_not_small(full_run):
    truth = counts_in(full_run.results)
    shown = counts_in(protected(full_run.results))
    assert len(shown) > 300
    assert not {key for key, count in shown.items() if 0 < count <= 10}
    # Risk groups are joined, and so move.
    assert not {key for key, count in shown.items() if count != truth[key] and "risk_groups" not in key}


def test_rounding_comes_on_top_and_leaves_the_statistics_true(full_run):
    rounded = protected(full_run.results, round_to=5)
    plain = protected(full_run.results, threshold=12)
    assert (rounded.disclosure.threshold, rounded.disclosure.rounding) == (12, 5)
    assert counts_in(rounded) == {key: 5 * round(count / 5) for key, count in counts_in(plain).items()}
    assert rounded.performance["later"].estimates == plain.performance["later"].estimates


@given(st.integers(2, 50), st.integers(1, 100), st.integers(1, 10_000))
def test_no_count_is_rounded_into_the_hidden_range(threshold, base, count):
    policy = Policy.asked_for(threshold, base)
    assert policy.threshold >= max(threshold, 3)
    assert count <= policy.threshold or policy.rounded(count) > threshold


def test_statistics_are_the_runs_own_to_the_precision_that_is_printed(full_run):
    truth = Catalogue(full_run.results)
    shown = protected(full_run.results)
    stored = dict(flattened(shown.model_dump(mode="json")))
    compared = 0
    for quantity in Catalogue(shown):
        value = stored.get(quantity.key, stored.get(f"{quantity.key}.estimate"))
        if value is None or quantity.precision.form is Form.COUNT or quantity.path[0] in ("model", "explanation"):
            continue
        assert value == quantity.precision.rounded(value), quantity.key
        if quantity.path[0] != "incidence" and "risk_groups" not in quantity.path:
            assert quantity.text == quantity.precision.written(truth[quantity.path].value), quantity.key
            compared += 1
    assert compared > 200


def test_no_long_decimal_leaves_unless_it_is_the_model(full_run):
    """A new figure fails here until someone has decided that no count can be worked out from it."""
    leaves = flattened(protected(full_run.results).model_dump(mode="json"))
    numbers = {key: value for key, value in leaves if isinstance(value, float)}
    long = [key for key, value in numbers.items() if value not in (round(value, 4), float(f"{value:.4g}"))]
    assert not [
        key for key in long if not {"saved", "coefficient", "coefficients", "knots", "value"} & set(key.split("."))
    ]


def test_a_pack_holds_nothing_that_its_report_leaves_out(tmp_path, full_run):
    data = cohort().assign(**{"Mrs Example's notes": ""})
    run = quick_run(tmp_path, data)
    assert run.results.gate.undeclared and run.results.headcounts
    pack = cvaudit.release(run.folder, tmp_path / "pack", formats="html").folder
    assert "Mrs Example" not in shareable_text(pack)
    assert Results.read(pack).headcounts is None

    shown = protected(full_run.results)
    assert {finding.count for finding in shown.gate.findings} <= {None, 0}
    for analysis in shown.sensitivity.values():
        assert (analysis.model.saved, analysis.model.sha256, analysis.model.settings) == (None, None, {})
        assert not any(scores.subgroups or scores.thresholds for scores in analysis.performance.values())
    assert shown.performance["apparent"].subgroups["sex"]["Male"].brier.estimate is None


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
    assert rows[0].groups["all"].levels == {"Female": None, "Male": None}
    assert (rows[0].p, rows[0].standardised_difference) == (None, None)
    term = next(term for term in three.model.terms if term.predictors == ("sex",))
    assert (term.standardised, term.same_sign, term.selected) == (None, None, None)
    assert three.performance["apparent"].subgroups["sex"]["Male"].brier.estimate is None


def test_a_model_that_is_a_table_of_small_counts_is_not_released(tmp_path):
    data = cohort().assign(smoker=[1] * 12 + [0] * 888)
    run = cvaudit.run(
        write_study(tmp_path, data, predictors=["smoker"]), out=tmp_path / "audit", formats="html", bootstrap=0
    )
    with pytest.raises(CvauditError, match=r"would give back a hidden count of 'smoker'.*--allow-counts-only"):
        cvaudit.release(run.folder, tmp_path / "pack")
    assert not (tmp_path / "pack").exists()

    for name in ("pack", "again"):
        pack = cvaudit.release(run.folder, tmp_path / name, formats="html", allow_counts_only=True)
        assert any("hidden count of 'smoker'" in notice for notice in pack.notices)
        assert not (pack.folder / "model.json").exists()
        assert Results.read(pack.folder).conclusion.startswith("In the development cohort, performance is hidden")


def test_a_reviewer_checks_a_pack_with_only_a_public_key(copied_run, tmp_path):
    key, pack = write_key(tmp_path / "key"), tmp_path / "pack"
    cvaudit.sign(copied_run, by="The statistician", role="Analyst", key=key)
    made = cvaudit.release(
        copied_run, pack, formats="html", threshold=20, by="The custodian", role="Governance", key=key
    )
    found = cvaudit.verify(pack, trust=[tmp_path / "key.pub"], digest=made.digest)
    assert found.intact and "The statistician" in found.statements[1] and "The custodian" in found.statements[2]
    assert cvaudit.verify(copied_run.parent, trust=[tmp_path / "key.pub"]).intact
    assert "A count of 1 to 20 people is hidden" in (pack / "governance.html").read_text("utf-8")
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


def test_a_hidden_groups_outcome_is_not_told(tmp_path):
    data = cohort().assign(sex=["Male"] * 10 + ["Female"] * 890)
    data.loc[:9, "died"] = 1
    run = quick_run(tmp_path, data, model={"kind": "ridge", "C": 1}, subgroups=["sex"])
    assert "subgroup-one-class" in {check.code for check in run.results.review}
    shown = Results.read(cvaudit.release(run.folder, tmp_path / "pack", formats="html").folder)
    assert {group.levels["Male"] for group in sex_row(shown).values()} == {None}
    assert shown.performance["apparent"].subgroups["sex"]["Male"].events is None
    assert "subgroup-one-class" not in {check.code for check in shown.review}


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
