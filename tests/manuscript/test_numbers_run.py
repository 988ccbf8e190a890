"""A paper's numbers against a run."""

import pytest

import cvaudit
from cvaudit.evidence.original import OriginalRow, OriginalTable
from cvaudit.papers.numbers.checks import HeldRun, number_flags
from cvaudit.papers.reading.opening import read_paper
from tests.manuscript.numbered import flags_of, kinds, material
from tests.support import write_study

VALIDATION = {"bootstrap": 10, "cohorts": {"later": {"kind": "temporal", "where": "admitted >= 2021-09-01"}}}


@pytest.fixture(scope="module")
def audits(tmp_path_factory):
    """An earlier run on fewer patients and predictors, and the present one."""
    folder = tmp_path_factory.mktemp("held")
    first = write_study(folder, validation=VALIDATION, eligibility=["age >= 45"], predictors={"age": {}, "sex": {}})
    earlier = cvaudit.run(first, out=folder / "audit", formats="html", jobs=1)
    second = write_study(
        folder,
        validation=VALIDATION,
        subgroups=["sex"],
        thresholds=[0.1, 0.3],
        compare={"Without urea": {"drop": "urea"}},
        sensitivity={"Ridge penalty": {"model": {"kind": "ridge", "C": 0.01}}},
    )
    return earlier, cvaudit.run(second, out=folder / "audit", formats="html,docx", jobs=1)


@pytest.fixture(scope="module")
def run(audits):
    earlier, present = audits
    return HeldRun(present.folder.name, present.results, lambda: {earlier.folder.name: earlier.results})


def auc(results, name):
    return results.performance[name].auc


def with_interval(estimate):
    return f"{estimate.estimate:.3f} (95% CI {estimate.low:.3f} to {estimate.high:.3f})"


def test_the_runs_own_report_raises_no_flag(audits, run):
    report = audits[1].folder / "report.docx"
    assert number_flags(read_paper(report.read_bytes(), report.name), run) == ()


def test_results_that_the_run_gives_are_not_faulted_by_the_paper_alone(run):
    """Rates that do not fit one table stand in for those that were each corrected for optimism."""
    low, high = run.results.performance["apparent"].thresholds
    rates = (low.sensitivity, high.specificity, low.ppv, low.npv)
    table = ["Model|Sensitivity|Specificity|PPV|NPV", "|".join(["Ours", *(f"{each.estimate:.3f}" for each in rates)])]
    assert kinds(tables=[table]) == ["rates"]
    assert "rates" not in kinds(tables=[table], run=run)


def test_right_numbers_pass_at_any_precision(run):
    results = run.results
    apparent, corrected, later = (auc(results, name) for name in ("apparent", "corrected", "later"))
    without_urea = results.comparisons["Without urea"].performance["corrected"].auc
    flags = flags_of(
        f"Of {results.cohort.n} patients in the development cohort, {results.cohort.events} had the outcome.",
        f"The apparent AUC was {apparent.estimate:.4f}, and the corrected AUC was {with_interval(corrected)}.",
        f"Correction for optimism took the C-statistic from {apparent.estimate:.3f} to {corrected.estimate:.3f}.",
        f"The AUC was {corrected.estimate:.1%} after correction and {later.estimate:.1%} in the validation cohort.",
        f"Without urea, the corrected AUC was {without_urea.estimate:.3f}.",
        run=run,
    )
    assert {flag.kind for flag in flags} == {"not reported"}


def test_a_rounded_number_of_a_pack_may_be_rounded_again(run):
    scores = run.results.performance["later"]
    near_a_half = scores.auc.model_copy(update={"estimate": 0.74496})
    performance = run.results.performance | {"later": scores.model_copy(update={"auc": near_a_half})}
    held = HeldRun(run.folder, run.results.model_copy(update={"performance": performance}), dict)
    assert kinds("The AUC was 0.75 in the validation cohort.", run=held) == []
    assert kinds("The AUC was 0.76 in the validation cohort.", run=held) == ["not in the run"]


