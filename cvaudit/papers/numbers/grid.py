"""A table as the checks need it: a heading for each column, a label for each row, and whole cells."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from cvaudit.papers.numbers.estimates import LIMITS
from cvaudit.papers.numbers.printed import COUNT, SIGNED, Number, number, numbers_in
from cvaudit.papers.numbers.shares import share_in_cell
from cvaudit.papers.numbers.words import cue, ends_with, measure_named, says
from cvaudit.papers.paper import Paper, Section, Span, Table

SIZE = re.compile(rf"(?<![A-Za-z])[Nn] ?= ?(?P<size>{COUNT})")
# As in "Survivors = 672" and "Survivors 672 (57%)".
_BARE_SIZE = re.compile(rf"[a-z]{{2}}(?: ?= ?| (?=[\d,]+ \([\d.]+%\)$))(?P<size>{COUNT})(?:\)| \([\d.]+%\))?$")
_RANGE_GOES_ON = re.compile(r"[-–]\d")  # as in "n = 48–50", which is no one size
_STARTS_AS_NUMBER = re.compile(r"[-−–+<>≤≥(\[ ]*\.?\d")
_OWN_SIZE = re.compile(r"\d[\d.,]* ?(?:±|%|\(\d)")  # a result with its own n, as in "6.1 (1.0) (n = 137)"
_VALUE_WITH_LIMITS = re.compile(rf"{SIGNED} ?\({SIGNED}(?:–| to ){SIGNED}\)")
_NAMED_P = re.compile(r"^[Pp] ?(?:= ?|(?=[<>]))")
_WORD = re.compile(r"[A-Za-z]{3,}")
_JOINING_WORDS = re.compile(r"\b(?:to|of|ref|IQR)\b")
_PERCENT_HEADING = re.compile(r"(?:^| )\(?(?:%|[Pp]ercent(?:age)?)\)?(?: \(%\)| (?:of )?[Tt]otal)?$")
_COUNT_HEADING = re.compile(r"(?:^| )(?:[Nn]|No\.?|Number|Count|Frequency)(?:$| of )")
_IN_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]\W*[a-z]?|± ?[\d.]+")
_STACKED = re.compile(rf"[<>]?{SIGNED}%?(?: ?[(\[][^()\[\]]+[)\]]| ?± ?[\d.]+)?")
_FEWEST_TICKS = 6
_NOTE_SENTENCES = 6  # a table's notes are looked for this far below it


@dataclass(frozen=True)
class Row:
    span: Span
    label: str
    cells: tuple[str, ...]  # by column; a cell that holds words is blank here
    group: str = ""  # the nearest label above that has no results of its own

    @property
    def is_heading(self) -> bool:
        """It names a variable, and at most gives its test."""
        return sum(map(bool, self.cells)) <= 1 and not any("(" in cell or "±" in cell for cell in self.cells)

    @property
    def name(self) -> str:
        """The label without its unit, or its "n (%)"."""
        return re.split(r", | ?[(\[]", self.label)[0].strip(" *†‡")

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers_in(" | ".join(self.cells))


@dataclass(frozen=True)
class Grid:
    caption: str
    notes: str
    header: tuple[Span, ...]
    headings: tuple[str, ...]  # each column's own
    spanning: tuple[str, ...]  # for each column, the merged heading that stands above it
    rows: tuple[Row, ...]

    @property
    def columns(self) -> range:
        return range(len(self.headings))

    @cached_property
    def p_columns(self) -> list[int]:
        return [column for column in self.columns[1:] if says("p_column", self.headings[column])]

    @cached_property
    def size_row(self) -> Row | None:
        """The first, which may have no label. A line of the header may have been taken for a row above it."""
        filled = [row for row in self.rows if any(row.cells)]
        if 2 * sum(bool(row.label) for row in filled) < len(filled) - 1:
            return None  # the labels were read apart from their cells
        for row in filled:
            if row.label:
                return row if cue("size_row").fullmatch(row.name) else None
            if all(share_in_cell(cell) for cell in row.cells if cell):
                return row
        return None

    @cached_property
    def sizes(self) -> dict[int, int]:
        """How many people each column says that it describes."""
        sizes = {}
        for column in self.columns:
            stated = list(SIZE.finditer(self.headings[column]))
            in_row = numbers_in(self.size_row.cells[column]) if self.size_row else []
            if stated and _RANGE_GOES_ON.match(self.headings[column], stated[-1].end()):
                continue
            if stated:
                sizes[column] = int(number(stated[-1]["size"]).value)
            elif bare := _BARE_SIZE.search(self.headings[column]):
                sizes[column] = int(number(bare["size"]).value)
            elif in_row and in_row[0].is_count:
                sizes[column] = int(in_row[0].value)
        return {column: size for column, size in sizes.items() if size}

    @property
    def sizes_span(self) -> Span:
        stating = [span for span in self.header if SIZE.search(span.text)]
        if stating:
            return stating[-1]
        return (self.size_row or self.rows[0]).span

    def title(self, column: int) -> str:
        return f"“{self.headings[column]}”" if self.headings[column] else f"column {column + 1}"


def grids_of(paper: Paper) -> list[Grid]:
    """A table that goes on over a page is one grid, and a table with a second header is two."""
    grids: list[Grid] = []
    for table in paper.tables:
        if not table.rows or (table.rows[0].section is Section.REFERENCES and not table.caption):
            continue
        for header, body in _parts(table):
            grid = _grid(table.caption, _notes(paper, table), header, body)
            if grids and _continues(grid, grids[-1]):
                grids[-1] = replace(grids[-1], rows=grids[-1].rows + grid.rows, notes=grid.notes)
            else:
                grids.append(grid)
    return [_with_groups(_with_whole_cells(grid)) for grid in grids]


def _is_value(cell: str) -> bool:
    if _VALUE_WITH_LIMITS.match(cell):
        return True  # whatever words follow, such as how many had it recorded
    return bool(_STARTS_AS_NUMBER.match(cell)) and not _WORD.search(_JOINING_WORDS.sub("", cell)) and "CI" not in cell


def _parts(table: Table) -> list[tuple[list[Span], list[Span]]]:
    parts: list[tuple[list[Span], list[Span]]] = [([], [])]
    for span in table.rows:
        if _is_axis(span):
            continue
        header, body = parts[-1]
        later = [cell for cell in span.cells[1:] if cell]
        has_sizes = any(SIZE.search(cell) and not _OWN_SIZE.match(cell) for cell in later)
        has_values = any(map(_is_value, later)) and not has_sizes
        worded = [cell for cell in later if _WORD.search(cell) or SIZE.search(cell)]
        if has_values or (header and not later and not SIZE.search(span.text)):
            body.append(span)
        elif not body:
            header.append(span)
        elif len(set(worded)) >= 2 and not _is_under_words(span, body):
            parts.append(([span], []))
        else:
            body.append(span)
    return [(header, body) for header, body in parts if body]


def _is_axis(span: Span) -> bool:
    """The ticks of a figure may be read as a row of the table above it."""
    words = span.text.split()
    if len(words) < _FEWEST_TICKS or not all(re.fullmatch(f"{SIGNED}%?", word) for word in words):
        return False
    values = [number(word).value for word in words]
    return values == sorted(set(values))


def _is_under_words(span: Span, body: list[Span]) -> bool:
    """Whether the row's words stand in columns of words, and so are no second header."""
    columns = [column for column, cell in enumerate(span.cells) if column and cell]
    valued = [above for above in body if any(map(_is_value, above.cells[1:]))]
    if not valued:
        return True
    if any(says("no_value", cell) for cell in span.cells[1:]):
        return True
    return all(any(_WORD.search(above.cells[column]) for above in valued) for column in columns)


