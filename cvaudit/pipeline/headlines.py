"""The few lines that the terminal, or a notebook, shows of a numbered folder."""

from collections.abc import Iterator
from pathlib import Path

from cvaudit.evidence import numbers
from cvaudit.evidence.appraisal import CohortAssessment
from cvaudit.evidence.comparison import Comparison
from cvaudit.evidence.performance import SensitivityResult
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import listed, lower_first
from cvaudit.outcomes.kinds import study_wording
from cvaudit.pipeline.build_lines import build_lines
from cvaudit.pipeline.gate_lines import gate_lines
from cvaudit.pipeline.monitoring_lines import monitoring_lines
from cvaudit.pipeline.unused_settings.lines import no_effect_lines
from cvaudit.pipeline.update_lines import update_lines


def headlines(results: Results, folder: Path) -> list[str]:
    return [
        *gate_lines(results, folder),
        *_build_lines(results, folder),
        *_performance_lines(results),
        *update_lines(results, folder),
        *(monitoring_lines(results.monitoring, results.approval) if results.monitoring else ()),
        *no_effect_lines(results.without_effect),
        *_appraisal_lines(results, folder),
        f"Written to {folder}",
    ]


def _build_lines(results: Results, folder: Path) -> Iterator[str]:
    """A rebuilt folder holds no cohort, and its run has shown these lines."""
    if results.build is None or results.provenance.rebuilt:
        return
    of_tables = results.table_gates.get(OwnSet.DEVELOPMENT, results.gate)
    yield from build_lines(results.build, folder, of_tables.verdict)


def _performance_lines(results: Results) -> Iterator[str]:
    by_horizon = study_wording(results).by_horizon if results.performance else ""
    for name, scores in results.performance.items():
        size = f"{numbers.counted(scores.n, 'row')}, {numbers.counted(scores.events, 'event')}{by_horizon}"
        yield f"{results.set_label(name)}: AUC {numbers.estimate(scores.auc)}; {size}"
    if results.clusters and (pooled := results.clusters.pooled.get("auc")):
        yield f"By {results.clusters.label}: mean AUC {numbers.estimate(pooled.mean)} in {pooled.sites} sites"
    for name, analysis in results.sensitivity.items():
        yield f"Sensitivity, {name}: {_sensitivity_result(analysis, results)}"
    for name, comparison in results.comparisons.items():
        yield f"Against {name}: {'; '.join(_comparison_results(comparison))}"


def _comparison_results(comparison: Comparison) -> Iterator[str]:
    if comparison.failure:
        yield f"failed. {comparison.failure}"
    elif not comparison.fair_sets:
        yield "no fair comparison of performance, which needs shared rows and a bootstrap or a validation cohort"
    for name in comparison.fair_sets:
        if difference := comparison.differences.get(name, {}).get("auc"):
            yield f"difference in AUC {numbers.estimate(difference)}, {name}"
    if comparison.test:
        yield f"p-value for added value {numbers.p_value(comparison.test.p)}"


def _sensitivity_result(analysis: SensitivityResult, results: Results) -> str:
    if analysis.failure:
        return f"failed. {analysis.failure}"
    preferred = (*results.leading_sets, OwnSet.CORRECTED, *analysis.performance)
    shown = next(name for name in preferred if name in analysis.performance)
    line = f"AUC {numbers.estimate(analysis.performance[shown].auc)}, {shown}"
    for name, unrecorded in analysis.unscored_cohorts.items():
        line += f"; not scored in {name}"
        if unrecorded:
            line += f", where nothing is recorded of {listed(unrecorded)}"
    return line


def _appraisal_lines(results: Results, folder: Path) -> Iterator[str]:
    checklists = results.checklists
    readiness = results.readiness
    if checklists is None or readiness is None:
        return
    for check in results.review:
        yield f"Reviewer check: {check.title}"

    probast = checklists.assessments["probast"]
    if not probast.cohorts:
        yield f"PROBAST risk of bias: {probast.overall}"
    for cohort in probast.cohorts.values():
        yield _probast_line(cohort)
    yield from checklists.differences

    yield from readiness.problems
    if readiness.draft and not (readiness.open_questions or readiness.open_judgements):
        yield "Draft, until what is listed above is put right."
    elif readiness.draft:
        questions = numbers.counted(len(readiness.open_questions), "question")
        judgements = numbers.counted(len(readiness.open_judgements), "judgement")
        yield f"Draft: {questions} and {judgements} are open; see {folder / 'questions'}"


def _probast_line(cohort: CohortAssessment) -> str:
    answered_no: list[str] = []
    for answers in cohort.columns.values():
        answered_no += [question for question, given in answers.items() if given.answer in ("N", "PN")]
    line = f"PROBAST risk of bias, {lower_first(cohort.label)}: {cohort.overall.rating}"
    if answered_no:
        line += f"; no or probably no to {listed(answered_no)}"
    return line
