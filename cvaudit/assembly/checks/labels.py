"""Codes that share a label. One test often has several, by analyser or by year, and so may its namesake in urine."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.inspection import CODES_NAMED, Inspection
from cvaudit.assembly.checks.sample import Sample, text_field
from cvaudit.assembly.choosing import has_code
from cvaudit.assembly.tables.keys import blank_rows, field_combinations, filled
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import flags
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import MEASURING
from cvaudit.study.cohort_file.definition import Variable
from cvaudit.study.spelling import name_key, words

MOSTLY_ONE_LABEL = 0.8  # codes to each pair of a code and a text, for the texts to be taken for labels
MOST_LABELS_TRIED = 20  # for naming in a finding, since each costs a look at who has its codes

_LABEL_HEADER = re.compile(r"\b(label|name|description|desc|display|title)$")


def labels_in_dictionary(seen: Inspection) -> Iterator[Finding]:
    if seen.name not in seen.tables.labels:
        return
    labels = _with_keys(seen.tables.labels[seen.name])
    yield from _unlabelled(seen, labels)
    yield from _several_codes(seen, labels)
    yield from _of_columns(seen, labels, "label")


def labels_beside_codes(sample: Sample) -> Iterator[Finding]:
    """With no dictionary, a column of the table itself may hold the labels."""
    if sample.seen.name in sample.seen.tables.labels or not any(each.codes for each in sample.seen.selections):
        return
    for header in sample.headers:
        if _LABEL_HEADER.search(words(header)):
            seen = sample.with_texts(header)
            labels = _pairs(seen, text_field(header))
            if _are_labels(labels):
                yield from _of_columns(seen, _with_keys(labels), f"'{header}'")
                return


def _pairs(seen: Inspection, label: str) -> pd.DataFrame:
    frames = []
    for piece in seen.pieces():
        rows = filled(piece, "code", label)
        codes, labels = field_combinations(rows, "code", label).codes
        frames.append(
            pd.DataFrame({"code": rows.distinct("code").take(codes), "label": rows.distinct(label).take(labels)})
        )
    return pd.concat(frames).drop_duplicates().assign(specimen="")


def _are_labels(pairs: pd.DataFrame) -> bool:
    """A label names one code or a few, unlike a patient's name or a panel's."""
    code_count = pairs["code"].nunique()
    return code_count >= MOSTLY_ONE_LABEL * len(pairs) and 2 * pairs["label"].nunique() >= code_count


def _with_keys(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.assign(label_key=labels["label"].map(name_key), specimen_key=labels["specimen"].map(name_key))


def _among(rows: PieceRows, labels: pd.DataFrame) -> Mask:
    codes = pa.array(labels["code"].tolist(), pa.string())
    return rows.having("code", flags(pc.is_in(rows.distinct("code"), codes)))


def _rows_of_each(seen: Inspection, labels: pd.DataFrame) -> pd.Series:
    return labels["code"].map(seen.table.rows_by_code)


def _unlabelled(seen: Inspection, labels: pd.DataFrame) -> Iterator[Finding]:
    """Otherwise a dictionary that fits nothing would pass for one that shows no fault."""
    if tally := seen.count(lambda rows: ~_among(rows, labels) & ~blank_rows(rows, "code")):
        yield finding(
            FindingCode.UNLABELLED_CODE,
            "warn" if labels.empty else "note",
            f"{seen.name} has codes to which its dictionary gives no label, or more than one",
            seen.with_codes(tally, "rows whose code has no label"),
            "Check the dictionary's file and its 'code'." if labels.empty else "Their labels were not compared.",
            subject=seen.name,
            count=tally.rows,
        )


def _several_codes(seen: Inspection, labels: pd.DataFrame) -> Iterator[Finding]:
    """Whatever the cohort reads today. Those of several specimens come first, and then the commonest."""
    shared = labels[labels.duplicated("label_key", keep=False)]
    if shared.empty:
        return
    by_label = shared.assign(rows=_rows_of_each(seen, shared)).groupby("label_key")
    order = pd.DataFrame({"is_mixed": by_label["specimen_key"].nunique() > 1, "rows": by_label["rows"].sum()})
    tried = order.sort_values(["is_mixed", "rows"], ascending=False, kind="stable").index[:MOST_LABELS_TRIED]
    described = (_described(seen, by_label.get_group(key)) for key in tried)
    examples = list(islice(filter(None, described), CODES_NAMED))
    detail = stated.count(f"{seen.name}: labels with several codes", len(order), "label")
    yield finding(
        FindingCode.SHARED_LABEL,
        "note",
        f"{seen.name} has labels that stand for more than one of its codes",
        detail + (f", such as {listed(examples)}" if examples else ""),
        "Choose such codes one by one, and not by their label.",
        subject=seen.name,
    )


def _described(seen: Inspection, alike: pd.DataFrame) -> str | None:
    """A code that few patients have is not named, and nor is its label."""
    codes = []
    for code, specimen in sorted(zip(alike["code"], alike["specimen"], strict=True)):
        if seen.is_common("code", code):
            codes.append(f"'{code}' in '{specimen}'" if specimen else f"'{code}'")
    return f"'{alike['label'].iloc[0]}' ({', '.join(codes)})" if len(codes) > 1 else None


def _of_columns(seen: Inspection, labels: pd.DataFrame, source: str) -> Iterator[Finding]:
    """`source` is what a finding calls the labels."""
    for variable in seen.variables:
        if variable.rows and variable.rows.codes:
            own = seen.read_by([variable])
            taken = labels[labels["code"].isin(_codes_taken(own))]
            yield from _left_out(own, variable, labels, taken, source)
            yield from _mixed_specimens(own, variable, taken)


def _codes_taken(seen: Inspection) -> set[str]:
    (choose,) = seen.choosers
    codes: set[str] = set()
    for rows in map(choose, seen.pieces()):
        codes.update(rows.distinct("code").take(pd.unique(rows.codes("code"))).to_pylist())
    return codes


def _left_out(
    seen: Inspection, variable: Variable, labels: pd.DataFrame, taken: pd.DataFrame, source: str
) -> Iterator[Finding]:
    """The same label on another specimen is another test, and is rightly left out."""
    (choose,) = seen.choosers
    meaning = ["label_key", "specimen_key"]
    alike = labels[~labels["code"].isin(taken["code"])].merge(taken[meaning].drop_duplicates(), on=meaning)
    if alike.empty or choose.codes is None:
        return
    unlisted = (rows.where(_among(rows, alike) & ~has_code(rows, choose.codes)) for rows in seen.pieces())
    problem = f"{variable.name} has another code with this label"
    if tally := seen.query_rows(map(choose.apart_from_codes, unlisted), "code", problem):
        yield finding(
            FindingCode.SHARED_LABEL,
            "warn",
            f"{variable.name} leaves out codes of {seen.name} that have the same {source} as its own",
            seen.with_codes(replace(tally, read=tally.rows), f"rows with the label of {variable.name}"),
            "List each under 'codes' if it is the same thing, and under 'except' if it is not.",
            subject=variable.name,
            count=tally.rows,
        )


def _mixed_specimens(seen: Inspection, variable: Variable, taken: pd.DataFrame) -> Iterator[Finding]:
    """To count cultures of any specimen is sound. To take the highest of blood and urine is not."""
    known = taken[taken["specimen_key"] != ""]
    if variable.verb not in MEASURING or known["specimen_key"].nunique() < 2:
        return
    usual = _rows_of_each(seen, known).groupby(known["specimen_key"]).sum().idxmax()
    others = known[known["specimen_key"] != usual]
    (choose,) = seen.choosers
    found = (rows.where(_among(rows, others)) for rows in map(choose, seen.pieces()))
    tally = seen.query_rows(found, "code", f"not the specimen that {variable.name} mostly has")
    yield finding(
        FindingCode.MIXED_SPECIMENS,
        "warn",
        f"{variable.name} takes values of more than one specimen from {seen.name}",
        seen.with_codes(tally, f"rows of {variable.name} of a less usual specimen") + " of a less usual one",
        "Keep the codes of one specimen.",
        subject=variable.name,
        count=tally.rows,
    )
