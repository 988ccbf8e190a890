"""Says what a draft took for the event, so that a reversed outcome is seen at once."""

from collections.abc import Iterator, Sequence

from cvaudit.draft.outcomes.base import DraftedOutcome
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import RemarkKind
from cvaudit.draft.wording import sentence
from cvaudit.evidence.numbers import counted
from cvaudit.evidence.words import listed
from cvaudit.gate.profile.strata import ByEvent
from cvaudit.gate.wording import number
from cvaudit.study.spelling import code_key


def describe_outcome(target: DraftedOutcome) -> Iterator[str]:
    proposal = target.event
    labels = proposal.cells.labels
    if labels or "present" in proposal.settings:
        event = _with_labels(proposal.settings.get("present", ["1"]), labels)
        no_event = _with_labels(proposal.settings.get("absent", ["0"]), labels)
    else:
        event = "1 or yes"
        no_event = "0 or no"
    counts = ByEvent.of(proposal.profile(target.strata()).states, target.outcome)
    rows = counted(int(counts.events.sum()), "row")
    yield sentence(f"The event is {proposal.name} = {event}, in {rows}; no event is {no_event}")

    if codes := proposal.settings.get("competing"):
        rows = counted(int(target.had_competing_event().sum()), "row")
        yield f"A competing event, which rules it out, is {_with_labels(codes, labels)}, in {rows}."
    if proposal.has_remark(RemarkKind.TAKEN_FOR_COMPETING):
        yield "Confirm that: a value that only ends observation belongs under 'absent' in the schema."
    if target.follow_up and target.horizon:
        yield _horizon(target, target.follow_up, target.horizon)


def _horizon(target: DraftedOutcome, follow_up: Proposal, horizon: float) -> str:
    rows = target.rows()
    events = target.outcome.responses(rows[target.outcome.is_known(rows)]).events
    said = (
        f"Risk is predicted at {follow_up.name} = {number(horizon)}, by which {counted(events, 'row')} had the event."
    )
    if follow_up.has_remark(RemarkKind.TIME_UNIT_UNKNOWN):
        said += f" Add the unit of {follow_up.name} to the schema."
    return said


def _with_labels(codes: Sequence[str], labels: dict[str, str]) -> str:
    spelt = []
    for code in codes:
        label = labels.get(code_key(code))
        spelt.append(code if label is None else f"{code} ({label})")
    return listed(spelt, "or")
