"""Words the reviewer checks, and draws the table of concerns, the limitations and the conclusion from them."""

from cvaudit.appraisal import instruments
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.review_rules import RULES
from cvaudit.evidence.appraisal import ApprovalScope, Assessment, Concern, ReviewCheck, Statement
from cvaudit.evidence.citations import cite
from cvaudit.evidence.model import Model
from cvaudit.evidence.numbers import listed
from cvaudit.evidence.results import Results

_MISSING_DATA_QUESTION = "4.4"


def reviewer_checks(results: Results, model: Model, shown: Results) -> tuple[ReviewCheck, ...]:
    fired = []
    for code, check in instruments.checks().items():
        if seen := [said.worded(check.seen, check.limits, shown) for said in RULES[code](results, model, check.limits)]:
            message = " ".join(seen)
            fired.append(ReviewCheck(code=code, title=check.title, message=message, why=check.why, action=check.action))
    return tuple(fired)


def limitations(review: tuple[ReviewCheck, ...]) -> tuple[str, ...]:
    found = (instruments.checks()[check.code].limitation for check in review)
    return (*found, instruments.wording("summary")["always_limited"])


def conclusion(results: Results, model: Model, shown: Results) -> str:
    wording, leading = instruments.wording("summary")["conclusion"], results.leading_sets[0]
    aucs = {name: results.performance[name].auc.estimate or 0 for name in results.leading_sets}
    if len(aucs) > 1:
        lowest, *_, highest = sorted(aucs, key=aucs.__getitem__)
        lead = cite(wording["lead"]["cohorts"], shown, number=str(len(aucs)), lowest=lowest, highest=highest)
    elif leading in results.cohorts:
        lead = cite(wording["lead"]["cohort"], shown, set=leading, kind=results.cohorts[leading].kind)
    else:
        lead = cite(wording["lead"][leading], shown, set=leading)
    fired = {  # a finding in a lesser cohort must not be read as the verdict on the leading one
        code
        for code, check in instruments.checks().items()
        if any(said.bears_on(results.leading_sets) for said in RULES[code](results, model, check.limits))
    }
    pooled = results.clusters.pooled.get("auc") if results.clusters else None
    sites = cite(wording["sites"], shown) if pooled and pooled.mean.estimate is not None else None
    reach = next((line["says"] for line in wording["reach"] if fired & set(line["checks"])), None)
    return " ".join(filter(None, [lead, sites, reach, wording["synthetic" if results.synthetic else "close"]]))


def concerns(
    results: Results,
    shown: Results,
    review: tuple[ReviewCheck, ...],
    probast: Assessment,
    statements: dict[str, Statement],
    approval: ApprovalScope,
) -> tuple[Concern, ...]:
    domains = instruments.wording("summary")["domains"]
    found: dict[str, list[str]] = {name: [] for name in domains}
    for check in review:
        found[instruments.checks()[check.code].domain].append(f"{check.title}.")
    for name, domain in domains.items():
        rated = probast.domains.get(domain.get("probast"))
        if rated and rated.rating != "low":
            found[name].append(f"PROBAST risk of bias is {rated.rating}. {rated.reason}")
    missing = (column[_MISSING_DATA_QUESTION] for column in probast.columns.values())
    found["Missing data"] += dict.fromkeys(answer.reason for answer in missing if answer.answer in ("N", "PN"))
    uneven = [finding.column for finding in results.gate.findings if finding.code == "missing-by-outcome"]
    if labels := [use.label for use in (results.model.predictors if results.model else ()) if use.name in uneven]:
        found["Missing data"].append(f"Missingness differs by outcome in {listed(labels)}.")
    if probast.overall_applicability != "low":
        found["Applicability"].append(f"Concern about applicability is {probast.overall_applicability}.")
    if not (statements["ethics_committee"].text and statements["consent"].text):
        found["Ethics and governance"].append("Ethical approval or consent is not stated.")
    scopes = ((approval.dates, approval.dates_reason), (approval.variables, approval.variables_reason))
    found["Ethics and governance"] += [reason for scope, reason in scopes if scope == "outside"]
    return tuple(
        Concern(
            domain=name,
            concerns=tuple(found[name]),
            mitigations=tuple(
                cite(text, shown) for when, text in domain["mitigations"].items() if holds(when, results)
            ),
        )
        for name, domain in domains.items()
    )
