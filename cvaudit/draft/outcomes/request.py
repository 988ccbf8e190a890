"""What the user said of the outcome."""

from dataclasses import dataclass
from math import inf

from cvaudit.draft.wording import sentence
from cvaudit.errors import CvauditError
from cvaudit.study.spelling import code_key, name_key

NO_FOLLOW_UP = "none"


@dataclass(frozen=True, kw_only=True)
class OutcomeRequest:
    column: str
    present: tuple[str, ...] = ()  # the values that mean the event
    competing: tuple[str, ...] = ()  # those that mean an event which rules it out
    follow_up: str | None = None  # a column, or NO_FOLLOW_UP; None if the user did not say
    horizon: float | None = None

    @property
    def follow_up_column(self) -> str | None:
        if self.follow_up is None or name_key(self.follow_up) == NO_FOLLOW_UP:
            return None
        return self.follow_up

    def __post_init__(self) -> None:
        if self.follow_up_column is None:
            self._refuse_what_needs_follow_up()
        elif self.horizon is None:
            remedy = sentence(f"Add --horizon T, in the unit of {self.follow_up}")
            raise CvauditError("--follow-up", "It needs the time at which risk is to be predicted.", remedy)
        elif not isinstance(self.horizon, int | float) or not 0 < self.horizon < inf:
            raise CvauditError(
                "--horizon", "This is not a time.", f"Give a number above 0, in {self.follow_up}'s unit."
            )
        if set(map(code_key, self.present)) & set(map(code_key, self.competing)):
            raise CvauditError("--competing", "A value is also given to --present.", "Give each value one meaning.")

    def _refuse_what_needs_follow_up(self) -> None:
        cause = "It has no meaning without follow-up time."
        remedy = "Name that column with --follow-up, or leave this out."
        if self.horizon is not None:
            raise CvauditError("--horizon", cause, remedy)
        if self.competing:
            raise CvauditError("--competing", cause, remedy)
