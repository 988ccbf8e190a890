"""The one error root. A problem in the data is a finding; an exception means that cvaudit cannot proceed."""

from collections.abc import Iterable
from difflib import get_close_matches


class CvauditError(Exception):
    """Says where, what and how to mend it. The text reaches the terminal and the ledger, so it holds no cell value."""

    def __init__(self, place: str, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = place, cause, remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.remedy}"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The remedy for a mistyped name: the nearest known one, or else the choices."""
    by_key = {name.casefold(): name for name in known}
    if nearest := get_close_matches(typed.casefold(), by_key, n=1):
        return f"Did you mean '{by_key[nearest[0]]}'?"
    names = list(by_key.values())
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
