"""Turns a composed page into a Word document, so that the prose exists once."""

import io
import re
from collections.abc import Mapping
from xml.sax.saxutils import escape

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from cvaudit.report.figure import Drawing
from cvaudit.report.page import Element

_W = nsdecls("w")
_TEXT_WIDTH = 9638  # twentieths of a point between A4's margins
_HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Heading 3"}
_MARKS = {"good": ("● ", "007A5A"), "fair": ("▲ ", "B07500"), "bad": ("■ ", "C04500"), "none": ("○ ", "888888")}
_RULE = 'w:val="single" w:space="0"'


def to_word(tree: Element, drawings: Mapping[str, Drawing]) -> bytes:
    writer = _Writer(tree, drawings)
    writer.block(tree.find(".//main"))
    content = io.BytesIO()
    writer.document.save(content)
    return content.getvalue()


def _text(element: Element) -> str:
    return " ".join(element.text_content().split())


class _Writer:
    def __init__(self, tree: Element, drawings: Mapping[str, Drawing]) -> None:
        self.document, self.drawings = docx.Document(), drawings
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        properties = self.document.core_properties
        properties.title, properties.author, properties.comments = _text(tree.find(".//title"))[:255], "", ""
        self._set_up_page(_text(tree.find(".//*[@class='running']")))
        self._set_up_styles()

    def block(self, element: Element) -> None:
        classes = set(element.classes)
        if "not-in-word" in classes:
            return
        if element.tag in _HEADINGS:
            heading = self._paragraph(element, _HEADINGS[element.tag])
            heading.paragraph_format.page_break_before = "new-page" in classes or None
        elif element.tag in ("p", "figcaption", "dt", "dd"):
            self._prose(element, classes)
        elif element.tag in ("ul", "ol"):
            for number, item in enumerate(element, 1):
                bullet = element.tag == "ul" and "equation" not in classes
                self._paragraph(item, "List Bullet" if bullet else "List", f"{number}.\t" * (element.tag == "ol"))
        elif element.tag == "table":
            self._table(element)
        elif element.tag == "img":
            self._picture(element)
        else:
            for child in element:
                self.block(child)

    def _prose(self, element: Element, classes: set[str]) -> None:
        style = "Caption" if element.tag == "figcaption" else "Subtitle" if "subtitle" in classes else "Normal"
        paragraph = self._paragraph(element, style)
        for run in paragraph.runs:
            if element.tag == "dt" or "stamp" in classes:
                run.bold = True
            if "note" in classes:
                run.font.size = Pt(8)
        if element.tag == "dt":
            paragraph.paragraph_format.space_after, paragraph.paragraph_format.keep_with_next = Pt(0), True

    def _paragraph(self, element: Element, style: str, lead: str = "") -> Paragraph:
        paragraph = self.document.add_paragraph(lead)
        paragraph._p.style = self._style_ids[style]  # looking a style up by name is slow
        self._inline(paragraph, element)
        return paragraph

    def _inline(self, paragraph: Paragraph, element: Element, bold: bool = False, italic: bool = False) -> None:
        def add(text: str | None) -> None:
            text = re.sub(r"[ \t\r\n]+", " ", text or "")
            if text := text.lstrip(" ") if not paragraph.text or paragraph.text.endswith(" ") else text:
                run = paragraph.add_run(text)
                run.bold, run.italic = bold or None, italic or None
                if "open" in element.classes:
                    run.font.highlight_color = WD_COLOR_INDEX.YELLOW

        if "number" in element.classes:
            kind, number = _text(element).rstrip(".").split()
            paragraph.add_run(f"{kind} ")
            paragraph._p.append(_field(f"SEQ {kind} \\* ARABIC", number))
            paragraph.add_run(".")
            return
        add(element.text)
        for child in element:
            self._inline(paragraph, child, bold or child.tag in ("b", "strong"), italic or child.tag in ("i", "em"))
            add(child.tail)

    def _picture(self, image: Element) -> None:
        paragraph, png = self.document.add_paragraph(), self.drawings[image.get("data-figure")].png
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        if png is None:
            paragraph.add_run(
                f"[No installed font has this figure's letters; see figures/{image.get('data-figure')}.svg]"
            )
            return
        picture = paragraph.add_run().add_picture(io.BytesIO(png), width=Inches(int(image.get("width")) / 96))
        picture._inline.docPr.set("descr", image.get("alt"))

    def _table(self, table: Element) -> None:
        """Written as XML in one piece: python-docx takes quadratic time to fill a table cell by cell."""
        if (caption := table.find("caption")) is not None:
            self._paragraph(caption, "Caption").paragraph_format.keep_with_next = True
        widths = [round(float(column.get("data-share")) * _TEXT_WIDTH) for column in table.iter("col")]
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        rows = "".join(_row(line, widths) for line in table.iter("tr"))
        borders = f'<w:top {_RULE} w:sz="8"/><w:bottom {_RULE} w:sz="8"/><w:insideH {_RULE} w:sz="2" w:color="CCCCCC"/>'
        margins = "".join(
            f'<w:{side} w:w="{size}" w:type="dxa"/>'
            for side, size in (("top", 30), ("left", 60), ("bottom", 30), ("right", 60))
        )
        properties = (
            f'<w:tblW w:w="{_TEXT_WIDTH}" w:type="dxa"/><w:tblBorders>{borders}</w:tblBorders>'
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
        )
        after = self.document.add_paragraph()
        after.paragraph_format.space_after, after.paragraph_format.line_spacing = Pt(0), Pt(4)
        after._p.addprevious(
            parse_xml(f"<w:tbl {_W}><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>")
        )

    def _set_up_page(self, running: str) -> None:
        section = self.document.sections[0]
        section.page_width, section.page_height = Mm(210), Mm(297)
        section.left_margin = section.right_margin = Mm(20)
        section.header.paragraphs[0].add_run(running).font.size = Pt(8)
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(_field("PAGE", "1"))

    def _set_up_styles(self) -> None:
        sizes = {
            "Normal": 10.5,
            "Title": 18,
            "Subtitle": 12,
            "Heading 1": 14,
            "Heading 2": 11,
            "Heading 3": 10,
            "Caption": 9,
        }
        for name, size in sizes.items():
            font = self.document.styles[name].font
            for themed in font.element.findall(f".//{qn('w:rFonts')}"):
                themed.attrib.clear()
            font.name = "Times New Roman" if name == "Normal" else "Arial"
            font.size, font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        self.document.styles["Normal"].paragraph_format.space_after = Pt(6)
        self.document.styles["Caption"].font.bold = False
        self.document.styles["Caption"].paragraph_format.space_before = Pt(6)


