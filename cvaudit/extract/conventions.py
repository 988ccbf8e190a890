"""Settles each column's decimal mark or date order from all of its cells, or stops and asks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cvaudit.errors import CvauditError
from cvaudit.evidence.words import listed
from cvaudit.extract.header import ReadRequest
from cvaudit.extract.parsing.clues import Clues
from cvaudit.extract.parsing.dates import likeliest_order
from cvaudit.extract.parsing.numbers import is_column_unit
from cvaudit.extract.sources import Extract
from cvaudit.study.column import Column

# A column's certain cells settle its ambiguous ones only when they exceed this share of them: fewer may be slips.
MIN_CERTAIN_SHARE = 0.05
# Many more are needed to go against the mark that the other columns use.
MIN_CERTAIN_SHARE_AGAINST_OTHERS = 0.5

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Ambiguous(CvauditError):
    """The cells can be read in two ways, and only their owner knows which."""


@dataclass(frozen=True)
class Conventions:
    changes: dict[str, str] = field(default_factory=dict)  # columns that must be parsed again, and how
    notes: tuple[str, ...] = ()


def declared(request: ReadRequest) -> dict[str, str]:
    """The decimal mark or date format of each column for which the schema states one."""
    conventions = {}
    for name, column in request.columns.items():
        convention = (column.decimal or request.file.decimal) if column.is_numeric else column.format
        if convention:
            conventions[name] = convention
    return conventions


def settle(clues: dict[str, Clues], request: ReadRequest, extract: Extract) -> Conventions:
    """Decides what the schema left open, from the clues of a first parse of every column."""
    stated = declared(request)
    semicolons = any(table.choices.separator == "semicolon" for table in extract.tables)  # often with decimal commas
    showing_mark = _columns_by_certain_mark(clues)
    changes: dict[str, str] = {}
    columns_by_note: dict[str, list[str]] = defaultdict(list)
    for name, found in clues.items():
        place = f"{extract.name}, column '{name}'"
        for note in _notes_on_cells(found, request.columns[name]):
            columns_by_note[note].append(name)
        if name in stated:
            continue

        if found.ambiguous_marks.total():
            other_marks = {mark for mark, columns in showing_mark.items() if columns != [name]}
            # The first parse took a point for the decimal mark wherever both would fit.
            if _decimal_mark(place, found, other_marks, semicolons) == ",":
                changes[name] = ","
        if found.certain_marks[","] or changes.get(name) == ",":
            columns_by_note["A comma was read as the decimal mark"].append(name)
        elif found.ambiguous_marks[","]:
            columns_by_note["A comma was read as separating thousands"].append(name)

        if found.date_order_was_guessed:
            order = date_order(place, found)
            # Each piece guessed by itself, so some may have guessed another order.
            if found.guessed_orders[order] < found.guessed_orders.total():
                changes[name] = order
            columns_by_note[f"Dates were read {_ORDER_WORDS[order]}"].append(name)
    notes = tuple(f"{note} in {listed(names)}." for note, names in columns_by_note.items())
    return Conventions(changes, notes)


def _notes_on_cells(clues: Clues, column: Column) -> Iterator[str]:
    """What parsing did that its reader should know, whatever the column's conventions turn out to be."""
    if clues.with_own_unit:
        yield "The column's own unit was dropped from numbers"
    if clues.stored_percentages and not is_column_unit("%", column.unit):
        yield "Cells shown as percentages were read as fractions, so 57% is 0.57,"
    if clues.stored_durations:
        yield f"Durations were read in {column.unit or 'days'}"
    if clues.short_years:
        yield f"Two-digit years were read as {column.latest_year - 99} to {column.latest_year}"


def date_order(place: str, clues: Clues) -> str:
    """The order that reads the most rows. A tie that would change a date is refused."""
    order = likeliest_order(clues)
    readable = clues.readable_in_order
    if order == "dmy" and readable["dmy"] == readable["mdy"] and clues.day_month_ambiguous:
        cause = "Its dates could be day first or month first, and no cell settles which."
        raise Ambiguous(place, cause, "Set 'format: dmy' or 'format: mdy' for the column.")
    if order == "dmy" and readable["dmy"] == readable["ymd"]:
        cause = "Its dates have two-digit years, and could be day first or year first."
        raise Ambiguous(place, cause, "Set 'format: dmy' or 'format: ymd' for the column.")
    return order


def _certain_marks(clues: Clues) -> set[str]:
    return {mark for mark, rows in clues.certain_marks.items() if rows}


def _columns_by_certain_mark(clues: dict[str, Clues]) -> dict[str, list[str]]:
    columns = defaultdict(list)
    for name, found in clues.items():
        for mark in _certain_marks(found):
            columns[mark].append(name)
    return columns


def _decimal_mark(place: str, clues: Clues, other_marks: set[str], semicolons: bool) -> str:
    """Settled by the column's own certain cells or, failing that, by the marks of the other columns."""
    own_marks = _certain_marks(clues)
    comma_is_possible = semicolons or clues.ambiguous_marks[","] or clues.certain_marks[","]
    if not comma_is_possible and (own_marks or not other_marks):
        return "."

    against_others = other_marks and own_marks.isdisjoint(other_marks)
    needed_share = MIN_CERTAIN_SHARE_AGAINST_OTHERS if against_others else MIN_CERTAIN_SHARE
    if len(own_marks) == 1 and clues.certain_marks.total() > needed_share * clues.ambiguous_marks.total():
        return own_marks.pop()

    if len(other_marks) == 1 and own_marks <= other_marks:
        (mark,) = other_marks
        # Outside a semicolon file, other columns' commas are too weak a sign to turn 1.025 into 1025.
        if mark == "." or semicolons or not clues.ambiguous_marks["."]:
            return mark

    example = "1,234" if clues.ambiguous_marks[","] else "1.234"
    cause = f"Numbers written like {example} could hold decimals or thousands, and the other cells do not settle which."
    raise Ambiguous(place, cause, """Set 'decimal: ","' or 'decimal: "."' for the column, or under 'file'.""")