def test_an_apparent_value_called_corrected(run):
    [flag] = material(f"The optimism-corrected AUC was {auc(run.results, 'apparent').estimate:.3f}.", run=run)
    assert flag.kind == "apparent or corrected" and f"{auc(run.results, 'corrected').estimate:.3f}" in flag.message


def test_a_cohort_mixed_up(run):
    value = auc(run.results, "corrected").estimate
    assert kinds(f"In the validation cohort the AUC was {value:.3f}.", run=run) == ["cohort"]
    assert kinds(f"The later cohort had {run.results.cohort.n} patients.", run=run) == ["cohort"]
    assert kinds(tables=[["Measure|Corrected|Validation", f"AUC|{value:.3f}|{value:.3f}"]], run=run) == ["cohort"]


def test_a_stale_number_names_its_run_once(audits, run):
    earlier = audits[0].results
    sentence = f"The corrected AUC was {with_interval(auc(earlier, 'corrected'))}."
    [flag] = material(sentence, abstract=[sentence], run=run)
    assert flag.kind == "stale" and audits[0].folder.name in flag.message and len(flag.spans) == 2
    assert kinds(f"We included {earlier.cohort.n} patients.", run=run) == ["stale"]


def test_a_stale_row_of_a_table(audits, run):
    def table(results):
        age = results.table_one["development"].rows[0].groups["all"].quartiles
        return [["Characteristic|Value", f"Age, median (IQR)|{age.median:.1f} ({age.lower:.1f}–{age.upper:.1f})"]]

    assert kinds(tables=table(run.results), run=run) == []
    assert kinds(tables=table(audits[0].results), run=run) == ["stale"]


def test_a_number_that_the_run_does_not_have(run):
    corrected = auc(run.results, "corrected")
    assert kinds("The calibration slope was 0.512.", run=run) == ["not in the run"]
    assert kinds(f"The corrected AUC was {corrected.estimate:.3f} (95% CI 0.601 to 0.990).", run=run) == [
        "not in the run"
    ]
    assert kinds(f"There were {run.results.cohort.events + 3} events.", run=run) == ["not in the run"]


def test_other_studies_may_be_quoted(run):
    quotes = ["An earlier model had an AUC of 0.93 in 5,000 patients [4].", "Such scores reach a C-index of 0.95."]
    assert kinds(introduction=quotes, discussion=quotes, run=run) == []
    assert kinds(discussion=["Our model had an AUC of 0.93."], run=run) == ["not in the run"]


def test_what_was_run_and_is_not_reported(audits, run):
    said = " ".join(flag.message for flag in flags_of("The model did well.", run=run))
    for left_out in ("corrected", "“later”", "“Without urea”", "“Ridge penalty”", "subgroups", audits[0].folder.name):
        assert left_out in said
    said = " ".join(flag.message for flag in flags_of("A ridge model did as well, in each subgroup too.", run=run))
    assert "Ridge" not in said and "subgroups" not in said


def test_a_figures_ticks_and_the_meaning_of_a_scale_are_no_results(run):
    flags = flags_of(
        "AUC is the area under the ROC curve: 0.5 is chance.",
        "Sensitivity (recall) 0.0 0.2 0.4 0.6 0.8 1.0",
        tables=[["Model|AUC|Slope", "1% 2%|5% 10%|20% 30%"]],
        run=run,
    )
    assert {flag.kind for flag in flags} == {"not reported"}


def test_an_updated_model_is_corrected_within_its_own_cohort(full_run):
    report = full_run.folder / "report.docx"
    held = HeldRun(full_run.folder.name, full_run.results, dict)
    assert number_flags(read_paper(report.read_bytes(), report.name), held) == ()


