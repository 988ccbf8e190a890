"""The shapes of the files in checklists/. Each file's opening comment says what its keys mean."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Wording(BaseModel):
    """Immutable, and refuses a misspelt key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class BuiltWording(Wording):
    """What is left for the authors to say where a cohort file says the rest."""

    label: str
    ask: str


class Fact(Wording):
    """One thing that a reporting checklist can ask for."""

    section: str
    label: str
    shown: str | None = None
    ask: str | None = None
    remedy: str | None = None  # for a fact that only another run can supply
    when: str = "always"
    optional: bool = False
    if_built: BuiltWording | None = None


class Item(Wording):
    """One row of a reporting checklist."""

    id: str
    part: str
    topic: str
    applies: Literal["development", "evaluation", "both"]
    text: str
    facts: tuple[str, ...]
    section: str | None = None  # where these facts are repeated for this item's sake


class ReportingInstrument(Wording):
    name: str
    form: str | None = None
    reference: str
    licence: str
    flags: dict[str, str]  # an item's `applies` → the letters that the form prints for it
    items: tuple[Item, ...]


class Column(StrEnum):
    """A column of answers on a form for risk of bias."""

    # PROBAST has both; the development part of PROBAST+AI has the first.
    DEVELOPMENT = "development"
    VALIDATION = "validation"

    # The evaluation part of PROBAST+AI.
    APPARENT = "apparent"
    INTERNAL = "internal"
    EXTERNAL = "external"


class Question(Wording):
    id: str
    text: str
    judgements: tuple[str, ...]
    columns: tuple[Column, ...] | None = None  # None: all of the instrument's

    def is_asked_in(self, column: Column) -> bool:
        return self.columns is None or column in self.columns


class Domain(Wording):
    key: str
    name: str
    questions: tuple[Question, ...]


class OverallWording(Wording):
    limits: dict[str, float]
    says: dict[str, str]


class BiasInstrument(Wording):
    name: str
    short_name: str
    form: str | None = None
    reference: str
    judges: str  # what its ratings are of, such as "Risk of bias"
    columns: tuple[Column, ...]
    domains: tuple[Domain, ...]
    without_external_validation: OverallWording | None = None


class JudgementWording(Wording):
    ask: str
    part: str | None = None
    checks: tuple[str, ...] = ()
    rule: str | None = None
    limits: dict[str, float] = {}
    says: dict[str, str] = {}


class Topic(StrEnum):
    """A row of the table of concerns."""

    PARTICIPANTS = "participants"
    PREDICTORS = "predictors"
    OUTCOME = "outcome"
    MISSING_DATA = "missing_data"
    ANALYSIS = "analysis"
    APPLICABILITY = "applicability"
    GOVERNANCE = "governance"


class CheckWording(Wording):
    title: str
    titles: dict[str, str] = {}  # by a key of `seen`, where `title` would not be true
    topic: Topic
    limits: dict[str, float] = {}
    seen: str | dict[str, str]
    why: str
    action: str
    limitation: str
    limitations: dict[str, str] = {}  # by a key of `seen`, where `limitation` would not be true


class Reach(Wording):
    """How far the evidence goes, when one of these reviewer checks has fired."""

    checks: tuple[str, ...]
    says: str
    of_several: str | None = None  # in its place when several cohorts lead, if it need not be true of them all


class ConclusionWording(Wording):
    lead: dict[str, str]
    calibration: dict[str, str]
    sites: str
    sites_unimputed: str
    in_main_cohort: str
    in_development: str
    uncorrected: str
    in_cohort: str
    hidden: str
    each_update: str
    each_update_in_a_pack: str
    updated: str
    updated_and_tested: str
    reach: tuple[Reach, ...]
    close: str
    synthetic: str


class TopicWording(Wording):
    title: str
    probast: str | None = None  # the key of the PROBAST domain whose rating it repeats
    mitigations: dict[str, str]  # condition → sentence


class SummaryWording(Wording):
    conclusion: ConclusionWording
    always_limited: str
    withheld: str
    topics: dict[Topic, TopicWording]
