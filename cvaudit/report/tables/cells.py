"""Cells and notes that more than one table needs."""

from collections.abc import Iterable

from cvaudit.quantities.catalogue import Branch
from cvaudit.quantities.quantity import Quantity
from cvaudit.report.table import ABSENT as ABSENT
from cvaudit.report.table import Cell

INTERVALS_BENEATH = "Beneath each estimate is its own 95% interval."


def stacked(quantity: Quantity | None) -> Cell:
    """An estimate with its interval beneath it."""
    if quantity is None:
        return Cell(ABSENT)
    if quantity.value is None:
        return Cell(quantity.with_interval)
    return Cell(quantity.text, quantity.interval)


def events_in(cohort: Branch) -> str:
    """With their share of the rows, where that is a risk."""
    share = cohort.get("events_share")
    return cohort["events"].text if share is None else cohort["events"].with_share(share)


def text_of(quantity: Quantity | None) -> str:
    return ABSENT if quantity is None else quantity.text


def why_absent(quantities: Iterable[Quantity | None]) -> str:
    """A footnote on why any of these estimates is absent. A reason may hold its own "or", so each gets a clause."""
    clauses = []
    for quantity in quantities:
        if quantity and quantity.value is None and quantity.reason and not quantity.is_withheld:
            clauses.append(f"where {quantity.reason.rstrip('.')}")
    if not clauses:
        return ""
    return f"Not estimable {'; and '.join(dict.fromkeys(clauses))}."


def note(*sentences: str) -> str:
    """Leaves out those that are empty."""
    return " ".join(sentence for sentence in sentences if sentence)
