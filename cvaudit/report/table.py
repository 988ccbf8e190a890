"""A table of formatted text, which fits the page whatever it holds."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cvaudit.evidence import numbers
from cvaudit.evidence.base import Estimate

MAX_COLUMNS = 9
_LINE_LENGTH = 112  # characters across the page, at the tables' type size
_NUMERIC = re.compile(r"[<>+−]?\d([\d\s.,%()/<>−–]|to)*( [A-Z])?|–|hidden|not estimable")
_PLAIN_NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?")


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # a second, smaller line
    mark: Literal["", "good", "fair", "bad", "none"] = ""  # a traffic light, always beside its word
    link: str = ""  # a section's key

    @classmethod
    def of(cls, value: Estimate, decimals: int = 3) -> "Cell":
        if value.estimate is None:
            return cls(numbers.estimate(value))
        return cls(numbers.fixed(value.estimate, decimals), numbers.interval(value, decimals))


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    kind: Literal["plain", "band", "indented"] = "plain"


def row(*cells: Cell | str, indented: bool = False) -> Row:
    return Row(
        tuple(Cell(cell) if isinstance(cell, str) else cell for cell in cells), "indented" if indented else "plain"
    )


def band(text: str) -> Row:
    """A heading across the table."""
    return Row((Cell(text),), "band")


def reasons(values: Iterable[Estimate]) -> str:
    """A footnote on why any of these estimates is absent."""
    found = dict.fromkeys(v.reason for v in values if v.estimate is None and v.reason and v.reason != numbers.HIDDEN)
    return (
        f" Not estimable where {numbers.listed((str(reason).rstrip('.') for reason in found), 'or')}." if found else ""
    )


@dataclass(frozen=True)
class Table:
    id: str
    caption: str
    header: Row
    rows: Sequence[Row]
    note: str = ""
    numbered: bool = True

    @property
    def parts(self) -> list["Table"]:
        """A table too wide for the page goes on in further ones, each repeating the first column."""
        needs = [need for need, _ in self._lengths]
        groups: list[list[int]] = [[0]]
        for index in range(1, len(needs)):
            too_wide = sum(needs[column] + 2 for column in (*groups[-1], index)) > _LINE_LENGTH
            if len(groups[-1]) > 1 and (too_wide or len(groups[-1]) == MAX_COLUMNS):
                groups.append([0])
            groups[-1].append(index)
        return [self._only(columns) for columns in groups]

    @property
    def widths(self) -> list[float]:
        """Shares of the page: each column gets its longest word, and the rest goes where the text is longest."""
        lengths = self._lengths
        spare = max(_LINE_LENGTH - sum(need + 2 for need, _ in lengths), 0)
        wanted = sum(want - need for need, want in lengths)
        widths = [need + 2 + (want - need) * min(spare / (wanted or 1), 1) for need, want in lengths]
        return [width / sum(widths) for width in widths]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so stand flush right."""
        texts = ([cell.text for cell in column[1:] if cell.text] for column in self._columns)
        flags = [bool(column) and all(map(_NUMERIC.fullmatch, column)) for column in texts]
        return [False, *flags[1:]]

    def to_csv(self) -> bytes:
        text = io.StringIO()
        width = len(self.header.cells)
        for line in (self.header, *self.rows):
            csv.writer(text).writerow([*map(_spreadsheet_text, line.cells), *[""] * (width - len(line.cells))])
        return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8

    @property
    def _columns(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(line.cells for line in (self.header, *self.rows) if line.kind != "band"), strict=True))

    @property
    def _lengths(self) -> list[tuple[float, float]]:
        """Each column's least and most useful width, in characters."""
        lengths = []
        for heading, *cells in self._columns:
            lines = [line for cell in cells for line in (cell.text, cell.detail)]
            # A number and its interval stay on one line; digits and points are narrower than letters.
            words = [
                w
                for line in lines
                for w in (
                    [0.85 * len(line)] if _NUMERIC.fullmatch(line) else (1.1 * len(word) + 1 for word in line.split())
                )
            ]
            need = max(3.0, *(1.15 * len(word) for word in [*heading.text.split(), ""]), *words)
            need = min(need + 4 * any(cell.mark for cell in cells), 26)
            lengths.append((need, max(need, min(len(heading.text), 16), *(min(len(line), 90) for line in lines))))
        return lengths

    def _only(self, columns: list[int]) -> "Table":
        def narrowed(line: Row) -> Row:
            return line if line.kind == "band" else replace(line, cells=tuple(line.cells[index] for index in columns))

        return replace(self, header=narrowed(self.header), rows=[narrowed(line) for line in self.rows])


def _spreadsheet_text(cell: Cell) -> str:
    text = f"{cell.text} ({cell.detail})" if cell.detail else cell.text
    if _PLAIN_NUMBER.fullmatch(text):
        return text.replace("−", "-").replace(",", "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
