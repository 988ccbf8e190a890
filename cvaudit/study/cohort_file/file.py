"""The cohort file, as written."""

from typing import Literal, Self
from zoneinfo import available_timezones

from pydantic import Field, field_validator, model_validator

from cvaudit.errors import nearest_name
from cvaudit.evidence import formats
from cvaudit.study.cohort_file.codes import CodeList
from cvaudit.study.cohort_file.columns import CohortColumn, RowChoice, Ties, WindowText
from cvaudit.study.cohort_file.tables import Table
from cvaudit.study.settings import KeyFault, OneOrMore, Settings


class Index(RowChoice):
    """The rows that each give a row of the cohort, and the moment from which its times are counted."""

    table: str = Field(alias="from")
    at: Literal["time", "end"] | None = None
    date: str | None = None
    pick: Literal["first", "all"] = "all"

    @model_validator(mode="after")
    def _one_moment(self) -> Self:
        if self.at and self.date:
            raise KeyFault(("date",), "Both 'at' and 'date' are given.", "Keep one of them.")
        return self


class CohortFile(Settings):
    stored_format = formats.COHORT

    version: Literal["1", 1] = 1
    title: str | None = None
    synthetic: bool = False

    format: Literal["omop", "meds", "redcap"] | None = None
    folder: str | None = None  # that the tables' files lie in, if not the cohort file's own
    url: str | None = None  # of the database that holds every table without a `file` or `url` of its own
    time_zone: str | None = None  # the hospital's, by whose clock every time is read
    tables: dict[str, Table] = {}
    codes: dict[str, CodeList] = {}
    concept_ancestor: str | None = None  # the file of OMOP's table of that name

    index: Index
    predict_at: str = "index"
    window: WindowText | None = None
    ties: Ties = "max"
    columns: dict[str, CohortColumn] = {}
    eligibility: OneOrMore[str] = ()
    outcome: dict[str, CohortColumn] = {}

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is None:
            return None
        known = available_timezones() - {"localtime"}  # which would make the cohort depend on the machine
        if zone not in known:
            nearest = nearest_name(zone, sorted(known))
            remedy = f"Did you mean '{nearest}'?" if nearest else "Write it as America/New_York or UTC, for example."
            raise KeyFault((), f"There is no time zone '{zone}'.", remedy)
        return zone
