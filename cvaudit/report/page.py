"""Fills a template, then numbers its tables, figures and references in the order that a reader meets them."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

import jinja2
from lxml import html

from cvaudit.appraisal import instruments
from cvaudit.evidence import numbers
from cvaudit.report.figure import UNPRINTABLE, Drawing, Figure
from cvaudit.report.table import Table

Element: TypeAlias = html.HtmlElement

_BLANK_LINES = re.compile(r"\n{3,}")


@dataclass
class Page:
    tree: Element
    tables: dict[str, Table] = field(default_factory=dict)  # by file name
    figures: dict[str, Figure] = field(default_factory=dict)

    def embed(self, drawings: dict[str, Drawing]) -> None:
        for image in self.tree.iterfind(".//img[@data-figure]"):
            svg = drawings[image.get("data-figure")].svg
            image.set("src", f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}")

    def to_html(self) -> str:
        return html.tostring(self.tree, encoding="unicode", doctype="<!DOCTYPE html>")


class _Exhibits:
    """Collects what a template shows, so that each table and figure can also be saved as a file."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.figures: dict[str, Figure] = {}
        self.labels: dict[str, tuple[str, str]] = {}  # "table:ID" → its label and anchor

    def table(self, table: Table) -> tuple[str, str]:
        return self._add("table", table, self.tables)

    def figure(self, figure: Figure) -> tuple[str, str]:
        return self._add("figure", figure, self.figures)

    def _add(self, kind: str, exhibit: Table | Figure, shown: dict[str, Any]) -> tuple[str, str]:
        name = f"{kind}-{len(shown) + 1:02d}-{file_name(exhibit.id)}"
        shown[name] = exhibit
        self.labels[f"{kind}:{exhibit.id}"] = (f"{kind.capitalize()} {len(shown)}", name)
        return self.labels[f"{kind}:{exhibit.id}"]


def file_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.casefold()).strip("-")[:50]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cvaudit.templates", "."),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    filters = ("count", "counted", "estimate", "fixed", "listed", "p_value", "percent", "risk", "share", "significant")
    environment.filters.update({name: getattr(numbers, name) for name in filters})
    return environment


def compile_templates() -> None:
    for name in _environment().list_templates(["j2", "css", "js"]):
        _environment().get_template(name)


def fill(template: str, **context: Any) -> str:
    return _BLANK_LINES.sub(
        "\n\n", UNPRINTABLE.sub(" ", _environment().get_template(template).render(context))
    ).lstrip()


def compose(template: str, **context: Any) -> Page:
    exhibits = _Exhibits()
    tree = html.document_fromstring(fill(template, exhibits=exhibits, **context), html.HTMLParser(huge_tree=True))
    for link in tree.iterfind(".//a[@data-see]"):
        label, anchor = exhibits.labels[link.attrib.pop("data-see")]
        link.text = label
        link.set("href", f"#{anchor}")
    _number_references(tree.findall(".//a[@data-cite]"), tree.find(".//ol[@class='references']"))
    return Page(tree, exhibits.tables, exhibits.figures)


def _number_references(citations: Iterable[Element], listing: Element | None) -> None:
    cited: dict[str, int] = {}
    for link in citations:
        key = link.attrib.pop("data-cite")
        link.text = f"[{cited.setdefault(key, len(cited) + 1)}]"
        link.set("href", f"#reference-{key}")
    if listing is None:
        return
    for key in cited:
        item = html.Element("li", id=f"reference-{key}")
        item.text = instruments.wording("references")[key]
        listing.append(item)
