"""results.json: every number that a check or a run reports."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic_core import from_json

from cvaudit.errors import CvauditError
from cvaudit.evidence import formats
from cvaudit.evidence.appraisal import ApprovalScope, Checklists, Concern, Readiness, ReviewCheck, Statement
from cvaudit.evidence.base import Evidence
from cvaudit.evidence.build import Build
from cvaudit.evidence.comparison import Comparison
from cvaudit.evidence.conditions import ResolvedComparison
from cvaudit.evidence.derived import DerivedSummary
from cvaudit.evidence.description import (
    CharacteristicsTable,
    CohortSummary,
    DevelopmentSize,
    Flow,
    FollowUp,
    IncidenceStep,
    ValidationSize,
)
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import ColumnQuality, Gate, Verdict
from cvaudit.evidence.headcounts import Headcounts
from cvaudit.evidence.model import Explanation, Model, PredictorUse
from cvaudit.evidence.monitoring import Monitoring
from cvaudit.evidence.original import OriginalTable
from cvaudit.evidence.performance import Bootstrap, Clusters, Performance, SensitivityResult
from cvaudit.evidence.predictor_effects import PredictorEffects
from cvaudit.evidence.provenance import Disclosure, Provenance
from cvaudit.evidence.release_rules import Appraised, Exact, Part, Reworked, Rounded, Rule, Shown, Withheld
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.stated import StatedNumber
from cvaudit.evidence.time_course import CohortFollowUp, GroupCourse
from cvaudit.evidence.updates import Update
from cvaudit.evidence.withholding import Withholding
from cvaudit.evidence.writing import Writing

_MILDEST_FIRST = ("pass", "warn", "block")

# The kinds of validation cohort, and then the main cohort's own sets, from the most trustworthy estimate to the least.
_MOST_INDEPENDENT_FIRST = ("external", "geographic", "temporal", "split")
_OWN_SETS_BEST_FIRST = (OwnSet.EVALUATION, OwnSet.CORRECTED, OwnSet.APPARENT)

# With fewer in its rarer class, a validation cohort's performance is an accident.
_FEWEST_INFORMATIVE = 5

_SET_LABELS: dict[str, str] = {
    OwnSet.APPARENT: "Development, apparent",
    OwnSet.CORRECTED: "Development, optimism-corrected",
    OwnSet.EVALUATION: "The evaluation cohort",
}


class Design(Evidence):
    """The study's own choices, as far as readers need them."""

    outcome: Shown[str]  # its label
    leading_measure: Shown[str] = "auc"  # its key, as the kind of outcome has it
    eligibility: Shown[tuple[str, ...]] = ()
    subgroups: Shown[dict[str, str]] = {}  # column → label
    sociodemographic: Shown[dict[str, str]] = {}  # column → label, for every such column of the schema
    thresholds: Exact[tuple[float, ...]] = ()
    appendices: Shown[tuple[str, ...]] = ()
    reads_model_file: Shown[bool] = False  # whether the primary model is a given model.json
    stated_knots: Shown[tuple[str, ...] | None] = None  # the predictors whose knots it fixes; version 1 did not say


