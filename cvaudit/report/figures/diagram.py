"""Boxes of text joined by arrows. An x is a share of the width, and a y is in lines of text from the top."""

import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Rectangle

from cvaudit.report.figures.style import GREY

LINE_HEIGHT = 0.155  # inches
LETTERS_ACROSS = 120  # the whole diagram
MAX_LINES_PER_TEXT = 3

# In lines.
BOX_PADDING = 0.8  # above and below the text together
FIRST_BASELINE = 1.15  # below the top of a box
MARGIN = 0.2  # above and below the diagram

HIGHLIGHT = "#E4F0F7"
STROKE = 0.7  # points


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Box:
    centre: float
    top: float
    width: float
    texts: list[str]
    lines: list[str]  # the texts, wrapped to its width; the first is bold
    is_highlighted: bool

    @property
    def height(self) -> float:
        return len(self.lines) + BOX_PADDING

    @property
    def bottom(self) -> float:
        return self.top + len(self.lines) + BOX_PADDING


@dataclass
class Diagram:
    boxes: list[Box] = field(default_factory=list)
    arrows: list[tuple[Point, Point]] = field(default_factory=list)

    @property
    def bottom(self) -> float:
        return max(box.bottom for box in self.boxes)

    @property
    def height_in_inches(self) -> float:
        return (self.bottom + 2 * MARGIN) * LINE_HEIGHT

    def add_box(self, centre: float, top: float, width: float, texts: list[str], is_highlighted: bool = False) -> Box:
        lines = []
        for text in texts:
            lines += textwrap.wrap(text, int(width * LETTERS_ACROSS), max_lines=MAX_LINES_PER_TEXT)
        box = Box(centre, top, width, texts, lines, is_highlighted)
        self.boxes.append(box)
        return box

    def add_arrow(self, start: Point, end: Point) -> None:
        self.arrows.append((start, end))

    def in_words(self) -> str:
        return " ".join(f"{', '.join(box.texts)}." for box in self.boxes)

    def draw(self, canvas: Canvas) -> None:
        canvas.set_layout_engine(None)
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(self.bottom + MARGIN, -MARGIN))
        axes.axis("off")
        for box in self.boxes:
            corner = (box.centre - box.width / 2, box.top)
            fill = HIGHLIGHT if box.is_highlighted else "white"
            axes.add_patch(Rectangle(corner, box.width, box.height, facecolor=fill, edgecolor=GREY, linewidth=STROKE))
            for number, line in enumerate(box.lines):
                weight = "bold" if number == 0 else "normal"
                axes.text(box.centre, box.top + FIRST_BASELINE + number, line, ha="center", weight=weight)
        style = {"arrowstyle": "-|>", "color": GREY, "linewidth": STROKE, "shrinkA": 0, "shrinkB": 0}
        for start, end in self.arrows:
            axes.annotate("", xy=end, xytext=start, arrowprops=style)