def _notes(paper: Paper, table: Table) -> str:
    after = table.rows[-1].index + 1
    return " ".join(span.text for span in paper.spans[after : after + _NOTE_SENTENCES])


def _grid(caption: str, notes: str, header: list[Span], body: list[Span]) -> Grid:
    width = len(body[0].cells)
    headings = [" ".join(span.cells[column] for span in header if span.cells[column]) for column in range(width)]
    spanning = [""] * width
    if len(header) > 1:
        for column in range(1, width):
            spanning[column] = header[0].cells[column] or spanning[column - 1]
    rows: list[Row] = []
    for span in body:
        rows += _unstacked(_row(span))
    return Grid(caption, notes, tuple(header), _over_their_cells(headings, body), tuple(spanning), tuple(rows))


def _over_their_cells(headings: list[str], body: list[Span]) -> tuple[str, ...]:
    """A short heading that is aligned otherwise than its numbers is read as a column of its own, beside theirs."""
    filled = {column for span in body for column, cell in enumerate(span.cells) if cell}
    moved = list(headings)
    for column in sorted(set(range(1, len(moved))) - filled):
        beside = [other for other in (column + 1, column - 1) if other and other in filled and not moved[other]]
        if beside:
            moved[beside[0]] = moved[column]
            moved[column] = ""
    return tuple(moved)


