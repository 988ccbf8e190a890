"""Puts words together. Nothing here formats a result, so the report may use it."""

from collections.abc import Iterable, Sized

# The levels of a binary column, as results.json names them.
_YES_OR_NO = {"0": "No", "1": "Yes"}


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Such as "age, sex and urea"."""
    words = list(items)
    if len(words) <= 1:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def in_ranges(numbers: Iterable[int], shortest: int) -> list[str]:
    """Of pages or references, in rising order. A run of `shortest` or more is written as a range, such as "3–5"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    parts: list[str] = []
    for run in runs:
        parts += [f"{run[0]}–{run[-1]}"] if len(run) >= shortest else map(str, run)
    return parts


def noun_for(number: int | None, noun: str, plural: str | None = None) -> str:
    if number == 1:
        return noun
    return plural or f"{noun}s"


def how_many(things: Sized, noun: str, plural: str | None = None) -> str:
    """Such as "3 warnings", for things that a page lists or names. A count of patients is a quantity."""
    return f"{len(things):,} {noun_for(len(things), noun, plural)}"


def level_in_words(level: str, column_type: str) -> str:
    """What a reader sees for a level. A binary column's are stored as codes."""
    return _YES_OR_NO.get(level, level) if column_type == "binary" else level


def with_unit(label: str, unit: str | None) -> str:
    return f"{label} ({unit})" if unit else label


def upper_first(text: str) -> str:
    """A name such as qSOFA or eGFR keeps its own letters."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]
