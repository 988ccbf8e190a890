"""Fills the reporting checklists. An item is reported only when the report holds every fact that it asks for."""

import re
from collections.abc import Collection

from cvaudit.appraisal import instruments
from cvaudit.appraisal.computed import is_computed
from cvaudit.appraisal.conditions import holds
from cvaudit.appraisal.instrument_types import Fact, Item
from cvaudit.appraisal.worded_facts import worded_facts
from cvaudit.appraisal.writing.mentions import without_typed_numbers
from cvaudit.evidence.appraisal import ReportingItem, Statement
from cvaudit.evidence.results import Results
from cvaudit.evidence.sections import SECTIONS
from cvaudit.quantities.citations import UnknownKey, cite
from cvaudit.study.answers import Answers
from cvaudit.study.placeholders import why_unfinished

# How authors begin an answer to say that a question does not apply to their study.
DOES_NOT_APPLY = re.compile(r"\s*(not applicable|n/a)\b", re.IGNORECASE)

# The condition under which an item is due, by the kind of study that it applies to.
_DUE_WHEN = {"development": "develops", "evaluation": "evaluates", "both": "always"}


def author_statements(results: Results, shown: Results, answers: Answers) -> tuple[dict[str, Statement], list[str]]:
    """Every question that this study puts to its authors, and why any answer could not be used."""
    statements = {}
    problems = []
    for key, fact in worded_facts(results).items():
        if not fact.ask or not holds(fact.when, results):
            continue
        written = (answers.statements.get(key) or "").strip()
        if is_computed(fact, results) and not written:
            continue  # it is not asked, but what the authors add of their own accord is printed

        text, fault = _usable_text(written, fact, results)
        if text and shown.disclosure:
            text, fault = _usable_text(written, fact, shown)
        if fault:
            problems.append(f"statements.{key} {fault}")
        statements[key] = Statement(
            section=fact.section,
            label=fact.label,
            text=text,
            applies=not (text and DOES_NOT_APPLY.match(text)),
            # Unfinished text is the authors' note to themselves, and does not leave the institution.
            unfinished=written if fault and not shown.disclosure else None,
        )
    return statements, problems


def _usable_text(written: str, fact: Fact, shown: Results) -> tuple[str | None, str | None]:
    """The answer with its cited results filled in, or else why it leaves the question open."""
    if DOES_NOT_APPLY.match(written) and not fact.optional:
        return None, "applies to every study of this kind, so it needs an answer."
    if fault := why_unfinished(written):
        return None, fault
    try:
        return without_typed_numbers(cite(written, shown)) or None, None
    except UnknownKey as error:
        return None, f"cites '{error}', which is not a value in this run's results. {error.remedy}"


def fill_checklist(
    name: str,
    results: Results,
    statements: dict[str, Statement],
    answers: Answers,
    reworded: dict[str, bool],
    withheld: Collection[str] = (),
) -> dict[str, ReportingItem]:
    """`reworded` has the facts whose paragraph the authors replaced, and whether they say that theirs holds each.

    `withheld` are the facts that the run supplies and its pack does not.
    """
    manuscript_pages = answers.pages.get(name) or {}
    checklist = {}
    for item in instruments.reporting_instrument(name).items:
        filled = _fill_item(item, results, statements, reworded, withheld)
        checklist[item.id] = filled.model_copy(update={"manuscript_pages": manuscript_pages.get(item.id)})
    return checklist


def _fill_item(
    item: Item, results: Results, statements: dict[str, Statement], reworded: dict[str, bool], withheld: Collection[str]
) -> ReportingItem:
    facts = worded_facts(results)
    kind_of_study = _DUE_WHEN[item.applies]
    if not holds(kind_of_study, results):
        return _not_due(kind_of_study)
    due = [key for key in item.facts if holds(facts[key].when, results)]
    if not due:
        first_fact = facts[item.facts[0]]
        return _not_due(first_fact.when)

    answered = [key for key in due if key in statements and statements[key].text]
    set_aside = [key for key in answered if not statements[key].applies]
    # An answer for the title or abstract is printed within a generated paragraph, and goes when that is replaced.
    printed_apart = [key for key in answered if SECTIONS[facts[key].section].part]
    computed = [key for key in due if is_computed(facts[key], results) and key not in withheld]
    supplied = [key for key in due if key in answered or key in computed]
    replaced = [key for key in supplied if key in reworded and key not in printed_apart]
    held = [key for key in supplied if key not in replaced or reworded[key]]
    on_authors_word = tuple(facts[key].label for key in replaced if reworded[key])
    lacking = tuple(facts[key].label for key in due if key not in held)
    cited = {item.section or facts[key].section for key in held}
    sections = tuple(section for section in SECTIONS if section in cited)

    if set_aside == due:
        return ReportingItem(status="not-applicable", sections=sections, reason="the authors say why")
    if not lacking:
        return ReportingItem(status="reported", sections=sections, reworded=on_authors_word)
    if len(held) > len(set_aside):
        return ReportingItem(status="partial", sections=sections, lacking=lacking, reworded=on_authors_word)
    return ReportingItem(status="open", lacking=lacking)


def _not_due(unmet_condition: str) -> ReportingItem:
    reasons = instruments.wording("facts")["not_due"]
    return ReportingItem(status="not-applicable", reason=reasons[unmet_condition])
