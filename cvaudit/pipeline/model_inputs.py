"""Reads new rows by the rules that a saved model carries, and finds the rows that it cannot score."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from pydantic import ValidationError

from cvaudit.arrays import Floats, Mask
from cvaudit.errors import CvauditError
from cvaudit.evidence.formula import in_words
from cvaudit.evidence.numbers import counted
from cvaudit.evidence.saved_model import ModelInput, SavedModel
from cvaudit.evidence.words import listed
from cvaudit.extract.readers.text_file import DETECTED_ENCODINGS
from cvaudit.extract.rows import Rows, read_rows
from cvaudit.extract.sources import Source
from cvaudit.model.encoding import REFUSED
from cvaudit.pipeline.prediction_checks import are_too_many
from cvaudit.study.column import Column
from cvaudit.study.settings import OneOrMore, Settings
from cvaudit.study.table_schema import FileSettings

MAX_ROWS_LISTED = 5  # by their numbers, for each fault


class _Reading(Settings):
    """The part of the development schema that says how a file is read."""

    missing: OneOrMore[str] = ()
    file: FileSettings = FileSettings()


def read_inputs(model: SavedModel, source: Source, model_place: str, optional: dict[str, Column] | None = None) -> Rows:
    """New data may be laid out like the development extract (its sheet, no header row) or be an ordinary table.

    The `optional` columns are read too, where the data have them.
    """
    try:
        reading = _Reading.model_validate(model.reading)
        columns = {spec.name: _column(spec) for spec in model.raw_inputs}
    except ValidationError:
        raise damaged_model(model_place) from None
    optional = optional or {}

    def read(file: FileSettings) -> Rows:
        return read_rows(source, columns | optional, missing=reading.missing, file=file, id=model.id, optional=optional)

    encoding = None if reading.file.encoding in DETECTED_ENCODINGS else reading.file.encoding
    ordinary = FileSettings(encoding=encoding, decimal=reading.file.decimal)
    if reading.file.names:
        # Try a header first: a header row would be taken for a patient, but no patient is taken for a header.
        first, second = ordinary, reading.file
    else:
        first, second = reading.file, ordinary
    if first != second:
        with suppress(CvauditError):
            return read(first)
    return read(second)


def damaged_model(place: str) -> CvauditError:
    cause = "The model's rules for reading cells are damaged."
    return CvauditError(place, cause, "Use the model.json of a run, unedited.")


def _column(spec: ModelInput) -> Column:
    """The input's own type, range and levels always prevail over its spellings."""
    other_spellings = Column.model_validate(spec.spelling).levels if spec.spelling else {}
    levels = {level: other_spellings.get(level, ()) for level in (*spec.levels, *spec.unseen_levels)}
    own = {"type": spec.type, "min": spec.min, "max": spec.max, "levels": levels}
    return Column.model_validate(spec.spelling | own)


def input_faults(model: SavedModel, rows: Rows, encoded: Floats) -> list[str]:
    """Each reason why some rows cannot be scored, with those rows. `encoded` is input × row."""
    faults = []
    for spec, values in zip(model.inputs, encoded, strict=True):
        for fault, where in _possible_faults(model, rows, spec, values):
            if where.any():
                faults.append(f"'{spec.name}' {fault} {in_rows(where)}")
    return faults


def _possible_faults(model: SavedModel, rows: Rows, spec: ModelInput, values: Floats) -> Iterator[tuple[str, Mask]]:
    if spec.formula:
        yield f"has no value, since {in_words(spec.formula)} is undefined or outside its domain,", values == REFUSED
        return
    unreadable = rows.unreadable[spec.name].to_numpy()
    yield "is unreadable", unreadable

    if spec.levels:
        yield "has a level that development never saw", values == REFUSED
    else:
        yield f"is outside the domain of {spec.transform}", values == REFUSED

    # Development's policy covers the odd slip. It does not cover a column in another unit, which the gate would block.
    implausible = rows.implausible[spec.name].to_numpy()
    recorded = rows.values[spec.name].count()
    if model.implausible is None or are_too_many(implausible.sum(), recorded, _column(spec).gate.max_implausible):
        yield "is outside its plausible range", implausible

    if spec.fill is None:
        yield "is missing, which this model does not allow,", np.isnan(values) & ~unreadable


def in_rows(where: Mask) -> str:
    """Such as "in 2 rows (rows 4 and 9)"."""
    numbers = np.flatnonzero(where) + 1
    shown = [str(number) for number in numbers[:MAX_ROWS_LISTED]]
    if len(numbers) > MAX_ROWS_LISTED:
        shown.append("others")
    noun = "row" if len(numbers) == 1 else "rows"
    return f"in {counted(len(numbers), 'row')} ({noun} {listed(shown)})"