def _unstacked(row: Row) -> list[Row]:
    """A variable's levels may be the lines of one row, so that each of its cells holds several results."""
    stacks = [_STACKED.findall(cell) for cell in row.cells]
    heights = {len(stack) for stack, cell in zip(stacks, row.cells, strict=True) if "(" in cell}
    is_whole = all(" ".join(stack) == cell for stack, cell in zip(stacks, row.cells, strict=True))
    if len(heights) != 1 or max(heights) < 2 or not is_whole:
        return [row]
    height = heights.pop()
    if not all("(" in cell for stack in stacks if "(" in "".join(stack) for cell in stack):
        return [row]
    rows = []
    for line in range(height):
        cells = tuple(stack[line] if len(stack) == height else "" for stack in stacks)
        # Each gets a copy of the span, by which its claims find their row.
        rows.append(replace(row, span=replace(row.span), cells=cells))
    return rows


def _row(span: Span) -> Row:
    label = [span.cells[0]]
    cells = [""]
    for cell in (_NAMED_P.sub("", cell) for cell in span.cells[1:]):
        if not any(cells) and _WORD.search(cell) and not _is_value(cell):
            label.append(cell)
        cells.append(cell if _is_value(cell) else "")
    return Row(span, " ".join(label).strip(), tuple(cells))


def _continues(grid: Grid, earlier: Grid) -> bool:
    if len(grid.headings) != len(earlier.headings):
        return False
    # A part with no caption of its own is given that of the part before it.
    goes_on = says("continued", grid.caption) or grid.caption in ("", earlier.caption)
    return goes_on and (not grid.header or grid.headings == earlier.headings)


def _with_groups(grid: Grid) -> Grid:
    rows = []
    group = ""
    for row in grid.rows:
        rows.append(replace(row, group=group))
        if row.is_heading and row.label:
            group = row.label
    return replace(grid, rows=tuple(rows))


def _with_whole_cells(grid: Grid) -> Grid:
    """Moves a percentage or an interval that has a column of its own into the cell that it belongs to."""
    rows = []
    for row in grid.rows:
        cells = list(row.cells)
        for column in reversed(grid.columns[2:]):
            left = column - 1
            # A standard error or a test may stand between an estimate and its interval.
            while left > 1 and _is_beside_estimate(grid.headings[left]):
                left -= 1
            if joined := _joined(grid.headings[left], cells[left], grid.headings[column], cells[column]):
                cells[left] = joined
                cells[column] = ""
        rows.append(replace(row, cells=tuple(cells)))
    return replace(grid, rows=tuple(rows))


def _is_beside_estimate(heading: str) -> bool:
    opens_with_p = cue("p_column").match(heading) is not None and not measure_named(heading)
    return opens_with_p or ends_with("beside_estimate", heading.rstrip(".*"))


def _joined(left_heading: str, left: str, heading: str, cell: str) -> str | None:
    if not re.fullmatch(SIGNED, left) or not cell:
        return None
    bare = cell.strip("()[] ")
    if (
        says("confidence", left_heading)
        and not heading
        and re.fullmatch(SIGNED, cell)
        and not measure_named(left_heading)
    ):
        return f"({left} to {bare})"
    if says("lower_limit", left_heading) and says("upper_limit", heading):
        return f"({left} to {bare})"
    is_interval = says("confidence", heading) or says("lower_limit", heading)
    if is_interval and re.fullmatch(LIMITS, bare):
        return f"{left} ({bare})"
    if _COUNT_HEADING.search(left_heading) and _PERCENT_HEADING.search(heading) and "±" not in cell:
        return f"{left} ({bare.rstrip('% ')}%)"
    if _IN_BRACKETS.fullmatch(cell):
        return f"{left} {cell}"
    return None
