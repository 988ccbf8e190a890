"""Stays whose kind is not what a standard's reader would expect, and stays in which nothing was recorded."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Mask
from cvaudit.assembly.asking import Summary
from cvaudit.assembly.checks.inspection import FEWEST_TO_BLOCK, Inspection
from cvaudit.assembly.checks.registers import has_own_dates, holds_concepts
from cvaudit.assembly.checks.sample import Sample, text_field
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import DAY
from cvaudit.assembly.tables.keys import blank_rows
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.extract.cells import flags
from cvaudit.extract.readers.fhir.columns import DISPOSITION, PART_OF
from cvaudit.gate.findings import finding
from cvaudit.study.cohort_file.columns import MEASURING
from cvaudit.study.cohort_file.definition import Purpose
from cvaudit.study.spelling import name_key

LONG_STAY = 2 * DAY  # few visits to a clinic or an emergency department last so long
FEWEST_COLUMNS = 3  # from one table. With fewer, to lack them all is common enough
MOST_EMPTY = 0.1  # of a cohort. With more, the tests are simply not done for everybody
TIMES_CHANCE = 10  # how much commoner it must be to lack every column than if each were lacking by itself

# OMOP's inpatient visit, emergency and inpatient visit, inpatient hospital and intensive care; then FHIR's classes.
_INPATIENT = Levels.of(["9201", "262", "8717", "32037", "IMP", "ACUTE", "NONAC"])
_HOME = Levels.of(["home", "alt-home"])


def stay_classes(sample: Sample) -> Iterator[Finding]:
    """A definition that is taken from elsewhere finds admissions by the standard's code for an inpatient."""
    seen = sample.seen
    defined = seen.table.defined
    is_standard = defined.settings.fhir == "Encounter" or holds_concepts(defined)
    if not (is_standard and seen.name in seen.registers.of_stays and has_own_dates(defined, "end")):
        return
    if not (defined.settings.code and defined.has("time")):
        return

    def is_long(rows: PieceRows) -> Mask:
        return rows.values("end", "number") - rows.values("time", "number") >= LONG_STAY

    def is_otherwise_coded(rows: PieceRows) -> Mask:
        return is_long(rows) & ~rows.having("code", _INPATIENT.match(rows.distinct("code")))

    tally = seen.count(is_otherwise_coded)
    if tally.rows >= FEWEST_TO_BLOCK and 2 * tally.rows > seen.count(is_long).rows:
        are_missed = any(selection.codes for selection in seen.selections) and 2 * tally.read < tally.rows
        yield finding(
            FindingCode.STAY_CLASS,
            "warn" if are_missed else "note",
            f"Most stays in {seen.name} that last for days do not have the standard's code for an inpatient",
            seen.with_codes(tally, "long stays with another code"),
            "A list of codes for admissions must allow for these.",
            subject=seen.name,
            count=tally.rows,
        )


def nested_stays(sample: Sample) -> Iterator[Finding]:
    part_of = sample.headed(PART_OF)
    disposition = sample.headed(DISPOSITION)
    if sample.seen.table.defined.settings.fhir != "Encounter" or not (part_of and disposition):
        return
    seen = sample.with_texts(part_of, disposition)
    went_to = text_field(disposition)

    def is_nested(rows: PieceRows) -> Mask:
        return ~blank_rows(rows, text_field(part_of))

    def went_home(rows: PieceRows) -> Mask:
        return is_nested(rows) & rows.having(went_to, _HOME.match(rows.distinct(went_to)))

    if not (nested := seen.count(is_nested)):
        return
    detail = nested.counted("encounters that are part of another")
    remedy = "A count of encounters may take one stay twice."
    if home := seen.query(went_home, went_to, "ends at home, but is part of another encounter"):
        detail += (
            ", of which " + stated.count(f"{seen.name}: of those, ones that end at home", home.rows) + " end at home"
        )
        remedy = "Check whether those patients were admitted."
    is_relied_on = any(name_key(disposition) in map(name_key, selection.where) for selection in seen.selections)
    yield finding(
        FindingCode.NESTED_STAY,
        "warn" if home and is_relied_on else "note",
        f"{seen.name} has encounters that are part of another",
        detail,
        remedy,
        subject=seen.name,
        count=nested.rows,
    )


def nothing_recorded(
    seen: Inspection, index: Inspection, episodes: Episodes, summaries: Mapping[str, Summary]
) -> Iterator[Finding]:
    """What is dated at the index itself, such as an age or a weight, is often filled in where the feed is lost."""
    lacking = []
    for variable in seen.variables:
        if variable.purpose is Purpose.PREDICTOR and variable.verb in MEASURING and variable.window:
            frame = summaries[variable.name].frame.loc[episodes.frame.index]
            has_none = frame["used"].eq(0) | (frame["earliest"].eq(0) & frame["latest"].eq(0))
            if not has_none.all():
                lacking.append(has_none.to_numpy(bool))
    if len(lacking) < FEWEST_COLUMNS:
        return
    is_empty = np.logical_and.reduce(lacking)
    by_chance = np.prod(np.mean(lacking, axis=1))
    if not TIMES_CHANCE * by_chance < is_empty.mean() <= MOST_EMPTY:
        return
    empty = episodes.frame[is_empty]
    problem = f"no column has a value from {seen.name}"
    index.query_rows((_rows_of(rows, empty) for rows in index.pieces()), "patient", problem)
    yield finding(
        FindingCode.NOTHING_RECORDED,
        "note",
        f"Some of the cohort have no value from {seen.name} in any column's window, the index's own moment aside",
        stated.count(f"{seen.name}: rows of the cohort with no value from it", len(empty), "row") + " of the cohort",
        "Check whether their records are missing from the export.",
        subject=seen.name,
        count=len(empty),
    )


def _rows_of(rows: PieceRows, episodes: pd.DataFrame) -> PieceRows:
    """The rows of the index's table that gave these episodes."""
    keys = [key for key in ("patient", "stay") if rows.has(key)]
    patients = pa.array(episodes["patient"].tolist(), pa.string())
    rows = rows.where(rows.having("patient", flags(pc.is_in(rows.distinct("patient"), patients))))
    own = pd.MultiIndex.from_arrays([rows.texts(key).to_pandas() for key in keys])
    return rows.where(own.isin(pd.MultiIndex.from_frame(episodes[keys])))
