"""Draws up the table of concerns: for each topic, what was found and what the study did about it."""

from collections.abc import Iterable

from cvaudit.appraisal import instruments
from cvaudit.appraisal.bias.combining import NO_OR_PROBABLY_NO
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.instrument_types import Topic, TopicWording
from cvaudit.appraisal.review.checks import FiredCheck
from cvaudit.appraisal.study_facts import flagged_predictors
from cvaudit.evidence.appraisal import ApprovalScope, Assessment, Concern, Statement
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed
from cvaudit.quantities.citations import cite

_PROBAST_QUESTION_ON_MISSING_DATA = "4.4"


def concerns(
    results: Results,
    shown: Results,
    fired: Iterable[FiredCheck],
    probast: Assessment,
    statements: dict[str, Statement],
    approval: ApprovalScope,
) -> tuple[Concern, ...]:
    topics = instruments.summary().topics
    found: dict[Topic, list[str]] = {topic: [] for topic in topics}
    for check in fired:
        found[check.wording.topic].append(f"{check.title}.")
    for topic, wording in topics.items():
        found[topic] += _risk_of_bias(wording, probast)
    found[Topic.MISSING_DATA] += _missing_data(results, probast)
    found[Topic.APPLICABILITY] += _applicability(probast)
    found[Topic.GOVERNANCE] += _governance(statements, approval)

    vouched_for = shown if shown.withheld else results  # what a pack withholds mitigates nothing in it
    rows = []
    for topic, wording in topics.items():
        mitigations = [cite(text, shown) for when, text in wording.mitigations.items() if holds(when, vouched_for)]
        rows.append(Concern(domain=wording.title, concerns=tuple(found[topic]), mitigations=tuple(mitigations)))
    return tuple(rows)


def _risk_of_bias(topic: TopicWording, probast: Assessment) -> list[str]:
    if topic.probast is None:
        return []
    findings = {}
    for cohort in probast.cohorts.values():
        domain = cohort.domains[topic.probast]
        if domain.rating != "low":
            findings[cohort.label] = f"PROBAST risk of bias is {domain.rating}. {domain.reason}"
    return _with_cohorts(findings, probast)


def _missing_data(results: Results, probast: Assessment) -> list[str]:
    findings = {}
    for cohort in probast.cohorts.values():
        for answer in cohort.answers_to(_PROBAST_QUESTION_ON_MISSING_DATA).values():
            if answer.answer in NO_OR_PROBABLY_NO:
                findings[cohort.label] = answer.reason
    found = _with_cohorts(findings, probast)
    if uneven := flagged_predictors(results, FindingCode.MISSING_BY_OUTCOME):
        found.append(f"Missingness differs by outcome in {listed(uneven)}.")
    return found


def _with_cohorts(findings: dict[str, str], probast: Assessment) -> list[str]:
    """Each finding once, led by the labels of its cohorts unless it is true of them all."""
    sentences = []
    for finding in dict.fromkeys(findings.values()):
        labels = [label for label in findings if findings[label] == finding]
        is_true_of_all = len(labels) == len(probast.cohorts)
        sentences.append(finding if is_true_of_all else f"{listed(labels)}: {finding}")
    return sentences


def _applicability(probast: Assessment) -> list[str]:
    if probast.overall_applicability == "low":
        return []
    return [f"Concern about applicability is {probast.overall_applicability}."]


def _governance(statements: dict[str, Statement], approval: ApprovalScope) -> list[str]:
    found = []
    if not (statements["ethics_committee"].text and statements["consent"].text):
        found.append("Ethical approval or consent is not stated.")
    if approval.dates == "outside":
        found.append(approval.dates_reason)
    if approval.variables == "outside":
        found.append(approval.variables_reason)
    return found
