"""Which columns of a table a cohort needs, and where they lie in each of its files."""

from collections.abc import Iterator
from dataclasses import dataclass

from cvaudit.assembly.tables.clocks import ANY_MIDNIGHT, Midnight
from cvaudit.assembly.tables.codings import others_of
from cvaudit.assembly.tables.fields import Field, Kind, value_fields
from cvaudit.errors import nearest_name
from cvaudit.extract.cells import SourceTable
from cvaudit.extract.header import ColumnPositions, ReadRequest, locate_columns
from cvaudit.extract.readers.fhir.columns import DECEASED, DECEASED_AT, PART_OF, other_codings
from cvaudit.study.cohort_file.definition import DefinedTable, Definition
from cvaudit.study.cohort_file.layouts import FIRST_COLUMN
from cvaudit.study.cohort_file.tables import TIME_ROLES
from cvaudit.study.column import Column
from cvaudit.study.settings import KeyPath
from cvaudit.study.spelling import name_key

_KIND_OF_ROLE = {
    "patient": Kind.ID,
    "stay": Kind.ID,
    "sample": Kind.ID,
    "system": Kind.TEXT,
    "code": Kind.CODE,
    "unit": Kind.TEXT,
}


@dataclass(frozen=True)
class Needs:
    table: DefinedTable
    roles: dict[str, list[Field]]  # a time may have several fields, of which a row's first filled one counts
    others: list[Field]
    paths: dict[str, KeyPath]  # each column, and where the cohort file first names it
    used: set[str]  # by `name_key`. The others come from a layout, which an export need not follow in full
    numbers: set[Field]  # those that must be numbers
    untyped: set[Field]  # those that may be numbers or text
    time_zone: str | None = None
    midnights: tuple[tuple[Field, frozenset[Midnight]], ...] = ()  # of whole columns, once those have been read

    def midnights_of(self, field: Field) -> frozenset[Midnight]:
        return dict(self.midnights).get(field, ANY_MIDNIGHT)

    @property
    def request(self) -> ReadRequest:
        """Every column is text here. Its type would make the search for totals and units doubt real rows."""
        settings = self.table.settings
        columns = {name: Column(type="text") for name in self.paths if name != FIRST_COLUMN}
        return ReadRequest(columns, settings.missing, settings.file, id=settings.patient)

    def locate(self, definition: Definition, source: SourceTable) -> tuple[ColumnPositions, dict[str, int]]:
        """The second gives each position by the column's `name_key`."""
        layout = locate_columns(source.header, self.request)
        positions = {name_key(name): position for name, position in layout.columns.items()}
        positions[name_key(FIRST_COLUMN)] = 0
        for name, path in self.paths.items():
            if name in layout.doubled:
                cause = f"More than one column of {source.name} is headed '{name}'."
                raise definition.error(path, cause, "Rename or remove the others.")
            if name_key(name) not in positions and not self._can_do_without(name, positions):
                cause = f"{source.name} has no column '{name}'."
                raise definition.error(path, cause, _remedy_for_absent(name, layout))
        return layout, positions

    def _can_do_without(self, name: str, positions: dict[str, int]) -> bool:
        """A time that a layout supplies may come from any one of its columns."""
        for role in TIME_ROLES:
            columns = self.table.settings.columns_of(role) if role in self.table.supplied_roles else ()
            if name in columns and any(name_key(column) in positions for column in columns):
                return True
        return name_key(name) not in self.used


def needs_of(definition: Definition, table: DefinedTable) -> Needs:
    settings = table.settings
    paths: dict[str, KeyPath] = {}
    used = set()
    spare_roles = table.supplied_roles - definition.roles_used(table.name)

    def needed(field: Field, path: KeyPath) -> Field:
        if path not in [(*table.path, role) for role in spare_roles]:
            used.add(name_key(field.column))
        if name_key(field.column) not in map(name_key, paths):
            paths[field.column] = path
        return field

    roles: dict[str, list[Field]] = {}
    for role, field in _fields_of_roles(table):
        roles.setdefault(role, []).append(needed(field, (*table.path, role)))
    for column in settings.where:
        needed(Field(Kind.TEXT, column), (*table.path, "where", column))

    if settings.fhir:
        for name, column in _fhir_columns(definition, table).items():
            roles[name] = [needed(Field(Kind.TEXT, column), (*table.path, "fhir"))]

    others = []
    if settings.value:
        others.append(needed(Field(Kind.NUMBER, settings.value), (*table.path, "value")))
    if settings.operator:  # it is stored as part of the value
        needed(Field(Kind.TEXT, settings.operator), (*table.path, "operator"))
    if settings.fhir == "Encounter" and table.name == definition.index.table:  # for the check of overlaps
        others.append(needed(Field(Kind.TEXT, PART_OF), (*table.path, "fhir")))
    for selection in definition.selections():
        if selection.table == table.name:
            for column in selection.where:
                others.append(needed(Field(Kind.TEXT, column), (*selection.path, "where", column)))

    numbers = set()
    untyped = set()
    for variable in definition.variables.values():
        if variable.rows and variable.rows.table == table.name:
            for field in value_fields(variable, table):
                others.append(needed(field, variable.path))
                if variable.type is None:
                    untyped.add(field)
                elif field.kind is Kind.NUMBER:
                    numbers.add(field)
    others = list(dict.fromkeys(others))
    return Needs(table, roles, others, paths, used, numbers, untyped, definition.settings.time_zone)


def _fields_of_roles(table: DefinedTable) -> Iterator[tuple[str, Field]]:
    """A time may have several, of which the first that is filled counts."""
    settings = table.settings
    for role, kind in _KIND_OF_ROLE.items():
        if column := getattr(settings, role):
            yield role, Field(kind, column)
    time_kind = Kind.ELAPSED if settings.elapsed else Kind.DATE
    for role in TIME_ROLES:
        if table.has(role) and role not in table.borrowed:
            for column in settings.columns_of(role):
                yield role, Field(time_kind, column)


def _fhir_columns(definition: Definition, table: DefinedTable) -> dict[str, str]:
    """Those that no cohort file names, by the name under which each is stored."""
    settings = table.settings
    selections = [each for each in definition.selections() if each.table == table.name]
    columns = {}
    if settings.code and any(each.codes or each.excepted for each in selections):
        columns[others_of("code")] = other_codings(settings.code)
    for where in (settings.where, *(each.where for each in selections)):
        for column in where:
            columns[others_of(Field(Kind.TEXT, column).name)] = other_codings(column)
    if settings.fhir == "Patient" and DECEASED_AT in settings.time:
        columns[DECEASED] = DECEASED
    return columns


def _remedy_for_absent(name: str, layout: ColumnPositions) -> str:
    """The header is quoted only if it is one, and not a patient's row."""
    nearest = nearest_name(name, layout.header) if layout.recognised else None
    if nearest:
        return f"Did you mean '{nearest}'?"
    if "." in name:
        return "Check its header. To borrow a time, write the name of a table before the dot."
    return "Check its header."
