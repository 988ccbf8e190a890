"""What a build already knows of its cohort's columns, and so need not be guessed or typed again."""

from collections.abc import Sequence

from cvaudit.draft.outcomes.request import NO_FOLLOW_UP, OutcomeRequest
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import Reason
from cvaudit.draft.roles.identifiers import Identifiers
from cvaudit.draft.wording import sentence
from cvaudit.errors import CvauditError, suggestion
from cvaudit.evidence.build import Build
from cvaudit.evidence.words import listed
from cvaudit.study.cohort_file.columns import MEASURING, Verb
from cvaudit.study.cohort_file.definition import PATIENT, STAY, Definition, Purpose, Variable

_ALWAYS_NUMBERS = (Verb.COUNT, Verb.DISTINCT, Verb.HOURS, Verb.AGE)


class BuiltColumns:
    def __init__(self, build: Build, definition: Definition) -> None:
        self._build = build
        self._definition = definition

    def outcome_request(self, asked: str | None, horizon: float | None, present: tuple[str, ...]) -> OutcomeRequest:
        outcomes = {each.name: each for each in self._definition.outcomes if each.is_written}
        if not outcomes:
            raise self._definition.error((), "The cohort has no outcome.", "Add one under 'outcome', and build again.")
        if asked is None and len(outcomes) > 1:
            remedy = sentence(f"Add --outcome with {listed(outcomes, 'or')}")
            raise CvauditError("--outcome", "The cohort has several outcomes.", remedy)
        name = asked or next(iter(outcomes))
        if name not in outcomes:
            raise CvauditError("--outcome", f"'{name}' is not an outcome of the cohort.", suggestion(name, outcomes))
        follow_up = outcomes[name].follow_up_name
        if follow_up is None:
            return OutcomeRequest(column=name, present=present, follow_up=NO_FOLLOW_UP, horizon=horizon)
        if horizon is None:
            cause = f"'{name}' is a time to an event, so it needs the time at which risk is to be predicted."
            raise CvauditError("--horizon", cause, "Add --horizon T, in days.")
        rivals = self._build.outcomes[name].competing.values()
        competing = tuple(str(rival.code) for rival in rivals if rival.rows)
        return OutcomeRequest(column=name, present=("1",), competing=competing, follow_up=follow_up, horizon=horizon)

    def apply(self, proposals: Sequence[Proposal], outcome: str) -> None:
        """Once their types have been guessed from their cells."""
        by_header = {proposal.header: proposal for proposal in proposals}
        for name, variable in self._definition.variables.items():
            if proposal := by_header.get(name):
                self._describe(proposal, variable)
            days = by_header.get(variable.follow_up_name or "")
            if days:
                days.settings["unit"] = "days"
            if name != outcome and variable.purpose is not Purpose.PREDICTOR:
                for each in filter(None, (proposal, days)):
                    each.left_out = None
                    each.leave_out(Reason.AFTER_PREDICTION)

    def identifiers(self, proposals: Sequence[Proposal]) -> Identifiers:
        keys = {each.header: each for each in proposals if each.header in (PATIENT, STAY)}
        for proposal in keys.values():
            proposal.undeclare(Reason.IDENTIFIER)
        if self._build.flow.rows == self._build.flow.patients:
            return Identifiers(id=keys[PATIENT])
        stay = keys.get(STAY)
        # Some sources number each patient's stays from 1.
        numbers_rows = stay is not None and stay.cells.counts.max() == 1 and not stay.cells.blank.any()
        return Identifiers(id=stay if numbers_rows else None, patient=keys[PATIENT])

    def _describe(self, proposal: Proposal, variable: Variable) -> None:
        column = self._build.columns[variable.name]
        proposal.label = column.label or proposal.label
        is_measured = variable.verb in MEASURING and variable.settings.reads_numbers
        if column.type != "number" or not (column.unit or is_measured or variable.verb in _ALWAYS_NUMBERS):
            return  # it may be a code, as for sex, and its cells tell that better
        if proposal.type not in ("number", "integer") and proposal.recorded_rows():
            proposal.start_again(type="number")
            proposal.left_out = None
        if column.unit and proposal.is_declared:
            proposal.settings["unit"] = column.unit
        valid = variable.settings.valid
        # The range is of single rows, so it holds for no sum or count.
        if valid and is_measured and variable.verb is not Verb.SUM and proposal.is_declared:
            proposal.settings |= valid.model_dump(exclude_none=True)
