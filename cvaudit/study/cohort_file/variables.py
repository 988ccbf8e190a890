"""Gives each column of a cohort file its defaults, and refuses one that cannot be built or that looks ahead."""

from dataclasses import dataclass, replace
from datetime import date

from cvaudit.study.cohort_file.columns import LOOKING_UP, MEASURING, CohortColumn, ValueType, Verb
from cvaudit.study.cohort_file.definition import DefinedTable, Purpose, Selection, TimeOf, Variable
from cvaudit.study.cohort_file.file import CohortFile
from cvaudit.study.cohort_file.known_tables import KnownTables
from cvaudit.study.cohort_file.tables import TIME_ROLES
from cvaudit.study.cohort_file.timeline import LookAhead, Timeline
from cvaudit.study.cohort_file.windows import (
    AFTER_PREDICTION,
    ALL_TIME,
    AT_INDEX,
    Moment,
    Window,
    parse_day_or_time,
    parse_moment,
    parse_window,
)
from cvaudit.study.settings import KeyFault, KeyPath
from cvaudit.study.spelling import name_key

IF_MEANT = "If it is meant to use what was learned later, add 'hindsight: true'."
_FOR_OUTCOMES = ("time_to", "followed_until", "competing", "earlier", "undated", "lost")
_GIVE_A_TIME = "Give the table a 'time', which it can borrow, as in 'time: admissions.end'."