class Results(Evidence):
    format: Shown[Literal["cvaudit-results"]] = "cvaudit-results"
    version: Exact[Literal[1, 2]] = 2  # as stored, in results that were read from a file
    title: Shown[str]
    synthetic: Shown[bool] = False
    provenance: Part[Provenance]
    disclosure: Part[Disclosure | None] = None
    unused_settings: Shown[dict[str, str]] = {}  # a key of the study or schema, or an option → why it had no effect
    # Each condition of the study and rule of the schema, as it was written → its comparisons, in that order.
    conditions: Part[dict[str, tuple[ResolvedComparison, ...]]] = {}

    build: Part[Build | None] = None  # where the cohort was built from several tables
    gate: Part[Gate]
    cohort_gates: Part[dict[str, Gate]] = {}  # validation cohorts that came in their own extract
    cohort_builds: Part[dict[str, Build]] = {}  # those of them that were built
    # For each built extract, by its cohort. Tables that gave no extract to check have their gate in its place, above.
    table_gates: Part[dict[str, Gate]] = {}

    # The rest is empty for a check, and for a run that the gate blocked.
    design: Part[Design | None] = None
    derived: Part[dict[str, DerivedSummary]] = {}  # the columns that were worked out from others
    flow: Part[Flow | None] = None
    cohort: Part[CohortSummary | None] = None
    cohorts: Part[dict[str, CohortSummary]] = {}
    cohort_follow_up: Part[dict[str, CohortFollowUp]] = {}  # for each cohort, if the outcome is a time to an event
    table_one: Part[dict[str, CharacteristicsTable]] = {}  # for each cohort: all of it, and each stratum of the outcome
    cohort_comparisons: Part[dict[str, CharacteristicsTable]] = {}  # for each validation cohort: development, and it
    group_comparisons: Part[dict[str, CharacteristicsTable]] = {}  # for each sociodemographic column: its levels
    incidence: Annotated[Rounded[dict[str, tuple[IncidenceStep, ...]]], Reworked("incidence")] = {}
    follow_up: Part[FollowUp | None] = None
    sample_size: Part[DevelopmentSize | None] = None
    validation_size: Part[dict[str, ValidationSize]] = {}

    model: Part[Model | None] = None
    performance: Part[dict[str, Performance]] = {}
    # For each set with its own rows, likewise.
    risk_group_curves: Annotated[Part[dict[str, tuple[GroupCourse, ...]]], Reworked("courses")] = {}
    bootstrap: Part[Bootstrap | None] = None
    clusters: Part[Clusters | None] = None
    updates: Part[tuple[Update, ...]] = ()
    explanation: Part[Explanation | None] = None
    effects: Part[PredictorEffects | None] = None
    sensitivity: Part[dict[str, SensitivityResult]] = {}
    monitoring: Part[Monitoring | None] = None  # from `monitor`, whose results have none of a run's analysis
    comparisons: Part[dict[str, Comparison]] = {}
    headcounts: Withheld[Headcounts | None] = None  # None in results of version 1

    checklists: Appraised[Checklists | None] = None
    review: Appraised[tuple[ReviewCheck, ...]] = ()
    concerns: Appraised[tuple[Concern, ...]] = ()
    limitations: Appraised[tuple[str, ...]] = ()
    conclusion: Appraised[str | None] = None
    statements: Appraised[dict[str, Statement]] = {}
    writing: Appraised[Writing | None] = None
    original_table: Appraised[OriginalTable | None] = None
    approval: Appraised[ApprovalScope | None] = None
    readiness: Appraised[Readiness | None] = None
    # The numbers in the appraisal's sentences that no other quantity gives at the same precision.
    stated: Appraised[tuple[StatedNumber, ...]] = ()

    @property
    def has_repeat_patients(self) -> bool:
        return any(finding.code == FindingCode.REPEAT_PATIENT for gate in self.gates for finding in gate.findings)

    @property
    def gates(self) -> tuple[Gate, ...]:
        return (self.gate, *self.cohort_gates.values(), *self.table_gates.values())

    @property
    def builds(self) -> dict[str, Build]:
        """By the cohort whose extract each gave."""
        main = {OwnSet.DEVELOPMENT.value: self.build} if self.build else {}
        return main | self.cohort_builds

    def build_of(self, cohort: str) -> Build | None:
        """A cohort with no extract of its own comes from the main one."""
        return self.cohort_builds.get(cohort) if cohort in self.cohort_gates else self.build

    @property
    def ends_at_tables(self) -> bool:
        """Whether `gate` is that of the tables: in a build, and wherever they blocked the main data."""
        return self.build is not None and OwnSet.DEVELOPMENT not in self.table_gates

    @property
    def without_effect(self) -> dict[str, str]:
        """Every setting and answer that had no effect, with the reason."""
        return self.unused_settings | (self.readiness.unused_answers if self.readiness else {})

    @property
    def other_analyses(self) -> dict[tuple[str, str], SensitivityResult]:
        """The sensitivity analyses and the comparators, each by its field here and its name."""
        analyses = {("sensitivity", name): analysis for name, analysis in self.sensitivity.items()}
        return analyses | {("comparisons", name): comparison for name, comparison in self.comparisons.items()}

    @property
    def all_cohorts(self) -> tuple[CohortSummary, ...]:
        """The main cohort, and then each validation cohort."""
        if self.cohort is None:
            return ()
        return (self.cohort, *self.cohorts.values())

    @property
    def verdict(self) -> Verdict:
        """The worst of every extract's."""
        verdicts = [gate.verdict for gate in self.gates]
        return max(verdicts, key=_MILDEST_FIRST.index)

    @property
    def develops(self) -> bool:
        return self.model is not None and self.model.traits.is_fitted

    @property
    def withheld(self) -> Withholding:
        """What a release pack leaves out of the model."""
        return self.model.withheld if self.model else Withholding()

    @property
    def model_name(self) -> str | None:
        return self.model.name if self.model else None

    @property
    def evaluates(self) -> bool:
        """Whether a model is scored on people who had no part in making it."""
        if self.model is None:
            return False
        return bool(self.cohorts) or not self.develops

    @property
    def predictors_by_importance(self) -> list[PredictorUse]:
        importance = self.explanation.importance if self.explanation else {}
        uses = self.model.predictors if self.model else ()
        falls = {name: fall.estimate or 0 for name, fall in importance.items()}
        return sorted(uses, key=lambda use: falls.get(use.name, 0), reverse=True)

    def is_informative(self, name: str) -> bool:
        """Whether a set may lead the report."""
        scores = self.performance[name]
        if self.design is None or scores.estimates[self.design.leading_measure].estimate is None:
            return False
        if name not in self.cohorts:
            return True
        # A pack may hide a large count to protect another. Were this one small, it would have hidden the measure too.
        return scores.rarer_class is None or scores.rarer_class >= _FEWEST_INFORMATIVE

    @property
    def leading_sets(self) -> list[str]:
        """The most independent estimates. Cohorts of one kind lead together, so that the best is never picked out."""
        candidates = []
        if OwnSet.EVALUATION in self.performance:
            candidates.append(list(self.performance))  # a given model is as new to the main cohort as to any other
        for kind in _MOST_INDEPENDENT_FIRST:
            candidates.append([name for name, cohort in self.cohorts.items() if cohort.kind == kind])
        for own in _OWN_SETS_BEST_FIRST:
            if own in self.performance:
                candidates.append([own.value])
        for names in candidates:
            informative = [name for name in names if self.is_informative(name)]
            if informative:
                return informative
        return candidates[-1]

    def column(self, name: str) -> ColumnQuality | DerivedSummary:
        """For its label, type and unit, whether it was read or derived."""
        return self.derived.get(name) or self.gate.columns[name]

    def set_label(self, name: str) -> str:
        if name in self.cohorts and self.cohorts[name].kind == "split" and self.develops:
            return f"Internal split validation ({name})"
        if name in self.cohorts:
            return f"{self.cohorts[name].kind.capitalize()} validation ({name})"
        return _SET_LABELS.get(name, name)

    def as_written(self) -> Self:
        """In this release's formats. Render from this, so that a page gives the hash of the model.json beside it."""
        others: dict[str, dict[str, SensitivityResult]] = {}
        for (field, name), analysis in self.other_analyses.items():
            written = analysis.model.as_written() if analysis.model else None
            others.setdefault(field, {})[name] = analysis.model_copy(update={"model": written})
        model = self.model.as_written() if self.model else None
        return self.model_copy(update={"version": formats.RESULTS.version, "model": model, **others})

    def to_json(self) -> bytes:
        return self.as_written().model_dump_json(indent=1).encode() + b"\n"

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        """From this release's format or any earlier one."""
        path = Path(folder) / "results.json"
        try:
            content = from_json(path.read_bytes())
            formats.RESULTS.migrate(content, str(path))
            return cls.model_validate(content)
        except OSError as error:
            remedy = "Name a numbered folder, such as audit/0001-run."
            raise CvauditError(str(path), f"The file cannot be read: {error.strerror}.", remedy) from None
        except ValueError:
            remedy = "Run 'cvaudit verify' on the trail, or upgrade cvaudit if a newer release wrote it."
            raise CvauditError(str(path), "This is not a results file that cvaudit can read.", remedy) from None


# What the appraisal writes, from the other keys and the answers file.
APPRAISAL_KEYS = tuple(name for name, field in Results.model_fields.items() if Rule.APPRAISED in field.metadata)