def _field(instruction: str, shown: str) -> Element:
    return parse_xml(f'<w:fldSimple {_W} w:instr="{instruction}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>')


def _row(line: Element, widths: list[int]) -> str:
    heading, is_band = line.getparent().tag == "thead", "band" in line.classes
    cells = []
    for index, cell in enumerate(line):
        properties = f'<w:tcW w:w="{sum(widths) if is_band else widths[index]}" w:type="dxa"/>'
        properties += (
            f'<w:gridSpan w:val="{len(widths)}"/><w:shd w:val="clear" w:color="auto" w:fill="EEF1F4"/>' * is_band
        )
        properties += f'<w:tcBorders><w:bottom {_RULE} w:sz="6"/></w:tcBorders>' * heading
        layout = "<w:keepNext/>" * (heading or is_band) + '<w:spacing w:after="0" w:line="240" w:lineRule="auto"/>'
        layout += '<w:ind w:left="160"/>' * (index == 0 and "indented" in line.classes)
        layout += '<w:ind w:left="120"/>' * (index > 0 and "n" in line[index - 1].classes and "n" not in cell.classes)
        layout += '<w:jc w:val="right"/>' * ("n" in cell.classes)
        runs = _runs(cell, heading or is_band)
        cells.append(f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p><w:pPr>{layout}</w:pPr>{runs}</w:p></w:tc>")
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{''.join(cells)}</w:tr>"


def _runs(cell: Element, bold: bool) -> str:
    def run(text: str, colour: str = "000000", size: int = 16, lead: str = "") -> str:
        font = f'<w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>{"<w:b/>" * (bold and not lead)}'
        font += f'<w:color w:val="{colour}"/><w:sz w:val="{size}"/>'
        return f'<w:r><w:rPr>{font}</w:rPr>{lead}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'

    detail = "".join(map(_text, cell.iter("small")))
    lights = (run(*light) for mark, light in _MARKS.items() if mark in cell.classes)
    main = run(_text(cell).removesuffix(detail).strip())
    return "".join(lights) + main + (run(detail, "555555", 14, "<w:br/>") if detail else "")
