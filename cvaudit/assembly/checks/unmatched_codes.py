"""Codes and values in the cohort file that no row holds, with the nearest that some do."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.assembly.checks.inspection import KEPT_AS_THEY_ARE, Inspection, Tally
from cvaudit.assembly.code_sets import Levels, Patterns
from cvaudit.assembly.tables.fields import Field, Kind
from cvaudit.assembly.tables.keys import field_combinations
from cvaudit.evidence import stated
from cvaudit.evidence.build import BuiltColumn
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding, Severity
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import flags
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.codes import WILDCARD
from cvaudit.study.cohort_file.definition import Selection

MOST_NAMED = 5  # codes in one finding
NEAREST = 3  # for each of those

_PUNCTUATION = re.compile(r"[^\w*]|_")


@dataclass(frozen=True, repr=False)
class _Held:
    """The texts that a field's rows hold."""

    texts: pa.Array
    loose_texts: pa.Array

    def respellings(self, code: str) -> list[str]:
        """Those that a code would match if letter case and punctuation did not count, or else leading zeros."""
        found = Patterns.of([_loosely(code)]).match(self.loose_texts)
        if code.isdecimal():
            found |= flags(pc.equal(pc.utf8_ltrim(self.texts, "0"), code.lstrip("0") or code))
        return self.texts.filter(found).to_pylist()

    def nearest(self, code: str) -> list[str]:
        by_loose_text = dict(zip(self.loose_texts.to_pylist(), self.texts.to_pylist(), strict=True))
        close = get_close_matches(_loosely(code).replace(WILDCARD, ""), by_loose_text, NEAREST)
        return self.respellings(code)[:NEAREST] or [by_loose_text[text] for text in close]


@dataclass(frozen=True, repr=False, eq=False)
class _Unmatched:
    field: str
    code: str
    held: _Held


def unmatched_codes(seen: Inspection) -> Iterator[Finding]:
    if seen.table.rows == 0:
        return

    known: dict[tuple[str, tuple[str, ...]], _Held] = {}

    def held(field: str, system: Levels | None) -> _Held:
        key = (field, system.keys.written if system else ())
        if key not in known:
            known[key] = _texts_held(seen, field, system)
        return known[key]

    for selection in seen.selections:
        if selection.codes or selection.excepted or selection.where:
            yield from _of_selection(seen, selection, list(_unmatched(seen, selection, held)))


def codes_in_other_case(seen: Inspection, columns: Mapping[str, BuiltColumn]) -> Iterator[Finding]:
    """Where a column's codes do match some rows. If they match none, `unmatched_codes` says so."""
    for variable in seen.variables:
        counts = columns[variable.name].rows
        if not (counts and counts.other_case and counts.with_codes):
            continue
        (choose,) = seen.read_by([variable]).choosers
        seen.query_rows(map(choose.in_other_case, seen.pieces()), "code", f"{variable.name} has this spelt otherwise")
        yield finding(
            FindingCode.OTHER_CASE,
            "warn" if seen.tables.spellings(seen.name).case_counts else "block",
            f"{variable.name} leaves out rows of {seen.name} whose codes differ from its own only by letter case "
            "or punctuation, in a way that could mean another code",
            stated.count(f"{variable.name}: rows with its codes spelt otherwise", counts.other_case, "row"),
            "The query list gives those codes. List each under 'codes' or 'except'.",
            subject=variable.name,
            count=counts.other_case,
            if_waived="Those rows are left out.",
        )


def code_spellings(seen: Inspection) -> Iterator[Finding]:
    """These change nothing in the cohort, but another program would miss such rows."""
    spellings = seen.tables.spellings(seen.name)
    others = set()
    for code in spellings.listed:
        others.update(spellings.others(code))
    respelt = Counter({code: seen.table.rows_by_code[code] for code in others})
    parts = []
    if respelt:
        rows = seen.with_codes(Tally(seen.name, respelt.total(), respelt.total(), respelt), "rows with a code respelt")
        parts.append(rows + " with a listed code in another letter case, or with or without a dot")
    if padded := seen.table.padded_codes:
        parts.append(
            stated.count(f"{seen.name}: rows with a padded code", padded, "row") + " with spaces around the code"
        )
    if parts:
        summary = f"{seen.name} has codes that are written in another way, and match all the same"
        yield finding(FindingCode.CODE_SPELLINGS, "note", summary, stated.listing(parts), subject=seen.name)


