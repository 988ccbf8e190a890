"""Turns results into the files of a folder."""

import copy
from collections.abc import Collection
from string import ascii_uppercase
from typing import Any

from cvaudit.appraisal import instruments
from cvaudit.appraisal.instruments import CHECKLISTS
from cvaudit.evidence.results import Results
from cvaudit.progress import Advance
from cvaudit.report import pdf
from cvaudit.report.context import report_context
from cvaudit.report.figure import Drawing, Figure, drawn
from cvaudit.report.page import Page, compile_templates, compose, fill
from cvaudit.report.publication import Publication


def warm_up() -> None:
    """Does what costs time only once: loading fonts, and compiling the templates."""
    compile_templates()
    pdf.written([pdf.laid_out("<p>.")])
    drawn(Figure("", "", "", 1, lambda canvas: None), with_png=False)


def publish(results: Results, formats: Collection[str], advance: Advance) -> Publication:
    """`advance` is told each share of the work as it is done."""
    publication = Publication(results, set(formats))
    appended, letters = _appendices(results)
    template = "report.html.j2" if results.checklists else "check.html.j2"
    body = compose(template, appendices={name: letters[name] for name in appended}, **report_context(results))
    drawings = {}
    for name, figure in body.figures.items():
        drawings[name] = drawn(figure, with_png="docx" in formats)
        advance(0.3 / len(body.figures))
    body.embed(drawings)
    checklists = None
    if "pdf" in formats:
        try:
            checklists = _publish_pdfs(publication, body, appended, letters, advance)
        except pdf.NoPdf as error:
            publication.notices.append(str(error))
            publication.formats = {*formats, "html"} - {"pdf"}  # so that there is always something to read
    checklists = checklists or _checklists(results, letters)
    for name in appended:
        body.tree.find(".//main").append(copy.deepcopy(checklists[name].tree.find(".//section")))
    publication.files |= _documents("report", body, publication.formats, drawings)
    for name, page in checklists.items():
        for link in page.tree.iterfind(".//a[@href]"):
            link.set("href", f"../report.html{link.get('href')}")
        publication.files |= _documents(f"checklists/{name}", page, publication.formats, {})
    if results.checklists:
        _publish_exhibits(publication, body, drawings)
    publication.files["results.json"] = publication.results.to_json()
    return publication


def single_document(template: str, name: str, formats: Collection[str], **context: Any) -> dict[str, bytes]:
    page = compose(template, **context)
    printed = {f"{name}.pdf": pdf.written([pdf.laid_out(page.to_html())])} if "pdf" in formats else {}
    return printed | _documents(name, page, formats, {})


def _appendices(results: Results) -> tuple[list[str], dict[str, str]]:
    """The checklists that the report carries, and a letter for each checklist."""
    if not (results.checklists and results.design):
        return [], {}
    appended = list(dict.fromkeys([*list(CHECKLISTS)[:2], *results.design.appendices]))
    return appended, dict(zip(dict.fromkeys([*appended, *CHECKLISTS]), ascii_uppercase, strict=False))


def _checklists(results: Results, letters: dict[str, str]) -> dict[str, Page]:
    context = report_context(results)
    return {name: compose("checklist.html.j2", name=name, letter=letter, **context) for name, letter in letters.items()}


def _publish_pdfs(
    publication: Publication, body: Page, appended: list[str], letters: dict[str, str], advance: Advance
) -> dict[str, Page]:
    """The body is laid out and numbered by itself, so that the checklists can cite its pages without moving them."""
    document = pdf.laid_out(body.to_html())
    advance(0.25)
    results = _with_pages(publication.results, pdf.section_pages(document))
    checklists = _checklists(results, letters)
    documents = {name: pdf.laid_out(page.to_html()) for name, page in checklists.items()}
    advance(0.1)
    files = {"report.pdf": pdf.written([document, *(documents[name] for name in appended)])}
    files |= {f"checklists/{name}.pdf": pdf.written([laid_out]) for name, laid_out in documents.items()}
    advance(0.25)
    publication.files |= files
    publication.results = results
    return checklists


def _with_pages(results: Results, pages: dict[str, tuple[int, ...]]) -> Results:
    if results.checklists is None:
        return results
    paged = {
        name: {
            key: item.model_copy(
                update={"pages": tuple(sorted({p for section in item.sections for p in pages[section]}))}
            )
            for key, item in getattr(results.checklists, name).items()
        }
        for name in instruments.REPORTING
    }
    return results.model_copy(update={"checklists": results.checklists.model_copy(update=paged)})


def _documents(name: str, page: Page, formats: Collection[str], drawings: dict[str, Drawing]) -> dict[str, bytes]:
    files = {f"{name}.html": page.to_html().encode()} if "html" in formats else {}
    if "docx" in formats:
        from cvaudit.report.word import to_word

        files[f"{name}.docx"] = to_word(page.tree, drawings)
    return files


def _publish_exhibits(publication: Publication, body: Page, drawings: dict[str, Drawing]) -> None:
    files, model = publication.files, publication.results.model
    files |= {f"tables/{name}.csv": table.to_csv() for name, table in body.tables.items()}
    files |= {f"figures/{name}.svg": drawing.svg for name, drawing in drawings.items()}
    files |= {f"figures/{name}.png": drawing.png for name, drawing in drawings.items() if drawing.png}
    unlettered = [name for name, drawing in drawings.items() if not drawing.png]
    if unlettered and "docx" in publication.formats:
        notice = f"No PNG was written of {', '.join(unlettered)}: install a font for their script, such as Noto."
        publication.notices.append(notice)
    if model and model.saved:
        files["model.json"] = model.saved.to_json()
        saved = model.saved.model_dump(mode="json")
        files["calculator.html"] = fill("calculator.html.j2", model=saved, sha256=model.sha256).encode()
