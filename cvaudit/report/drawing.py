"""Renders a figure as SVG and PNG, in fonts that have its letters."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from cvaudit.report import fonts
from cvaudit.report.figure import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

PNG_DPI = 300  # what journals ask for
PNG_COMPRESSION = 2  # of 9; higher levels take much longer and save little

# Characters that XML forbids, so that neither an SVG nor a Word file may hold them.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_OWN_FONTS = (fonts.SANS, fonts.SYMBOLS)
_FONTS_OF_SAME_WIDTH = "Arial, 'Liberation Sans'"  # for a browser, which does not have ours
_PLACEHOLDER_FONT = "Last Resort"  # comes with matplotlib, and has a box for every letter
_LAST_LATIN_LETTER = "\xff"  # every font has the letters up to this one

# Left out, so that the same figure gives the same bytes on every run.
_NO_METADATA = {"Date": None, "Creator": None, "Format": None, "Type": None}

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "text.parse_math": False,  # a label with dollar signs stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "cvaudit",
}


class Drawing:
    """A figure's files. Given a canvas in place of the PNG, it makes that when it is first needed, which is late."""

    def __init__(self, svg: bytes, png: "bytes | Canvas | None") -> None:
        self.svg = svg
        self._png = png

    @property
    def png(self) -> bytes | None:
        """None when it was not asked for, or when no installed font has its letters."""
        if self._png is not None and not isinstance(self._png, bytes):
            with _styled():
                self._png = _to_png(self._png)
        return self._png


def render(figure: Figure, with_png: bool) -> Drawing:
    from matplotlib.figure import Figure as Canvas

    with _styled():
        canvas = Canvas(figsize=(figure.width, figure.height), layout="constrained")
        figure.draw(canvas)
        has_every_letter = _add_fallback_fonts(canvas)
        svg = _to_svg(canvas)
        canvas.set_layout_engine(None)  # the PNG keeps the layout that the SVG was given
    return Drawing(svg, canvas if with_png and has_every_letter else None)


@contextmanager
def _styled() -> Iterator[None]:
    from matplotlib import rc_context

    font_log = logging.getLogger("matplotlib.font_manager")
    font_log.addFilter(_is_worth_logging)
    try:
        with rc_context(_STYLE | {"font.family": _usual_fonts()}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|constrained_layout")
            yield
    finally:
        font_log.removeFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Many fonts for other scripts have no bold face. A title in the regular one is nothing to warn a user of."""
    return "font weight" not in str(record.msg)


def _to_svg(canvas: "Canvas") -> bytes:
    from matplotlib.backends.backend_svg import FigureCanvasSVG

    file = io.StringIO()
    FigureCanvasSVG(canvas).print_svg(file, metadata=_NO_METADATA)  # `savefig` would draw everything twice
    svg = file.getvalue()
    svg = svg[svg.index("<svg") :]  # drops the document type, which names a web address
    svg = UNPRINTABLE.sub("", svg)
    own_fonts = ", ".join(f"'{name}'" for name in _OWN_FONTS)
    svg = svg.replace(own_fonts, f"{own_fonts}, {_FONTS_OF_SAME_WIDTH}, sans-serif")
    return svg.encode()


def _to_png(canvas: "Canvas") -> bytes:
    file = io.BytesIO()
    canvas.savefig(file, format="png", dpi=PNG_DPI, pil_kwargs={"compress_level": PNG_COMPRESSION})
    return file.getvalue()


@cache
def _usual_fonts() -> list[str]:
    """Makes ours known to matplotlib, for this process alone."""
    from matplotlib.font_manager import FontEntry, fontManager

    for face in fonts.faces():
        entry = FontEntry(fname=str(face.path), name=face.family, style=face.style, weight=face.weight, size="scalable")
        fontManager.ttflist.append(entry)
    return list(_OWN_FONTS)


def _add_fallback_fonts(canvas: "Canvas") -> bool:
    """Gives the canvas's text any further fonts that its letters need. False if some letter is in no font."""
    from matplotlib.text import Text

    texts = canvas.findobj(Text)
    letters = "".join(text.get_text() for text in texts)
    fallbacks = _fonts_for({letter for letter in letters if letter > _LAST_LATIN_LETTER})
    if fallbacks is None:
        return False
    if fallbacks:
        for text in texts:
            text.set_fontfamily([*_usual_fonts(), *fallbacks])
    return True


def _fonts_for(letters: set[str]) -> list[str] | None:
    """The installed fonts, beyond the usual ones, that these letters need. None if some letter is in no font."""
    from matplotlib.font_manager import fontManager, get_font

    known = [font for font in fontManager.ttflist if _PLACEHOLDER_FONT not in font.name]
    known.sort(key=lambda font: font.name not in _OWN_FONTS)  # tried first, since they are always in use
    needed = []
    remaining = set(letters)
    for font in known:
        if not remaining:
            break
        face = get_font(font.fname)
        covered = {letter for letter in remaining if face.get_char_index(ord(letter))}
        remaining -= covered
        if covered and font.name not in _OWN_FONTS:
            needed.append(font.name)
    return None if remaining else needed
