"""What becomes of a row that a column's codes and window take in."""

from enum import IntEnum


class Fate(IntEnum):
    """A row is used if its fate is AT_LIMIT or less."""

    USED = 0
    AT_LIMIT = 1  # written like <0.01
    NO_VALUE = 2
    UNREADABLE = 3
    INVALID = 4
    UNDATED = 5
    NOT_YET_KNOWN = 6
    CORRECTED = 7  # by a later value
    WITHDRAWN = 8  # by a later row that gives the column no value
    NOT_CHOSEN = 9  # by the column's `where`. It is matched only because it may replace a row that is
