"""Writes page numbers into the user's own copy of the official TRIPOD+AI form."""

import io
import logging
import re
from dataclasses import dataclass
from pathlib import Path

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.errors import PyPdfError

from cvaudit.errors import CvauditError
from cvaudit.evidence.appraisal import ReportingItem
from cvaudit.report.tables.appraisal import page_ranges

MAX_BYTES = 20_000_000
MAX_PAGES = 4


@dataclass(frozen=True)
class _Word:
    page: int
    x: float
    y: float
    text: str


def form_entry(item: ReportingItem, of_manuscript: bool) -> str:
    """An open item stays blank, and pages of two documents are never mixed."""
    if item.manuscript_pages:
        return item.manuscript_pages
    if item.status == "not-applicable":
        return "n/a"
    return "" if of_manuscript else page_ranges(item.pages) + " (part)" * (item.status == "partial")


def filled_form(path: Path, entries: dict[str, str]) -> bytes:
    """`entries` has every item's id, in the form's order."""
    refusal = CvauditError(
        str(path),
        "This is not the TRIPOD+AI checklist: its 52 item numbers and last column were not found.",
        "Give the two-page PDF form of 11 January 2024, as published.",
    )
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # the published form has harmless faults
    if path.stat().st_size > MAX_BYTES:
        raise refusal
    try:
        form = PdfWriter(clone_from=PdfReader(path))
        words = [word for number, page in enumerate(form.pages[:MAX_PAGES]) for word in _words(number, page)]
    except (PyPdfError, ValueError, KeyError, TypeError):
        raise refusal from None
    rows, heading = _rows(words, list(entries)), next((word for word in words if word.text == "Reported"), None)
    if rows is None or heading is None or len(form.pages) > MAX_PAGES:
        raise refusal
    for number, page in enumerate(form.pages):
        page.merge_page(_overlay(page, heading.x, {row.y: entries[row.text] for row in rows if row.page == number}))
    content = io.BytesIO()
    form.write(content)
    return content.getvalue()


def _words(number: int, page: PageObject) -> list[_Word]:
    words: list[_Word] = []

    def note(text: str, user: list[float], matrix: list[float], *_: object) -> None:
        x, y = matrix[4] * user[0] + matrix[5] * user[2] + user[4], matrix[4] * user[1] + matrix[5] * user[3] + user[5]
        words.extend(_Word(number, x, y, word) for word in re.split(r"\s+", text.strip())[:1] if word)

    page.extract_text(visitor_text=note)
    return words


def _rows(words: list[_Word], ids: list[str]) -> list[_Word] | None:
    """The ids stand in one column, in order; a bare number elsewhere on the page is not one."""
    anchor = next((word for word in words if word.text == "12a"), None)
    column = [word for word in words if anchor and word.text in ids and abs(word.x - anchor.x) < 12]
    column.sort(key=lambda word: (word.page, -word.y))
    return column if [word.text for word in column] == ids else None


def _overlay(page: PageObject, left: float, texts: dict[float, str]) -> PageObject:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    width, height = float(page.mediabox.width), float(page.mediabox.height)
    canvas, content = Figure(figsize=(width / 72, height / 72)), io.BytesIO()
    for y, text in texts.items():
        size = min(6.0, 66 / max(len(text), 1))
        canvas.text((left - 1) / width, y / height, text, fontsize=size, color="#0B3F79", parse_math=False)
    with rc_context({"pdf.fonttype": 42}):
        canvas.savefig(content, format="pdf", transparent=True)
    return PdfReader(content).pages[0]