@dataclass(frozen=True)
class VariableMaker:
    file: CohortFile
    tables: KnownTables
    index_table: DefinedTable
    timeline: Timeline
    default_window: Window

    def column(self, name: str) -> Variable:
        settings = self.file.columns[name]
        path = ("columns", name)
        for key in _FOR_OUTCOMES:
            if getattr(settings, key):
                raise KeyFault((*path, key), f"'{key}' is for an outcome.", "Move the column under 'outcome'.")
        purpose = Purpose.HINDSIGHT if settings.hindsight else Purpose.PREDICTOR
        variable = self._completed(Variable(name, path, purpose, settings))
        if purpose is Purpose.PREDICTOR:
            self._refuse_look_ahead(variable)
        return variable

    def outcome(self, name: str) -> Variable:
        settings = self.file.outcome[name]
        path = ("outcome", name)
        if settings.hindsight:
            raise KeyFault((*path, "hindsight"), "An outcome may always look ahead.", "Remove 'hindsight'.")
        variable = self._completed(Variable(name, path, Purpose.OUTCOME, settings))
        for key in _FOR_OUTCOMES:
            if getattr(settings, key) and variable.window is None:
                raise KeyFault((*path, key), f"'{key}' needs an outcome with dated rows and a window.", _GIVE_A_TIME)
        if variable.window and self.timeline.look_ahead(variable.window.end) is LookAhead.NEVER:
            cause = f"The window of '{name}' is over by the moment of prediction, {self.timeline.predict_at}."
            raise KeyFault((*path, "window"), cause, 'Let it come later, as in "(predict, predict+30d]".')
        if settings.verb is Verb.TIME_TO and not settings.followed_until:
            remedy = "Add 'followed_until', with the date of the extract, 'end', or a time such as 'visits.end'."
            raise KeyFault(path, "It does not say when follow-up ends for those with no event.", remedy)
        is_endless = variable.window and variable.window.end is None and not (variable.rows and variable.rows.same_stay)
        if settings.followed_until and is_endless and settings.verb is not Verb.TIME_TO:
            cause = "Its window has no end, so nobody can have been followed for the whole of it."
            raise KeyFault((*path, "followed_until"), cause, "End the window, or use 'time_to'.")
        ends = [self._end_of_follow_up(text, (*path, "followed_until")) for text in settings.followed_until]
        if settings.lost and all(isinstance(end, date) for end in ends):
            cause = "Nobody can be lost, since 'followed_until' names no end of a patient's own follow-up."
            raise KeyFault((*path, "lost"), cause, "Add one, such as 'registrations.end', or remove 'lost'.")
        return replace(variable, followed_until=tuple(ends), competing=self._competing(settings, path))

    def _completed(self, variable: Variable) -> Variable:
        settings = variable.settings
        verb_path = (*variable.path, settings.verb.value)
        if settings.verb is Verb.HOURS:
            return replace(variable, between=tuple(self._moment(text, verb_path) for text in settings.hours))
        if settings.verb is Verb.AGE and not self.timeline.is_dated:
            raise KeyFault(verb_path, "An age needs an index with a date.", "Give the index 'at' or 'date'.")

        table, named_column = self.tables.table_and_column(getattr(settings, settings.verb), verb_path)
        column = _value_column(settings, table, named_column, verb_path)
        has_units = table.settings.unit and name_key(column or "") == name_key(table.settings.value or column or "")
        if settings.convert and not has_units:
            cause = f"'{table.name}' does not say which unit each value of '{column}' is in."
            raise KeyFault((*variable.path, "convert"), cause, "Name its 'value' and 'unit' columns under 'tables'.")
        rows = self.tables.selection(table, settings, variable.path, settings.by, self._same_stay(settings, table))
        if self._means_index_row(settings, table):
            rows = replace(rows, by=self.timeline.at)
        self._require_comparable(rows)
        value_type = _value_type(settings, table, column)
        ties = settings.ties or self.file.ties
        if ties == "mean" and value_type == "text" and settings.verb in (Verb.FIRST, Verb.LAST):
            raise KeyFault((*variable.path, "ties"), "Text has no mean.", "Give the column 'ties: max' or 'ties: min'.")
        window = self._window(variable, table, rows)
        counts_codes = settings.verb is Verb.DISTINCT and not named_column
        return replace(
            variable, rows=rows, column=column, type=value_type, counts_codes=counts_codes, window=window, ties=ties
        )

    def _same_stay(self, settings: CohortColumn, table: DefinedTable) -> bool:
        if settings.same_stay is not None:
            return settings.same_stay
        both_have_stays = bool(table.settings.stay and self.index_table.settings.stay)
        is_one_value = settings.verb in LOOKING_UP and not settings.window
        return both_have_stays and (is_one_value or bool(table.settings.elapsed))

    def _means_index_row(self, settings: CohortColumn, table: DefinedTable) -> bool:
        """Where the index's table has no stay, only its time tells the index's row from the patient's others."""
        if settings.verb not in LOOKING_UP or table is not self.index_table or not self.timeline.at:
            return False
        chooses_rows = settings.codes or settings.where or settings.window or settings.by
        return not (chooses_rows or table.settings.stay or table.layout.spreads_records)

    def _window(self, variable: Variable, table: DefinedTable, rows: Selection) -> Window | None:
        settings = variable.settings
        path = (*variable.path, "window")
        written = parse_window(settings.window, path) if settings.window else None
        if rows.by is None:
            if written not in (None, ALL_TIME) or settings.verb in (Verb.FIRST, Verb.LAST):
                raise KeyFault(path, f"The rows of '{table.name}' have no time.", _GIVE_A_TIME)
            return None
        if written:
            self.timeline.require_usable(written, path)
            return written
        if settings.verb in LOOKING_UP:
            return AT_INDEX if self._means_index_row(settings, table) else None
        return AFTER_PREDICTION if variable.purpose is Purpose.OUTCOME else self.default_window

    def _require_comparable(self, rows: Selection) -> None:
        table = self.tables.defined[rows.table]
        if rows.same_stay:
            for each in (table, self.index_table):
                if not each.settings.stay:
                    remedy = "Name its 'stay' column under 'tables', or remove 'same_stay'."
                    raise KeyFault((*rows.path, "same_stay"), f"'{each.name}' has no stay.", remedy)
        has_dates = (rows.by or table.has("known")) and not table.settings.elapsed
        if has_dates and not self.timeline.is_dated:
            cause = f"'{table.name}' has dates, and the index has none to compare them with."
            raise KeyFault(rows.path, cause, "Give the index's table a 'time', or give the index a 'date'.")

    def _refuse_look_ahead(self, variable: Variable) -> None:
        for moment in variable.latest_moments:
            if self.timeline.look_ahead(moment) is LookAhead.YES:
                reach = f"up to {moment}" if moment else "without end"
                cause = f"'{variable.name}' looks {reach}, past the moment of prediction, {self.timeline.predict_at}."
                key = "window" if variable.window else "hours"
                raise KeyFault((*variable.path, key), cause, f"End it at 'predict' or before. {IF_MEANT}")
        if variable.rows is None or variable.rows.by or variable.verb in LOOKING_UP:
            return
        table = self.tables.defined[variable.rows.table]
        if table.settings.stay and not table.has("known"):
            cause = f"'{variable.name}' may look ahead: the rows of '{table.name}' belong to stays, and have no time."
            raise KeyFault(variable.path, cause, f"{_GIVE_A_TIME} {IF_MEANT}")

    def _moment(self, text: str, path: KeyPath) -> Moment:
        moment = parse_moment(text, path)
        self.timeline.require_anchor(moment, path)
        return moment

    def _end_of_follow_up(self, text: str, path: KeyPath) -> date | Moment | TimeOf:
        if text[:1].isdigit():
            if not self.timeline.is_dated:
                raise KeyFault(path, "The index has no date to compare this one with.", "Write 'index+30d', say.")
            return parse_day_or_time(text, path)
        if "." not in text.partition("+")[0]:
            return self._moment(text, path)
        time = self.tables.time_of(text, path)
        self._require_comparable(Selection(time.table, path, by=time.role))
        return time

    def _competing(self, settings: CohortColumn, path: KeyPath) -> dict[str, Selection]:
        selections = {}
        for name, event in settings.competing.items():
            event_path = (*path, "competing", name)
            table = self.tables.require(event.table, (*event_path, "from"))
            same_stay = event.same_stay or bool(table.settings.elapsed and table.settings.stay)
            selections[name] = self.tables.selection(table, event, event_path, event.by or "time", same_stay)
            self._require_comparable(selections[name])
        return selections


def _value_column(settings: CohortColumn, table: DefinedTable, named: str | None, path: KeyPath) -> str | None:
    if settings.verb is Verb.AGE:
        if named:
            raise KeyFault(path, "'age' takes a table.", f"Write 'age: {table.name}, born: {named}'.")
        return None
    if settings.verb is Verb.DISTINCT and not (named or table.settings.code):
        raise KeyFault(path, f"'{table.name}' has no codes to count.", f"Write '{table.name}.COLUMN'.")
    needs_values = settings.verb in (*MEASURING, Verb.VALUE) or settings.reads_numbers
    if named or not needs_values:
        return named
    if not table.settings.value:
        remedy = f"Write '{table.name}.COLUMN', or name its 'value' column under 'tables'."
        raise KeyFault(path, f"It is not clear which column of '{table.name}' holds the values.", remedy)
    return table.settings.value


def _value_type(settings: CohortColumn, table: DefinedTable, column: str | None) -> ValueType | None:
    if settings.type:
        return settings.type
    if settings.reads_numbers or settings.verb not in (Verb.FIRST, Verb.LAST, Verb.VALUE):
        return "number"
    for role in TIME_ROLES:
        if not table.settings.elapsed and name_key(column or "") in map(name_key, table.settings.columns_of(role)):
            return "date"
    return None if settings.verb is Verb.VALUE else "number"
