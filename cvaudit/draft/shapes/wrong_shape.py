"""What a draft does with an extract whose rows it cannot model as they stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import LeftOut, Reason


@dataclass(frozen=True, repr=False)
class WrongShape:
    cause: str
    remedy: str
    columns: tuple[Proposal, ...]  # those that show it
    reason: Reason  # why they are no predictors

    @property
    def warning(self) -> str:
        return f"Warning: {self.cause} So no predictor is proposed. {self.remedy}"

    def hold_back(self, candidates: Sequence[Proposal]) -> None:
        """A study with no predictor cannot run, so nobody gets wrong risks by running the draft unread."""
        for proposal in candidates:
            if proposal in self.columns:
                proposal.left_out = LeftOut(self.reason)
            else:
                proposal.leave_out(Reason.HELD_BACK)
