"""Why a column is not proposed as a predictor, and what its user is told about it. Each value is its wording."""

from dataclasses import dataclass
from enum import Enum

MOST_PREDICTOR_LEVELS = 15  # each level costs a parameter, and few studies have the events for more


class Reason(Enum):
    UNNAMED = "unnamed"
    DOUBLED_HEADER = "its header is doubled: check which is which"
    IDENTIFIER = "an identifier"
    FLAGGED_IDENTIFIER = "flagged as an identifier in the dictionary"
    SITE = "the site: use it under 'validation: {clusters: …}'"
    SMALL_SITES = "the site; most are too small to validate by, so group them into regions first"
    DATE = "a date"
    ALWAYS_BLANK = "always blank"
    FREE_TEXT = "free text"
    NO_TYPE_FITS = "free text, or too many or too rare values for a category"
    TOO_MANY_LABELS = "too many labelled codes to list; the labels may be people's names"
    UNLISTED_CHOICES = "its numbers are codes for choices that the dictionary does not list"
    UPLOADED_FILE = "an uploaded file"
    FORM_STATUS = "a form's status"
    EVENT_COLUMN = "tells one record's rows apart"
    APART_FROM_OUTCOME = "never recorded in a row that has the outcome"
    CONSTANT = "constant"
    NEARLY_CONSTANT = "the same in all but a few rows, which cannot support a coefficient"
    RESCALED_COPY = "only repeats another predictor"
    RECODED_COPY = "only gives other codes to the values of another predictor"
    BLANK_BY_DESIGN = "its blanks seem to mean 'does not apply', and so are not gaps to fill"
    SURVEY_COLUMN = "says when or by whom a survey was filled in"
    ASKED_OF_SOME = "asked of some patients only, so its blanks are not gaps to fill"
    BRANCHING_NOT_UNDERSTOOD = "its branching logic was not understood, so its blanks may not be gaps to fill"
    MISSING_CODE_BOX = "ticked where a checkbox field was not answered"
    GIVES_OUTCOME_AWAY = "may give the outcome away"
    AFTER_PREDICTION = "the cohort file lets it look past the moment of prediction"
    AMONG_FOLLOW_UP = "lies among follow-up columns: restore it if it is known beforehand"
    DESCRIBES_STUDY = "its name suggests that it describes the study, not the patient"
    SPLITS_THE_DATA = "it divides the rows for training and testing: use it under 'validation: {cohorts: …}', if at all"
    CALENDAR = "a place in the calendar, which says nothing of the patient: a year can define a temporal cohort"
    YEAR_OF_BIRTH = "a year of birth, which will mean another age in later patients: use the age"
    BOUNDS_FOLLOW_UP = "the time at which a row's follow-up starts or stops"
    COUNTS_PATIENTS = "the number of patients that a row stands for"
    HELD_BACK = "held back: see the warning above"
    MOSTLY_MISSING = "missing in over half of the rows"
    TOO_MANY_LEVELS = f"over {MOST_PREDICTOR_LEVELS} levels: group them first"


@dataclass(frozen=True)
class LeftOut:
    reason: Reason
    detail: str = ""  # what was seen in this column

    def __str__(self) -> str:
        wording = self.reason.value
        return f"{wording}: {self.detail}" if self.detail else wording


class RemarkKind(Enum):
    """A name in braces is filled in by `Proposal.remark`."""

    TAKEN_FOR_NOT_KNOWN = "{values} taken for 'not known': confirm"
    SUSPECTS_KEPT = "{values} kept, since the data do not show a code: if it means 'not known', add it to 'missing'"
    OUTCOME_DIFFERS = "where it is {value}, {contrast}"
    IMPLAUSIBLE_BLANKED = "{values} out of range or far from the rest: the study's 'implausible' blanks them"
    BLANK_TAKEN_FOR_ABSENT = "a blank taken for 'absent' in {rows}: confirm"
    BLANKED_BY_BOX = "missing in the {rows} where {box} is ticked"
    BRANCHING_NOT_UNDERSTOOD = "its branching logic was not understood, so write its 'when' yourself: {logic}"
    SEVERAL_ABSENT_VALUES = "each 'absent' value counts as no event; move any that means 'not known' to 'missing'"
    TAKEN_FOR_COMPETING = "{values} taken for a competing event: move to 'absent' any that only ends observation"
    TIME_UNIT_UNKNOWN = "add its 'unit', such as days or years"
    MOSTLY_NUMBERS = "mostly numbers: if it is a measurement, write 'type: number' to query the rest"
    LEVELS_BORROWED = "levels taken from a like column"
    MAY_BE_DATES = "if these are dates, write 'type: date' with their 'format' or 'months'"
    MONTH_NAMES = "check the month names, January to December"
    MONTH_AND_YEAR = "taken for a month and year, and read as the first of that month"
    DATE_ORDER_UNSETTLED = "dates in an order that no cell settles: write 'type: date' with 'format: dmy' or 'mdy'"
    DATE_ORDERS_MIXED = "some dates have the day first and some the month, so many could be either: export them again"
    DATE_ORDER_AS_ENTERED = "entered as {order}, though a spreadsheet may have rewritten it"
    LIBRARY_RANGE = "range from the library's '{measurement}'"
    LIBRARY_RANGE_AND_UNIT = "range from the library's '{measurement}', unit guessed from the values"
    SEVERAL_UNITS_SUIT = "for a range, add 'library: {measurement}' and its unit, {units}"
    UNREADABLE_TOLERATED = "{cells} did not fit and will count as missing: see the query list, then remove 'gate'"
    IMPLAUSIBLE_TOLERATED = "many values are out of range: see the query list, then remove 'gate'"


@dataclass(frozen=True)
class Remark:
    """A comment beside a column in the schema."""

    kind: RemarkKind
    text: str
