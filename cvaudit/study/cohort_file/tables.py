"""One table of a cohort file: where its rows are, and which column plays each role."""

from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from cvaudit.study.column import Column
from cvaudit.study.settings import KeyFault, OneOrMore, Settings
from cvaudit.study.table_schema import FileSettings

TimeRole = Literal["time", "end", "known"]
TIME_ROLES: tuple[TimeRole, ...] = ("time", "end", "known")

ElapsedUnit = Literal["seconds", "minutes", "hours", "days"]

# Which later rows replace one with the same code and time: those with a value, any, or none.
Corrections = Literal["values", "rows", "none"]

FhirResource = Literal[
    "Patient",
    "Encounter",
    "Observation",
    "Condition",
    "Procedure",
    "MedicationRequest",
    "MedicationAdministration",
    "MedicationDispense",
    "MedicationStatement",
    "Immunization",
    "AllergyIntolerance",
    "DiagnosticReport",
]

# Column → the values that it may hold.
Where = dict[str, OneOrMore[str]]


class TableFile(FileSettings):
    """A path or pattern, with any settings that a schema's `file` takes. A plain text stands for `path`."""

    path: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"path": written} if isinstance(written, str) else written


class Dictionary(Settings):
    """A file that says what each of a table's codes stands for. A plain text stands for `file`."""

    file: TableFile
    code: str | None = None  # its column of codes, if that is not headed as the table's is
    label: str = "label"
    specimen: str | None = None  # its column that tells blood from urine

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"file": written} if isinstance(written, str) else written

    @model_validator(mode="after")
    def _has_path(self) -> Self:
        if not self.file.path:
            raise KeyFault(("file",), "No file is named.", "Add 'path'.")
        return self


class Table(Settings):
    """A time is taken from the first of its columns that a row fills, or is borrowed, as in `admissions.end`."""

    file: TableFile = TableFile()
    url: str | None = None  # of a database
    table: str | None = None  # in that database
    fhir: FhirResource | None = None

    patient: str | None = None
    stay: str | None = None
    time: OneOrMore[str] = ()
    elapsed: str | None = None  # in place of `time`; `end` and `known` are then elapsed too
    elapsed_in: ElapsedUnit | None = None  # if elapsed times are plain numbers, and not HH:MM
    end: OneOrMore[str] = ()
    known: OneOrMore[str] = ()  # when the row could first be seen
    sample: str | None = None  # an id that a result shares with its corrections
    corrections: Corrections | None = None
    system: str | None = None
    code: str | None = None
    value: str | None = None
    operator: str | None = None  # the value's sign, such as <, or OMOP's concept for it
    unit: str | None = None
    dictionary: Dictionary | None = None

    where: Where = {}
    missing: OneOrMore[str] = ()
    dates: str | None = None  # as a schema's `format`
    partial_dates: Literal["first", "last"] | None = None  # the day for which a year or a month alone stands
    censored: Literal["limit", "half", "missing"] = "limit"
    stray_rows: Literal["block", "warn"] = "block"

    @field_validator("dates")
    @classmethod
    def _usable_dates(cls, dates: str) -> str:
        return str(Column._usable_format(dates))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.file.path and (self.url or self.table):
            raise KeyFault((), "Both a file and a database are given.", "Keep 'file', or 'url' and 'table'.")
        if self.time and self.elapsed:
            raise KeyFault(("elapsed",), "Both 'time' and 'elapsed' are given.", "Keep one of them.")
        if self.elapsed_in and not self.elapsed:
            raise KeyFault(("elapsed_in",), "The table has no elapsed times.", "Name their column as 'elapsed'.")
        if self.fhir and (self.url or self.table):
            raise KeyFault(("fhir",), "FHIR resources are read from NDJSON files.", "Give 'file'.")
        for key in ("sample", "corrections"):
            if getattr(self, key) and not self.known:
                raise KeyFault((key,), "Nothing shows which of two rows came later.", "Name the 'known' column.")
        if self.sample and self.corrections == "none":
            raise KeyFault(("sample",), "It serves only to find corrections, and there are none.", "Remove it.")
        refuse_empty_where(self.where)
        return self

    def columns_of(self, role: TimeRole) -> tuple[str, ...]:
        if role == "time" and self.elapsed:
            return (self.elapsed,)
        return getattr(self, role)


def refuse_empty_where(where: Where) -> None:
    for column, values in where.items():
        if not values:
            raise KeyFault(("where", column), "No value is given.", """List some. For a blank cell, write [""].""")
