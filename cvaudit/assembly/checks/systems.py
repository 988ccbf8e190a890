"""Lists of codes that do not allow for a table's holding more than one coding system, such as ICD-9 and ICD-10."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK, Inspection
from cvaudit.assembly.choosing import has_first_code
from cvaudit.assembly.code_sets import CodeSet
from cvaudit.assembly.tables.keys import field_combinations, filled
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.gate.findings import finding
from cvaudit.study.spelling import level_key

FEWEST_IN_SYSTEM = 0.05  # of a table's rows
MOSTLY_ICD = 0.8

# Codes that start with E or V are in both revisions, with other meanings.
_ONLY_ICD_9 = re.compile(r"[0-9]{3}\.?[0-9]{0,2}")
_ONLY_ICD_10 = re.compile(r"[A-DF-UW-Z][0-9]{2}\.?[0-9A-Z]{0,4}", re.IGNORECASE)
_IN_BOTH = re.compile(r"[EV][0-9]{2}[0-9.]{0,4}", re.IGNORECASE)


def unstated_systems(seen: Inspection) -> Iterator[Finding]:
    if seen.table.defined.settings.system or not seen.table.rows:
        return

    def rows_like(shape: re.Pattern[str]) -> int:
        return sum(rows for code, rows in seen.table.rows_by_code.items() if shape.fullmatch(code))

    ninth = rows_like(_ONLY_ICD_9)
    tenth = rows_like(_ONLY_ICD_10)
    if min(ninth, tenth) < max(FEWEST_TO_BLOCK, FEWEST_IN_SYSTEM * seen.table.rows):
        return
    if ninth + tenth + rows_like(_IN_BOTH) >= MOSTLY_ICD * seen.table.rows:
        older = stated.count(f"{seen.name}: rows with a code of the older revision", ninth, "row")
        newer = stated.count(f"{seen.name}: rows with a code of the newer revision", tenth)
        yield finding(
            FindingCode.MIXED_SYSTEMS,
            "note",
            f"{seen.name} seems to hold two revisions of the ICD, and has no 'system'",
            stated.worded("{} of the ninth and {} of the tenth", older, newer),
            "A list needs the codes of both. A code that starts with E or V can be of either.",
            subject=seen.name,
        )


def mixed_systems(seen: Inspection) -> Iterator[Finding]:
    if not seen.table.defined.settings.system:
        return
    in_table = _rows_by_system(seen.pieces())
    if len(in_table) < 2:
        return
    for variable in seen.variables:
        (choose,) = seen.read_by([variable]).choosers
        if choose.codes is None:
            continue
        if choose.codes.any_system.written:
            chosen = map(choose, seen.pieces())
            matched = _rows_by_system(each.where(has_first_code(each, choose.codes)) for each in chosen)
            rows = matched.total() - max(matched.values(), default=0)
            summary = f"The codes of {variable.name} match in several coding systems, where they may mean other things"
            what = "outside the commonest system"
        else:
            rows = sum(_rows_in_no_listed_system(piece, choose.codes) for piece in seen.pieces())
            summary = f"{variable.name} lists no codes for a coding system that {seen.name} uses"
            what = "in such a system"
        if rows:
            detail = stated.count(f"{variable.name}: rows {what}", rows, "row") + f" {what}"
            remedy = "Give a list for each system."
            yield finding(FindingCode.MIXED_SYSTEMS, "warn", summary, detail, remedy, subject=variable.name, count=rows)


def _rows_in_no_listed_system(piece: PieceRows, codes: CodeSet) -> int:
    rows = filled(piece, "system")
    others = rows.other_codings("code")
    is_listed = np.zeros(len(rows), bool)
    for system, _ in codes.by_system:
        is_listed |= rows.having("system", system.match(rows.distinct("system")))
        if others:
            is_listed |= rows.having_coding("code", others, system.match(others.systems))
    return int(np.count_nonzero(~is_listed))


def _rows_by_system(pieces: Iterable[PieceRows]) -> Counter[str]:
    found: Counter[str] = Counter()
    for piece in pieces:
        rows = filled(piece, "system")
        held = field_combinations(rows, "system")
        for system, count in zip(rows.distinct("system").take(*held.codes).to_pylist(), held.rows, strict=True):
            found[level_key(system)] += int(count)
    return found
