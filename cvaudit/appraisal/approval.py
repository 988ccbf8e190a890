"""Sets the ethics approval against the extract's dates and the variables that were used."""

from datetime import timedelta
from typing import Literal

from cvaudit.evidence.appraisal import ApprovalScope
from cvaudit.evidence.numbers import listed
from cvaudit.evidence.results import Results
from cvaudit.study.answers import Approval
from cvaudit.study.spelling import name_key

_DAY = timedelta(days=1)

Scope = tuple[Literal["within", "outside", "unknown"], str]


def approval_scope(results: Results, approval: Approval) -> ApprovalScope:
    (dates, dates_reason), (variables, variables_reason) = _dates(results, approval), _variables(results, approval)
    return ApprovalScope(
        number=approval.number,
        date=approval.date.isoformat() if approval.date else None,
        dates=dates,
        dates_reason=dates_reason,
        variables=variables,
        variables_reason=variables_reason,
    )


def _dates(results: Results, approval: Approval) -> Scope:
    if approval.date and approval.date.isoformat() > results.provenance.created[:10]:
        return "outside", "The approval is dated after this analysis."
    if not (approval.data_from and approval.data_to):
        return "unknown", "The period that the approval covers is not stated."
    period = f"the approved period, {approval.data_from} to {approval.data_to}"
    spans = [(gate.columns[name].label, span) for gate in results.gates for name, span in gate.periods.items()]
    if not spans:
        return "unknown", f"The extract has no dates to set against {period}."
    first, last = f"{approval.data_from:%Y-%m}", f"{approval.data_to:%Y-%m}"
    if outside := dict.fromkeys(label for label, span in spans if span.first < first or span.last > last):
        return "outside", f"Dates in {listed(outside)} fall outside {period}."
    # Only months are known, so a month that the approval covers in part settles nothing.
    before, after = f"{approval.data_from - _DAY:%Y-%m}", f"{approval.data_to + _DAY:%Y-%m}"
    if any(span.first == before or span.last == after for _, span in spans):
        return "unknown", f"The extract reaches into a month that {period}, covers only in part; check those dates."
    return "within", f"The extract's dates lie within {period}."


def _variables(results: Results, approval: Approval) -> Scope:
    if not approval.variables:
        return "unknown", "The approved variables are not stated."
    approved = set(map(name_key, approval.variables))
    declared = {name: column.label for gate in results.gates for name, column in gate.columns.items()}
    unread = {name: name for gate in results.gates for name in gate.undeclared}
    extra = [name for name, label in (declared | unread).items() if not approved & {name_key(name), name_key(label)}]
    if extra:
        return "outside", f"The extract holds variables that the approval does not list: {listed(extra)}."
    return "within", "Every variable in the extract, apart from its identifiers, is on the approved list."
