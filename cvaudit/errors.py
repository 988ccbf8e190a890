"""The one error root. A problem in the data is a finding; an exception means that cvaudit cannot proceed."""

import errno
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

MAX_CHOICES_LISTED = 30

_FILE_REMEDIES = {
    errno.ENOENT: "Check the path.",
    errno.EEXIST: "Choose another name; nothing is overwritten.",
    errno.ENOSPC: "Free some space and try again; nothing was half written.",
}


class CvauditError(Exception):
    """Says where, what and how to mend it. The text reaches the terminal and the ledger, so it holds no cell value."""

    def __init__(self, place: str, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place = place
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.remedy}"


class Stopped(KeyboardInterrupt):
    """Ctrl-C, or a signal that means the same, with what the user can do next as its text."""


def nearest_name(typed: str, known: Iterable[str]) -> str | None:
    """The known name that `typed` is likely to be a slip for, if any."""
    by_key = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_key, n=1)
    return by_key[nearest[0]] if nearest else None


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The remedy for a mistyped name: the nearest known one, or else the choices."""
    names = list({name.casefold(): name for name in known}.values())
    if not names:
        return "There are none to choose from."
    if nearest := nearest_name(typed, names):
        return f"Did you mean '{nearest}'?"
    choices = names[:MAX_CHOICES_LISTED]
    if len(names) > MAX_CHOICES_LISTED:
        choices.append("…")
    return f"Choose from: {', '.join(choices)}."


def explained(error: BaseException) -> CvauditError:
    """Any error in words that are safe to print. Another library's text may quote a cell, so it is left out."""
    if isinstance(error, CvauditError):
        return error
    if isinstance(error, OSError) and error.strerror:
        remedy = _FILE_REMEDIES.get(error.errno or 0, "Check the path and its permissions.")
        return CvauditError(str(error.filename or "Disk"), f"{error.strerror}.", remedy)
    if isinstance(error, KeyboardInterrupt):
        return CvauditError("Stopped", "The command was interrupted.", "Nothing was half written.")
    if isinstance(error, MemoryError):
        return CvauditError("Memory", "There is not enough.", "Use fewer --jobs, or a larger machine.")
    remedy = "Please report it. CVAUDIT_DEBUG=1 shows details, which may hold patients' values."
    return CvauditError(_place_in_source(error), f"This is a fault in cvaudit ({type(error).__name__}).", remedy)


def _place_in_source(error: BaseException) -> str:
    """The last line of cvaudit's own code that ran before the error."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if "cvaudit" in file.parts:
            return f"{file.name}, line {frame.lineno}"
    return "cvaudit"
