"""The tables that the others are held to: those that list the patients, their stays, their births and their deaths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.tables.fields import YEAR_IN_FIGURES, value_fields
from cvaudit.assembly.tables.keys import STAY_KEY, filled, row_keys, utc_offsets
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.extract.fingerprints import NO_KEYS, Keys
from cvaudit.study.cohort_file.columns import LOOKING_UP, Verb
from cvaudit.study.cohort_file.definition import DefinedTable, Definition
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.spelling import name_key


@dataclass(frozen=True, repr=False)
class Limits:
    """One time for each patient or stay: the earliest or the latest that the tables give."""

    key: Sequence[str]
    times: pd.DataFrame  # clock and utc_offset, by fingerprint

    @classmethod
    def of(cls, tables: Iterable[LoadedTable], key: Sequence[str], role: TimeRole, latest: bool) -> Self:
        frames = [pd.DataFrame({"clock": np.empty(0), "utc_offset": np.empty(0)}, NO_KEYS)]
        for table in tables:
            for piece in table.pieces:
                rows = filled(piece.open(), *key, role)
                clock = rows.values(role, "number") + (table.rest_of_day(rows, role) if latest else 0)
                frames.append(
                    pd.DataFrame({"clock": clock, "utc_offset": utc_offsets(rows, role)}, row_keys(rows, key))
                )
        times = pd.concat(frames).sort_values("clock", ascending=not latest)
        return cls(key, times[~times.index.duplicated()])

    def passed_by(self, rows: PieceRows, role: TimeRole) -> Floats:
        """How long after its limit each row's time is, or NaN if either is unknown."""
        limits = self.times.reindex(row_keys(rows, self.key))
        clocks_apart = np.nan_to_num(limits["utc_offset"].to_numpy() - utc_offsets(rows, role))
        return rows.values(role, "number") - limits["clock"].to_numpy() + clocks_apart


@dataclass(frozen=True, repr=False)
class Registers:
    tables: Tables
    _last_times: dict[tuple[str, ...], pd.Series] = field(default_factory=dict)

    @cached_property
    def of_patients(self) -> dict[str, LoadedTable]:
        found = {}
        for name, table in self.tables.loaded.items():
            if _may_list_patients(self.tables.definition, table.defined) and _is_one_row_each(table, ["patient"]):
                found[name] = table
        return found

    @cached_property
    def of_stays(self) -> dict[str, LoadedTable]:
        found = {}
        for name, table in self.tables.loaded.items():
            defined = table.defined
            if _is_said_to_list_stays(self.tables.definition, defined) or (
                _may_list_stays(self.tables.definition, defined) and _is_one_row_each(table, stay_key(defined))
            ):
                found[name] = table
        return found

    @cached_property
    def with_stay_ids(self) -> dict[str, LoadedTable]:
        return {name: table for name, table in self.of_stays.items() if table.defined.settings.stay}

    @cached_property
    def of_deaths(self) -> dict[str, LoadedTable]:
        found = {}
        for name, table in self.tables.loaded.items():
            if has_own_dates(table.defined, "time") and table.defined.lists_deaths:
                found[name] = table
        return found

    @cached_property
    def stays(self) -> pd.Index:
        return distinct_row_keys(self.with_stay_ids.values(), STAY_KEY)

    def may_list_parts_of_stays(self, name: str) -> bool:
        """Whether nothing but its shape makes a table a list of stays."""
        definition = self.tables.definition
        is_guessed = name != definition.index.table and not _is_said_to_list_stays(definition, definition.tables[name])
        return is_guessed and name in self.of_stays

    def stay_limits(self, role: TimeRole) -> Limits:
        """Where several tables list a stay, the index's has the say."""
        dated = [table for table in self.with_stay_ids.values() if has_own_dates(table.defined, role)]
        of_index = [table for table in dated if table.defined.name == self.tables.definition.index.table]
        limits = [Limits.of(tables, STAY_KEY, role, latest=role == "end").times for tables in (of_index, dated)]
        times = pd.concat(limits)
        return Limits(STAY_KEY, times[~times.index.duplicated()])

    @cached_property
    def starts(self) -> Limits:
        return self.stay_limits("time")

    @cached_property
    def ends(self) -> Limits:
        return self.stay_limits("end")

    @cached_property
    def deaths(self) -> Limits:
        return Limits.of(self.of_deaths.values(), ["patient"], "time", latest=True)

    def last_times(self, table: LoadedTable, key: Sequence[str]) -> pd.Series:
        """By fingerprint, and by the clock. Unlike `Limits`, it never holds more than one piece's rows."""
        asked = (table.defined.name, *key)
        if asked not in self._last_times:
            found = []
            for piece in table.pieces:
                rows = filled(piece.open(), *key)
                found.append(pd.Series(rows.values("time", "number")).groupby(row_keys(rows, key), sort=False).max())
            self._last_times[asked] = pd.concat(found).groupby(level=0).max()
        return self._last_times[asked]

    @cached_property
    def births(self) -> pd.Series:
        """The earliest day on which each patient can have been born, as 20240131, from the columns that give an age."""
        found = [pd.Series(np.empty(0), NO_KEYS)]
        for variable in self.tables.definition.variables.values():
            if variable.verb is not Verb.AGE or variable.rows is None:
                continue
            table = self.tables.loaded[variable.rows.table]
            choose = self.tables.chooser(variable.rows)
            for piece in table.pieces:
                rows = filled(choose(piece.open()), "patient")
                parts = [rows.values(each.name, "number") for each in value_fields(variable, table.defined)]
                born = parts[0] if variable.settings.born else (parts[1] - parts[0] - 1) * YEAR_IN_FIGURES
                found.append(pd.Series(born, row_keys(rows, ["patient"])))
        return pd.concat(found).dropna().groupby(level=0).min()