@pytest.fixture(scope="module")
def split_audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("split")
    cohorts = {"Set C": {"kind": "split", "where": "admitted >= 2021-09-01"}}
    study = write_study(folder, validation={"bootstrap": 10, "cohorts": cohorts})
    return cvaudit.run(study, out=folder / "audit", formats="docx", jobs=1)


def test_the_manuscript_of_a_split_sample_raises_no_material_flag(split_audit):
    paper = read_paper((split_audit.folder / "manuscript.docx").read_bytes(), "manuscript.docx")
    flags = number_flags(paper, HeldRun(split_audit.folder.name, split_audit.results, dict))
    assert [flag.message for flag in flags if flag.material] == []


def test_internal_validation_may_be_the_bootstrap_or_a_split_sample(split_audit):
    results = split_audit.results
    run = HeldRun(split_audit.folder.name, results, dict)
    held_out, corrected, apparent = (with_interval(auc(results, name)) for name in ("Set C", "corrected", "apparent"))
    assert kinds(f"In the internal validation cohort the AUC was {held_out}.", run=run) == []
    assert kinds(f"On internal validation the AUC was {corrected}.", run=run) == []
    assert kinds(f"On internal validation the AUC was {apparent}.", run=run) != []
    assert kinds(f"In set C the AUC was {corrected}.", run=run) == ["cohort"]
    assert kinds(f"The optimism-corrected AUC was {held_out}.", run=run) == ["cohort"]


def test_numbers_copied_from_the_original_paper_pass_in_their_own_column_alone(run):
    row = OriginalRow(key="age", column="age", value="83.17 (SD 17.43)")
    original = OriginalTable(participants="3,489", rows=(row,))
    held = HeldRun(run.folder, run.results.model_copy(update={"original_table": original}), dict)

    def flags(heading, age):
        table = [f"Characteristic|{heading} (n = 3,489)", f"Age|{age} (SD 17.43)"]
        return [flag for flag in flags_of(tables=[table], run=held) if flag.kind == "not in the run"]

    assert flags("Original study", "83.17") == []
    assert flags("Original study", "88.17")
    assert flags("Our patients", "83.17")


def test_a_binary_outcome_has_the_horizon_that_its_label_gives(run):
    sentence = "We aimed to predict {}-day mortality."
    assert kinds(sentence.format(90), run=run) == []
    design = run.results.design.model_copy(update={"outcome": "Death within 30 days"})
    labelled = HeldRun(run.folder, run.results.model_copy(update={"design": design}), dict)
    assert kinds(sentence.format(30), run=labelled) == []
    assert kinds(sentence.format(28), run=labelled) == ["horizon"]


@pytest.fixture(scope="module")
def updated_equation(tmp_path_factory):
    """A given equation, judged on the older patients and then updated."""
    folder = tmp_path_factory.mktemp("updated")
    equation = {"kind": "given", "intercept": -5, "coefficients": {"age": 0.07}}
    validation = {"bootstrap": 10, "recalibrate": ["slope"]}
    study = write_study(folder, predictors=None, model=equation, eligibility=["age >= 45"], validation=validation)
    audit = cvaudit.run(study, out=folder / "audit", formats="html", jobs=1)
    return HeldRun(audit.folder.name, audit.results, dict)


def test_the_events_before_exclusions_are_not_the_cohorts(updated_equation):
    results = updated_equation.results
    in_extract = results.gate.outcome_counts["1"]
    [flag] = material(f"Of {results.cohort.n} patients, {in_extract} had the outcome.", run=updated_equation)
    assert flag.kind == "not in the run"
    before = f"Of {results.gate.rows} patients screened, {in_extract} had the outcome."
    assert material(before, run=updated_equation) == []


def test_an_updated_models_slope_is_not_the_models_own(updated_equation):
    slope = with_interval(updated_equation.results.updates[0].corrected.calibration_slope)
    assert material(f"Our model had a calibration slope of {slope}.", run=updated_equation)
    assert not material(f"After updating, the calibration slope was {slope}.", run=updated_equation)
