"""How a cohort was built from several tables. Counts only."""

from enum import StrEnum
from typing import Literal

from cvaudit.evidence.base import Count, Evidence
from cvaudit.evidence.cohort_definition import CohortDefinition, Timing
from cvaudit.evidence.release_rules import Exact, Part, Shown, Withheld


class SourceFile(Evidence):
    name: Shown[str]  # of a file, a folder or a database's table; never a credential
    sha256: Shown[str]


class TableRead(Evidence):
    name: Shown[str]  # in the cohort file
    files: Part[tuple[SourceFile, ...]]
    rows: Count
    kept: Count  # by the table's own `where`
    stray_rows: Count = 0  # no patient's, and left out because the table allows that
    reading: Withheld[tuple[str, ...]] = ()  # sentences on how it was read


class SourcesRead(Evidence):
    tables: Part[tuple[TableRead, ...]]
    code_lists: Part[tuple[SourceFile, ...]] = ()
    dictionaries: Part[tuple[SourceFile, ...]] = ()  # of codes. The checks alone read them

    def by_role(self) -> list[tuple[str, SourceFile]]:
        """Every file, with its role in the ledger."""
        files = []
        for table in self.tables:
            files += [(f"table:{table.name}", file) for file in table.files]
        files += [("codes", file) for file in self.code_lists]
        return files + [("dictionary", file) for file in self.dictionaries]


class StepKind(StrEnum):
    """Why rows of the index's table are not in the cohort, in the order in which that is decided."""

    NOT_CHOSEN = "not-chosen"  # by the index's `codes` or `where`
    NO_PATIENT = "no-patient"
    NO_TIME = "no-time"
    REPEATED = "repeated"  # the same patient, stay and times as another row
    ELIGIBILITY = "eligibility"
    EARLIER_OUTCOME = "earlier-outcome"
    NOT_FIRST = "not-first"


class FlowStep(Evidence):
    kind: Shown[StepKind]
    subject: Shown[str | None] = None  # the condition that was not met, or the outcome that came earlier
    removed: Count
    unknown: Count = 0  # of those, removed because a value that the condition needs was missing
    fewest_patients: Withheld[int | None] = None  # who have those rows, for `release`; exact unless they are many


class BuildFlow(Evidence):
    table: Shown[str]  # the index's
    start: Count
    steps: Part[tuple[FlowStep, ...]]
    rows: Count
    patients: Count


class RowCounts(Evidence):
    """What became of a table's rows in one column.

    But for the first two, they are counted for the cohort as built. A row counts once for each window that it lies in.
    """

    with_codes: Count  # in the whole table, whoever's they are and whenever
    other_case: Count = 0  # left out, since their code differs from a listed one by its letter case or punctuation
    used: Count
    at_limit: Count  # of those used, written like <0.01
    no_value: Count
    unreadable: Count
    invalid: Count
    not_yet_known: Count  # at the moment of prediction
    corrected: Count = 0  # replaced by a later row, which is counted in their place
    undated: Count  # and so in no window
    tied: Count  # rows of the cohort whose first or last time had differing values

    @property
    def dropped(self) -> Count:
        return _total(self.no_value, self.unreadable, self.invalid, self.not_yet_known)

    @property
    def matched(self) -> Count:
        """The rows that lie in a window."""
        return _total(self.used, self.dropped)


class BuiltColumn(Evidence):
    purpose: Shown[Literal["predictor", "hindsight", "outcome"]]
    verb: Shown[str]
    table: Shown[str | None]
    type: Shown[str]  # as a schema would declare it
    label: Shown[str | None] = None
    unit: Shown[str | None] = None
    window: Shown[str | None] = None
    is_dated: Shown[bool]  # if not, nothing shows when its values were known
    is_written: Shown[bool]
    filled: Count  # rows of the cohort that have a value
    rows: Part[RowCounts | None] = None


class CompetingCount(Evidence):
    code: Exact[int]  # in the outcome's column
    rows: Count


class BuiltOutcome(Evidence):
    counts_events: Shown[bool] = False  # if not, it is a value, and only `pending` applies
    events: Count = 0
    no_event: Count = 0  # for a time to an event, censored
    competing: Part[dict[str, CompetingCount]] = {}
    pending: Count = 0
    pending_events: Count = 0  # of `pending`, who have had the outcome already
    lost: Count = 0  # of `pending`, whose own follow-up ended with no event before their window and the data did
    undated: Count = 0  # of `pending`, with an event that may or may not lie in their window
    earlier: Count = 0  # kept, although they had it before the moment of prediction
    beyond_data: Count = 0  # of `pending`, with no stated follow-up and a window that passes the tables' last date
    after_follow_up: Count = 0  # of `no_event`, censored before an event that the tables hold
    follow_up: Shown[str | None] = None  # the column of days, for a time to an event


class Build(Evidence):
    sources: Part[SourcesRead]
    predict_at: Shown[str]
    flow: Part[BuildFlow]
    columns: Part[dict[str, BuiltColumn]]
    outcomes: Part[dict[str, BuiltOutcome]] = {}
    sha256: Shown[str]  # of restricted/cohort.csv
    definition: Part[CohortDefinition | None] = None

    @property
    def hindsight(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.purpose == "hindsight"]

    @property
    def undated(self) -> list[str]:
        """The predictors of which nothing shows that they were known at the moment of prediction."""
        if self.definition:
            return self.definition.timed(Timing.UNTIMED)
        return [name for name, column in self.columns.items() if column.purpose == "predictor" and not column.is_dated]


def _total(*counts: Count) -> Count:
    """Hidden if any is."""
    known = [count for count in counts if count is not None]
    return sum(known) if len(known) == len(counts) else None
