"""Phrases that a draft's comments and its summary share."""

from collections.abc import Sequence

from cvaudit.evidence.words import listed

MOST_NAMES = 8  # about a line's worth


def some_of(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMES:
        return listed(names)
    shown = names[: MOST_NAMES - 1]
    return listed([*shown, f"{len(names) - len(shown)} more"])


def sentence(text: str) -> str:
    """For text that ends in a name or a value, which may have a full stop of its own."""
    return text if text.endswith(".") else f"{text}."
