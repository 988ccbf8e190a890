"""Lays out a page with WeasyPrint, which may fetch nothing but the data inside the page."""

import io
import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from types import ModuleType
from typing import Any

from cvaudit.errors import CvauditError

_LINUX = {
    "apt-get": "sudo apt-get install libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation fonts-dejavu",
    "dnf": "sudo dnf install pango liberation-serif-fonts liberation-sans-fonts",
    "pacman": "sudo pacman -S pango ttf-liberation",
    "apk": "sudo apk add pango font-liberation",
}
_OTHERS = {"darwin": "brew install pango", "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)"}


class NoPdf(CvauditError):
    """This machine cannot make a faithful PDF. The other formats are still written."""


def pango_install_line() -> str:
    found = (line for manager, line in _LINUX.items() if shutil.which(manager))
    return _OTHERS.get(sys.platform) or next(found, "conda install -c conda-forge pango")


@cache
def engine() -> ModuleType:
    try:
        with redirect_stdout(io.StringIO()):  # without Pango it prints advice, which would spoil --json
            import weasyprint
    except OSError:
        raise NoPdf(
            "No PDF was written", "The Pango library is missing.", f"Install it with: {pango_install_line()}"
        ) from None
    return weasyprint


@cache
def _fonts() -> Any:
    return engine().text.fonts.FontConfiguration()


def laid_out(page: str) -> Any:
    fetcher = engine().URLFetcher(allowed_protocols={"data"})
    with _refusing_empty_boxes():
        return engine().HTML(string=page, url_fetcher=fetcher).render(font_config=_fonts())


def section_pages(document: Any) -> dict[str, tuple[int, ...]]:
    """Every page that each section stands on."""
    pages: dict[str, tuple[int, ...]] = {}
    for number, page in enumerate(document.pages, 1):
        for anchor in page.anchors:
            if anchor.startswith("section-"):
                key = anchor.removeprefix("section-")
                pages[key] = (*pages.get(key, ()), number)
    return pages


def written(documents: Sequence[Any]) -> bytes:
    """One PDF/A file of all their pages."""
    joined = documents[0].copy([page for document in documents for page in document.pages])
    with _refusing_empty_boxes():
        return joined.write_pdf(pdf_variant="pdf/a-3u")


@contextmanager
def _refusing_empty_boxes() -> Iterator[None]:
    """WeasyPrint only logs a letter that no font has, and prints a box in its place."""
    letters: list[str] = []

    def notice(record: logging.LogRecord) -> bool:
        if ".notdef" in str(record.msg):
            letters.append(record.getMessage().rpartition("(")[2].rstrip(")"))
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(notice)
    try:
        yield
    finally:
        logger.removeFilter(notice)
    if letters:
        cause = f"No installed font has some of the report's letters, such as {letters[0]}."
        raise NoPdf("No PDF was written", cause, "Install a font for that script, such as Noto, and run again.")
