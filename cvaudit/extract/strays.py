"""Rows that are no patient's: empty ones, totals, units, footnotes and repeated headers."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from cvaudit.errors import CvauditError
from cvaudit.extract.cells import MAX_CELL_BYTES, Block, Positions, matches
from cvaudit.extract.header import Layout, Request
from cvaudit.study.spelling import MISSING_SPELLINGS, name_key, unit_key

_EDGE_ROWS = 6
_TOTAL = (
    r"(?i)^\s*((grand |sub-?)?totals?|totale|totaal|gesamt|summe|somme|sum|mean|average|median|count)\b[^0-9]{0,20}$"
)
_FOOTNOTE = re.compile(r"\S+\s+\S+\s+\S|^[*#(]|:\s|[0-9] (rows|records)")
_UNIT = re.compile(r"[(\[].*[)\]]|.*[^\W\d]/[^\W\d].*|%|years|days|kg|cm|mmhg|units?")


def patients_only(place: str, block: Block, layout: Layout, request: Request) -> Block:
    """Without empty rows, and with the other strays moved to `strays`."""
    for position, cells in enumerate(block.columns):
        if cells.is_text and (pc.max(pc.binary_length(cells.distinct)).as_py() or 0) > MAX_CELL_BYTES:
            cause = f"A cell in column {position + 1} is over {MAX_CELL_BYTES:,} bytes long."
            raise CvauditError(place, cause, "Leave out that column, or look for a stray quotation mark.")
    block = block.without(_empty_rows(block))
    found = {row: kind for row in _suspects(block, layout) if (kind := _kind(block, row, layout, request))}
    strays = block.strays | {int(block.rows[row]): kind for row, kind in found.items()}
    return _filled_down(replace(block, strays=strays).without(list(found)), layout)


def _empty_rows(block: Block) -> Positions:
    rows = np.arange(len(block.rows))
    for cells in reversed(block.columns):
        if len(rows):
            rows = rows[cells.blank[cells.codes[rows]]]
    return rows


def _suspects(block: Block, layout: Layout) -> list[int]:
    """The first and last rows, and those whose first cell is the header's or says "total"."""
    size = len(block.rows)
    rows = {*range(min(2, size)), *range(max(0, size - _EDGE_ROWS), size)}
    if size and (cells := block.columns[0]).is_text:
        worded = np.flatnonzero(~pc.ascii_is_decimal(cells.distinct).to_numpy(zero_copy_only=False))
        heading = re.escape(layout.header[0].strip()).replace("\\ ", " ") if layout.header[0].isprintable() else ""
        hits = worded[matches(cells.distinct.take(worded), rf"{_TOTAL}|^\x{{feff}}?{heading}$")]
        if len(hits):
            rows.update(np.flatnonzero(np.isin(cells.codes, hits))[:1000].tolist())
    return sorted(rows)


def _kind(block: Block, row: int, layout: Layout, request: Request) -> str | None:
    texts = [_text(block, position, row) for position in range(len(block.columns))]
    filled = [position for position, text in enumerate(texts) if text] or [0]
    if sum(texts[position].casefold() == layout.header[position].strip().casefold() for position in filled) > max(
        1, len(filled) / 2
    ):
        return "repeats the header"
    declared = {position: request.columns[name] for name, position in layout.columns.items()}
    first, column = filled[0], declared.get(filled[0])
    if column and column.level_of(texts[first]) is not None:
        return None
    codes = {*MISSING_SPELLINGS, *map(name_key, request.missing)}
    numeric = [(texts[at], declared[at]) for at in filled if at in declared and declared[at].is_numeric]
    numeric = [(text, column) for text, column in numeric if name_key(text) not in codes]
    if numeric and all(
        unit_key(text) == unit_key(of.unit or "") or _UNIT.fullmatch(text.lower()) for text, of in numeric
    ):
        return "gives units"
    cells = block.columns[first]
    is_label = first == layout.id or (column and column.type != "text") or cells.counts[cells.codes[row]] == 1
    if re.match(_TOTAL, texts[first]) and is_label:
        return "holds totals"
    if len(filled) == 1 and len(texts) > 2 and first == 0 and _FOOTNOTE.search(texts[0]):
        return "is a note"
    return None


def _text(block: Block, position: int, row: int) -> str:
    cells = block.columns[position]
    value = cells.distinct[cells.codes[row]].as_py()
    return "" if value is None else str(value).strip()


def _filled_down(block: Block, layout: Layout) -> Block:
    columns = list(block.columns)
    for position in layout.filled_down:
        cells = columns[position]
        written = np.where(cells.blank[cells.codes], 0, np.arange(len(cells.codes)))
        columns[position] = cells.where(np.maximum.accumulate(written))
    return replace(block, columns=columns)
