"""A figure's description, and its drawing as SVG and PNG."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

PAGE_WIDTH = 6.7  # inches of text on an A4 page
TALLEST = 8.8  # inches, leaving room for a caption
PNG_DPI = 300

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER, GREY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#E69F00",
    "#6B6B6B",
)
_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, AMBER, SKY)
_DASHES = ("-", "--", "-.", ":")

UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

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


@dataclass(frozen=True)
class Figure:
    id: str
    caption: str
    description: str  # for a reader who cannot see it
    height: float  # inches
    draw: Callable[["Canvas"], None]
    width: float = PAGE_WIDTH


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    png: bytes | None  # None when it was not asked for, or when no installed font has its letters


def line_style(index: int) -> dict[str, Any]:
    """Colour and dashes both change, so that a figure survives printing in grey."""
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def wrapped(label: str, width: int = 34, lines: int = 2) -> str:
    """Cut in the middle if need be, since labels that begin alike differ at their ends."""
    text, room = " ".join(label.split()), width * lines
    if len(text) > room:
        text = f"{text[: room * 2 // 3]}…{text[room * 2 // 3 + 1 - room :]}"
    return textwrap.fill(text, width)


def drawn(figure: Figure, with_png: bool) -> Drawing:
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas
    from matplotlib.text import Text

    with rc_context(_STYLE | {"font.family": _families()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        canvas = Canvas(figsize=(figure.width, figure.height), layout="constrained")
        figure.draw(canvas)
        texts = canvas.findobj(Text)
        fallbacks = _fonts_for({letter for text in texts for letter in text.get_text() if letter > "\xff"})
        if fallbacks:
            for text in texts:
                text.set_fontfamily([*_families(), *fallbacks])
        svg, png = io.StringIO(), io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
        canvas.set_layout_engine(None)  # laid out once
        if with_png and fallbacks is not None:
            canvas.savefig(png, format="png", dpi=PNG_DPI, pil_kwargs={"compress_level": 2})
    content = UNPRINTABLE.sub("", svg.getvalue()[svg.getvalue().index("<svg") :])
    # The reader's machine may lack this one's font, and must then fall back on one of the same width.
    content = content.replace("'Liberation Sans'", "'Liberation Sans', Arial")
    return Drawing(content.encode(), png.getvalue() or None)


@cache
def _families() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return [*[name for name in ("Arial", "Liberation Sans") if name in installed][:1], "DejaVu Sans", "sans-serif"]


def _fonts_for(letters: set[str]) -> list[str] | None:
    """Further installed fonts that these letters need; None if some letter is in no font."""
    from matplotlib.font_manager import fontManager, get_font

    needed = []
    for font in sorted(fontManager.ttflist, key=lambda font: font.name != "DejaVu Sans"):
        if not letters:
            break
        if "Last Resort" not in font.name:
            covered = {letter for letter in letters if get_font(font.fname).get_char_index(ord(letter))}
            letters = letters - covered
            needed += [font.name] if covered and font.name != "DejaVu Sans" else []
    return None if letters else needed
