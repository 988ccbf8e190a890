"""Adds the checklists, reviewer checks and authors' statements to the results."""

from cvaudit.appraisal import instruments
from cvaudit.appraisal.approval import approval_scope
from cvaudit.appraisal.bias.assessment import assess_all
from cvaudit.appraisal.bias.assessor import Assessor
from cvaudit.appraisal.bias.overall import differences
from cvaudit.appraisal.computed import withheld_facts
from cvaudit.appraisal.original_table import original_table
from cvaudit.appraisal.readiness import readiness
from cvaudit.appraisal.reporting import author_statements, fill_checklist
from cvaudit.appraisal.review.checks import fired_checks, limitations
from cvaudit.appraisal.review.concerns import concerns
from cvaudit.appraisal.review.conclusion import conclusion
from cvaudit.appraisal.writing.replacements import authors_writing, reworded_facts
from cvaudit.evidence.appraisal import Assessment, Checklists, Statement
from cvaudit.evidence.model import Model
from cvaudit.evidence.performance import Measures
from cvaudit.evidence.results import Results
from cvaudit.quantities.noting import noting_numbers
from cvaudit.study.answers import Answers


def appraise(results: Results, answers: Answers, shown: Results | None = None) -> Results:
    """Everything is decided on `results`. Sentences take their numbers from `shown`, which is what comes back.

    The two differ only for a release pack, which so has the same verdicts with protected numbers.
    """
    original = {"original_table": original_table(results, answers.original)}
    results = results.model_copy(update=original)
    # Outside a pack the two must be one object, since only numbers that are cited from `shown` itself are noted.
    shown = shown.model_copy(update=original) if shown else results
    if shown.disclosure:
        results = _without_hidden_groups(results, shown)
    if results.monitoring:
        return shown.model_copy(update={"approval": approval_scope(results, answers.approval)})
    if results.model is None:
        return shown
    with noting_numbers(shown) as noted:
        appraised = _appraised(results, results.model, answers, shown)
    return appraised.model_copy(update={"stated": tuple(noted.numbers)})


def _appraised(results: Results, model: Model, answers: Answers, shown: Results) -> Results:
    statements, statement_problems = author_statements(results, shown, answers)
    writing, writing_problems = authors_writing(results, shown, answers)
    assessor = Assessor(results, shown, answers)
    assessments = assess_all(assessor)
    checklists = _checklists(results, shown, answers, statements, assessments, reworded_facts(writing))
    fired = fired_checks(model, assessor, assessments)
    approval = approval_scope(results, answers.approval)
    probast = assessments[instruments.PROBAST]
    return shown.model_copy(
        update={
            "checklists": checklists,
            "review": tuple(check.worded(shown) for check in fired),
            "concerns": concerns(results, shown, fired, probast, statements, approval),
            "limitations": limitations(results, fired),
            "conclusion": conclusion(results, shown, fired),
            "statements": statements,
            "writing": writing,
            "approval": approval,
            "readiness": readiness(assessor, checklists, statements, [*statement_problems, *writing_problems]),
        }
    )


def _without_hidden_groups(results: Results, shown: Results) -> Results:
    """A sentence that named a subgroup or site whose figures a pack hides would tell something of its few members."""
    performance = {}
    for name, scores in results.performance.items():
        subgroups = {}
        for column, groups in shown.performance[name].subgroups.items():
            named = [level for level, group in groups.items() if _can_be_named(group)]
            subgroups[column] = {level: scores.subgroups[column][level] for level in named}
        # For a model of a few groups, a verdict at each threshold would bracket a group's event rate.
        thresholds = () if shown.withheld.measures else scores.thresholds
        performance[name] = scores.model_copy(update={"subgroups": subgroups, "thresholds": thresholds})
    clusters = results.clusters
    if clusters and shown.clusters:
        named = [site for site, group in shown.clusters.sites.items() if _can_be_named(group)]
        clusters = clusters.model_copy(update={"sites": {site: clusters.sites[site] for site in named}})
    return results.model_copy(update={"performance": performance, "clusters": clusters})


def _can_be_named(group: Measures) -> bool:
    return group.non_events is not None or any(value.estimate is not None for value in group.estimates.values())


def _checklists(
    results: Results,
    shown: Results,
    answers: Answers,
    statements: dict[str, Statement],
    assessments: dict[str, Assessment],
    reworded: dict[str, bool],
) -> Checklists:
    withheld = withheld_facts(results, shown)
    reporting = {}
    for name in instruments.REPORTING:
        reporting[name] = fill_checklist(name, results, statements, answers, reworded, withheld)
    probast = assessments[instruments.PROBAST]
    first_column = next(iter(probast.columns.values()))
    return Checklists(
        **reporting,
        probast=first_column,
        probast_overall=probast.overall,
        assessments=assessments,
        differences=differences(assessments),
    )
