"""One column's definition, in whole sentences."""

from collections.abc import Iterator
from datetime import date

from cvaudit.evidence.words import listed
from cvaudit.study.cohort_file.columns import EVENTS, CohortColumn, Conversion, Verb
from cvaudit.study.cohort_file.definition import Definition, Purpose, Selection, TimeOf, Variable
from cvaudit.study.cohort_file.windows import Moment
from cvaudit.study.cohort_file.wording.rows import rows_words
from cvaudit.study.cohort_file.wording.times import date_words, moment_words, window_words

_LEADS = {
    Verb.FIRST: "The first {value} among {rows}",
    Verb.LAST: "The last {value} among {rows}",
    Verb.MIN: "The lowest {value} among {rows}",
    Verb.MAX: "The highest {value} among {rows}",
    Verb.MEAN: "The mean {value} of {rows}",
    Verb.SUM: "The total {value} of {rows}",
    Verb.COUNT: "The number of {rows}",
    Verb.DISTINCT: "The number of different {values} among {rows}",
    Verb.ANY: "The presence of any {row}",
    Verb.VALUE: "The {value} as {recorded}",
    Verb.AGE: "Age in completed years at the index, from {birth} as {recorded}",
    Verb.TIME_TO: "The time in days from the moment of prediction to the first {row}",
}
_DATED_BY = {"time": "dated", "end": "ending", "known": "that became known"}
_TIES = {"max": "the highest", "min": "the lowest", "mean": "their mean"}
_AS_RECENT = "If such a stay began near the end of the data, all the stays that began near that end were pending too."


def column_words(variable: Variable, definition: Definition) -> str:
    if variable.rows is None:
        start, end = (moment_words(moment, definition) for moment in variable.between)
        return f"The hours from {start} to {end}."
    sentences = [_lead(variable, variable.rows, definition), *_of_values(variable.settings)]
    if variable.verb in (Verb.FIRST, Verb.LAST):
        sentences.append(f"Of several at one time, {_TIES[variable.ties]} was taken.")
    if variable.purpose is Purpose.OUTCOME and variable.window:
        sentences += _of_follow_up(variable, definition)
    if variable.purpose is Purpose.OUTCOME and definition.waits_for_stay(variable):
        sentences.append("The outcome of anyone whose stay was not over was treated as pending.")
        if definition.timeline.is_dated:
            sentences.append(_AS_RECENT)
    return " ".join(sentences)


def _lead(variable: Variable, rows: Selection, definition: Definition) -> str:
    settings = variable.settings
    is_usual = variable.column == definition.tables[rows.table].settings.value
    lead = _LEADS[variable.verb].format(
        rows=rows_words(rows),
        row=rows_words(rows, "record"),
        recorded=rows_words(rows, "recorded"),
        value="value" if is_usual else f"value of “{variable.column}”",
        values="codes" if variable.counts_codes else f"values of “{variable.column}”",
        birth=f"“{settings.born}”" if settings.born else f"the age “{settings.was}” in the year “{settings.in_}”",
    )
    if variable.window and rows.by:
        return f"{lead}, {_DATED_BY[rows.by]} {window_words(variable.window, definition)}."
    return f"{lead}."


def _of_values(settings: CohortColumn) -> Iterator[str]:
    if settings.unit:
        yield f"Values were in {settings.unit}."
    for unit, conversion in settings.convert.items():
        yield f"Those in {unit} were {_conversion_words(conversion)}."
    limits = []
    if settings.valid and settings.valid.min is not None:
        limits.append(f"below {_as_written(settings.valid.min)}")
    if settings.valid and settings.valid.max is not None:
        limits.append(f"above {_as_written(settings.valid.max)}")
    if limits:
        yield f"Values {listed(limits, 'or')} were discarded first."


def _conversion_words(conversion: Conversion) -> str:
    steps = []
    if conversion.add:
        steps.append(f"{'raised' if conversion.add > 0 else 'lowered'} by {_as_written(abs(conversion.add))}")
    if conversion.times != 1:
        steps.append(f"multiplied by {_as_written(conversion.times)}")
    return " and then ".join(steps) or "taken as they were"


def _as_written(number: float) -> str:
    return repr(number).removesuffix(".0")


def _of_follow_up(variable: Variable, definition: Definition) -> Iterator[str]:
    if variable.verb in EVENTS:
        yield "Events before the moment of prediction did not count."
    for name, rows in variable.competing.items():
        yield f"“{name}”, defined as {rows_words(rows, 'a record')}, ruled the outcome out if it came first."
    for event in variable.ending_events:
        name = f"“{event.name}”" if event.competes else "it"
        if event.undated == "pending":
            yield f"The outcome was treated as pending where it hung on a record of {name} that lacked a full date."
        elif event.undated == "ignore":
            yield f"A record of {name} with no date did not count."
    ends = [_end_of_follow_up(end, definition) for end in variable.followed_until]
    if definition.is_followed_to_end_of_data(variable):
        ends = [f"the last {'date' if definition.timeline.is_dated else 'time'} in the tables"]
    if ends:
        yield f"Follow-up ran until {'the earliest of ' if len(ends) > 1 else ''}{listed(ends)}."
    if variable.verb is Verb.TIME_TO:
        yield "Participants with no event by then were censored, or treated as pending if they had no follow-up at all."
    elif ends:
        yield "Where the window outlasted the data, the outcome was treated as pending even if it had occurred."
    elif not (variable.rows and variable.rows.same_stay) and variable.window and variable.window.end is None:
        yield "The window had no end, so those who entered later had less time in which to have the outcome."
    elif not definition.waits_for_stay(variable):
        yield "All participants were assumed to have been followed for the whole window."


def _end_of_follow_up(end: date | Moment | TimeOf, definition: Definition) -> str:
    if isinstance(end, TimeOf) and end.role == "end" and definition.tables[end.table].lists_registrations:
        return f"the end of the patient's unbroken time in the {end.table} table"
    if isinstance(end, TimeOf):
        role = {"time": "time", "end": "end", "known": "time of recording"}[end.role]
        return f"the patient's latest {role} in the {end.table} table"
    if isinstance(end, Moment):
        return moment_words(end, definition)
    return date_words(end)
