"""Fills the reporting checklists. An item is reported only when the report holds every fact that it asks for."""

import re

from cvaudit.appraisal import instruments
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.instruments import Fact, Item
from cvaudit.evidence.appraisal import ReportingItem, Statement, Status
from cvaudit.evidence.citations import UnknownKey, cite
from cvaudit.evidence.results import Results
from cvaudit.evidence.sections import SECTIONS
from cvaudit.study.answers import Answers, is_written

_DOES_NOT_APPLY = re.compile(r"\s*(not applicable|n/a)\b", re.IGNORECASE)


def is_computed(fact: Fact, results: Results) -> bool:
    return holds(fact.when, results) and fact.shown is not None and holds(fact.shown, results)


def author_statements(results: Results, shown: Results, answers: Answers) -> tuple[dict[str, Statement], list[str]]:
    """Every question that this study puts to its authors, and why any answer could not be used."""
    statements, problems = {}, []
    for key, fact in instruments.facts().items():
        if not fact.ask or not holds(fact.when, results) or is_computed(fact, results):
            continue
        written = answers.statements.get(key)
        text, applies = None, not (written and _DOES_NOT_APPLY.match(written))
        if not applies and not fact.optional:
            problems.append(f"statements.{key} applies to every study of this kind, so it needs an answer.")
        elif written and is_written(written):
            try:
                text = cite(written.strip(), shown)
            except UnknownKey as error:
                problems.append(f"statements.{key} cites '{error}', which is not a value in this run's results.")
        statements[key] = Statement(section=fact.section, label=fact.label, text=text, applies=applies or not text)
    return statements, problems


def fill_checklist(
    name: str, results: Results, statements: dict[str, Statement], answers: Answers
) -> dict[str, ReportingItem]:
    pages = answers.pages.get(name) or {}
    return {
        item.id: _filled(item, results, statements).model_copy(update={"manuscript_pages": pages.get(item.id)})
        for item in instruments.reporting_instrument(name).items
    }


def _filled(item: Item, results: Results, statements: dict[str, Statement]) -> ReportingItem:
    not_due = instruments.wording("facts")["not_due"]
    study_type = {"development": "develops", "evaluation": "evaluates", "both": "always"}[item.applies]
    if not holds(study_type, results):
        return ReportingItem(status="not-applicable", reason=not_due[study_type])
    facts = {key: instruments.facts()[key] for key in item.facts}
    due = {key: fact for key, fact in facts.items() if holds(fact.when, results)}
    if not due:
        return ReportingItem(status="not-applicable", reason=not_due[facts[item.facts[0]].when])
    stated = {key: statements[key] for key in due if key in statements and statements[key].text}
    held = [fact for key, fact in due.items() if key in stated or is_computed(fact, results)]
    cited = {item.section or fact.section for fact in held}
    sections = tuple(key for key in SECTIONS if key in cited)
    set_aside = [key for key, statement in stated.items() if not statement.applies]
    if len(set_aside) == len(due):
        return ReportingItem(status="not-applicable", sections=sections, reason="the authors say why")
    lacking = tuple(fact.label for fact in due.values() if fact not in held)
    status: Status = "reported" if not lacking else "partial" if len(held) > len(set_aside) else "open"
    return ReportingItem(status=status, sections=() if status == "open" else sections, lacking=lacking)