def _unmatched(
    seen: Inspection, selection: Selection, held: Callable[[str, Levels | None], _Held]
) -> Iterator[_Unmatched]:
    """A concept's descendants are left out, since few of them ever occur."""
    lists = [each for each in (*selection.codes, *selection.excepted) if not each.codes.descendants]
    codes = seen.tables.code_lists.code_set(lists)
    spellings = seen.tables.spellings(seen.name)
    for system, patterns in [(None, codes.any_system), *codes.by_system]:
        if not patterns.written:
            continue
        own = held("code", system)
        exact = set(own.texts.to_pylist())
        for code in patterns.written:
            is_matched = Patterns.of([code]).match(own.texts).any() if WILDCARD in code else code in exact
            if not is_matched and exact.isdisjoint(spellings.others(code)):
                yield _Unmatched("code", code, own)
    for column, values in selection.where.items():
        field = Field(Kind.TEXT, column).name
        for value in values:
            if not Levels.of([value]).match(held(field, None).texts).any():
                yield _Unmatched(field, value, held(field, None))


def _of_selection(seen: Inspection, selection: Selection, unmatched: list[_Unmatched]) -> Iterator[Finding]:
    choose = seen.tables.chooser(selection)
    is_empty = not any(len(choose(rows)) for rows in seen.pieces())
    if not unmatched and not is_empty:
        return
    subject = ".".join(map(str, selection.path[1:])) or "index"
    respelt = [each for each in unmatched if each.held.respellings(each.code)]

    # A list often allows for codes that a hospital never uses. One that is only spelt otherwise loses real rows.
    severity: Severity = "warn" if is_empty or respelt else "note"
    is_main_outcome = selection.path[0] == "outcome" and "competing" not in selection.path[2:]
    if is_empty and (respelt or is_main_outcome or selection is seen.tables.definition.index):
        severity = "block"

    named = [*respelt, *(each for each in unmatched if each not in respelt)][:MOST_NAMED]
    parts = [_with_nearest(seen, subject, each, is_queried=severity != "note") for each in named]
    if len(unmatched) > len(named):
        parts.append(stated.count(f"{subject}: other codes that match nothing", len(unmatched) - len(named)) + " more")
    remedy = "Check the spelling and the coding system. Leading zeros count, and so may case and punctuation."
    yield finding(
        FindingCode.UNMATCHED_CODE,
        severity,
        f"No row of {seen.name} matches {subject}" if is_empty else f"Some codes of {subject} are not in {seen.name}",
        stated.listing(parts) if parts else "",
        remedy if severity != "note" else "",
        subject=subject,
        if_waived=KEPT_AS_THEY_ARE,
    )


def _with_nearest(seen: Inspection, subject: str, unmatched: _Unmatched, is_queried: bool) -> str:
    """A code that few patients have could point to one of them, so only the query list gives it."""
    shown = []
    nearest = unmatched.held.nearest(unmatched.code)
    for text in nearest:
        if is_queried:
            first = next(seen.rows_holding(unmatched.field, text))
            problem = f"near to '{unmatched.code}' of {subject}, which matches no row"
            seen.query_rows([first.where(np.arange(len(first)) == 0)], unmatched.field, problem)
        if seen.is_common(unmatched.field, text):
            shown.append(f"'{text}'")
    if shown:
        return f"'{unmatched.code}' (nearest: {listed(shown, 'or')})"
    return f"'{unmatched.code}' (the nearest is in the query list)" if nearest and is_queried else f"'{unmatched.code}'"


def _texts_held(seen: Inspection, field: str, system: Levels | None) -> _Held:
    is_counted = field == "code" and system is None
    texts = set(seen.table.rows_by_code) if is_counted else set()
    for rows in () if is_counted else seen.pieces():
        if others := rows.other_codings(field):
            texts.update((others.codes.filter(system.match(others.systems)) if system else others.codes).to_pylist())
        if system:
            rows = rows.where(rows.having("system", system.match(rows.distinct("system"))))
        (codes,) = field_combinations(rows, field).codes
        texts.update(rows.distinct(field).take(codes).to_pylist())
    ordered = sorted(texts)
    return _Held(pa.array(ordered, pa.string()), pa.array(map(_loosely, ordered), pa.string()))


def _loosely(code: str) -> str:
    return _PUNCTUATION.sub("", code.casefold())