def holds_concepts(table: DefinedTable) -> bool:
    """Whether its codes are OMOP's."""
    return name_key(table.settings.code or "").endswith("concept_id")


def stay_key(table: DefinedTable) -> Sequence[str]:
    """Without an id, a stay is known by when it began."""
    return STAY_KEY if table.settings.stay else ("patient", "time")


def has_own_dates(table: DefinedTable, role: TimeRole) -> bool:
    return table.has(role) and role not in table.borrowed and not table.settings.elapsed


def distinct_row_keys(tables: Iterable[LoadedTable], key: Sequence[str]) -> pd.Index:
    found = [NO_KEYS]
    for table in tables:
        found += [pd.unique(row_keys(filled(piece.open(), *key), key)) for piece in table.pieces]
    return pd.Index(pd.unique(np.concatenate(found)))


def is_absent(keys: Keys, known: pd.Index) -> Mask:
    return known.get_indexer(pd.Index(keys)) < 0


def _may_list_patients(definition: Definition, table: DefinedTable) -> bool:
    """A table that is only counted, such as a register of one disease, is not meant to hold everybody."""
    settings = table.settings
    if settings.stay or settings.code or table.has("time"):
        return False
    if table.name == definition.index.table or settings.fhir == "Patient" or table.layout.stem == "person":
        return True
    looked_up = [each.rows for each in definition.variables.values() if each.verb in LOOKING_UP]
    return any(rows and rows.table == table.name for rows in looked_up)


def _is_said_to_list_stays(definition: Definition, table: DefinedTable) -> bool:
    if table.settings.fhir == "Encounter" or table.layout.stem == "visit_occurrence":
        return True
    for borrower in definition.tables.values():
        if any(time.table == table.name for time in borrower.borrowed.values()):
            return True
    return False


def _may_list_stays(definition: Definition, table: DefinedTable) -> bool:
    """A table of results or of drugs may have a stay and two times as well."""
    settings = table.settings
    if settings.value or table.borrowed or table.layout.spreads_records:
        return False
    has_period = table.has("time") and table.has("end")
    if table.name == definition.index.table:
        return has_period or bool(settings.stay)
    return has_period and bool(settings.stay) and not settings.code


def _is_one_row_each(table: LoadedTable, key: Sequence[str]) -> bool:
    """Whether most keys have one row, copies aside. A table of moves between wards has several for each stay."""
    frames = []
    for piece in table.pieces:
        rows = filled(piece.open(), *key)
        frames.append(pd.DataFrame({"key": row_keys(rows, key), "whole": row_keys(rows, rows.fields)}))
    rows_of_key = pd.concat(frames).drop_duplicates()["key"].value_counts()
    return bool(2 * (rows_of_key == 1).sum() >= len(rows_of_key))
