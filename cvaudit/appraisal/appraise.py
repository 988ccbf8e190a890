"""Adds the checklists, reviewer checks and authors' statements to the results."""

from collections import Counter

from cvaudit.appraisal import instruments, review
from cvaudit.appraisal.answers import APPLICABILITY
from cvaudit.appraisal.approval import approval_scope
from cvaudit.appraisal.bias import UNRATED, Assessor
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.reporting import author_statements, fill_checklist, is_computed
from cvaudit.evidence.appraisal import AskedJudgement, Checklists, Readiness, Statement
from cvaudit.evidence.results import Results
from cvaudit.study.answers import Answers


def appraise(results: Results, answers: Answers, shown: Results | None = None) -> Results:
    """Everything is decided on `results`. Sentences take their numbers from `shown`, which is what comes back."""
    shown = shown or results
    results = results.model_copy(update={"disclosure": shown.disclosure})
    if results.model is None:
        return shown
    statements, problems = author_statements(results, shown, answers)
    assessor = Assessor(results, shown, answers)
    assessments = assessor.assess_all()
    probast = assessments["probast"]
    checklists = Checklists(
        **{name: fill_checklist(name, results, statements, answers) for name in instruments.REPORTING},
        probast=next(iter(probast.columns.values())),
        probast_overall=probast.overall,
        assessments=assessments,
    )
    checks = review.reviewer_checks(results, results.model, shown)
    approval = approval_scope(results, answers.approval)
    return shown.model_copy(
        update={
            "checklists": checklists,
            "review": checks,
            "concerns": review.concerns(results, shown, checks, probast, statements, approval),
            "limitations": review.limitations(checks),
            "conclusion": review.conclusion(results, results.model, shown),
            "statements": statements,
            "approval": approval,
            "readiness": _readiness(assessor, checklists, statements, problems),
        }
    )


def _readiness(
    assessor: Assessor, checklists: Checklists, statements: dict[str, Statement], problems: list[str]
) -> Readiness:
    results, answers = assessor.results, assessor.answers
    questions = {key: statement.label for key, statement in statements.items() if not statement.text}
    judgements = dict(assessor.asked)
    for key, rated in checklists.assessments["probast"].applicability.items():
        judgements[f"applicability.{key}"] = AskedJudgement(ask=APPLICABILITY[key], is_open=rated.reason == UNRATED)
    gaps = [
        f"The report lacks: {fact.label.lower()}. {fact.remedy}"
        for fact in instruments.facts().values()
        if fact.remedy and holds(fact.when, results) and not is_computed(fact, results)
    ]
    problems = [*problems, *assessor.problems, *gaps]
    statuses = Counter[str](item.status for item in checklists.tripod_ai.values())
    return Readiness(
        draft=bool(questions or problems or any(judgement.is_open for judgement in judgements.values())),
        open_questions=questions,
        judgements=judgements,
        problems=tuple(problems),
        tripod_ai={status: statuses[status] for status in ("reported", "partial", "open", "not-applicable")},
        assessor=answers.assessor,
        illustrative=answers.illustrative,
    )
