"""An assessment of the risk of bias, and the concerns that it raised."""

from collections import defaultdict
from collections.abc import Iterator

from cvaudit.appraisal import instruments
from cvaudit.evidence.appraisal import Assessment, BiasAnswer, Checklists, CohortAssessment, DomainRating, Rating
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import listed, lower_first
from cvaudit.measures.measure import Measure
from cvaudit.quantities.catalogue import catalogue_of
from cvaudit.report.names import set_with_unscored
from cvaudit.report.table import Cell, Row, Table, band, row
from cvaudit.report.tables.cells import events_in

RATINGS = {"low": Cell("Low", mark="good"), "unclear": Cell("Unclear", mark="fair"), "high": Cell("High", mark="bad")}

_APPLICABILITY = "Concern about applicability"
_SIGNALS: dict[str, Rating] = {"Y": "low", "PY": "low", "NI": "unclear", "PN": "high", "N": "high"}
_ORIGINS = {"suggested": "suggested", "confirmed": "confirmed", "assessor": "by assessor"}
_ANSWERS_EXPLAINED = (
    "Y, yes; PY, probably yes; PN, probably no; N, no; NI, no information; NA, not applicable. "
    "Unless the assessor rates it otherwise, a domain is high with any N or PN, else unclear with any NI; "
    "that is cvaudit's convention."
)


def both_instruments(checklists: Checklists) -> Table:
    """For page one: each cohort's domains by PROBAST, and its overall rating by each instrument."""
    probast = checklists.assessments[instruments.PROBAST]
    keys = list(probast.domains)
    rows = []
    for _cohort, label, older, newer in _rated_by_both(checklists):
        by_probast = _ratings(older, keys) if older else [Cell("") for _ in (*keys, "overall")]
        rows.append(row(label, *by_probast, _rating(newer.overall)))
    rows.append(row(_APPLICABILITY, *_applicability(probast, keys), RATINGS[probast.overall_applicability]))
    header = row("Risk of bias", *(key.capitalize() for key in keys), "PROBAST overall", "PROBAST+AI overall")
    return Table("bias-summary", "PROBAST and PROBAST+AI in summary", header, rows, numbered=False)


def cohorts_at_a_glance(results: Results, checklists: Checklists, measure: Measure) -> Table:
    """For page one of a study with several cohorts: a line for each, with its size, score and overall ratings."""
    catalogue = catalogue_of(results)
    rows = []
    for cohort, label, older, newer in _rated_by_both(checklists):
        scored_set = set_with_unscored(results, cohort)
        at = catalogue.under("performance", scored_set) if scored_set else catalogue.cohort(cohort)
        size = [at["n"].text, events_in(at)]
        by_probast = _rating(older.overall) if older else Cell("")
        if cohort != OwnSet.DEVELOPMENT:
            score = catalogue["performance", cohort, measure.key].with_interval
        elif older:
            score = ""  # this line rates how the model was made; the next has its performance
        else:
            size = ["", ""]
            own_set = OwnSet.CORRECTED if OwnSet.CORRECTED in results.performance else OwnSet.APPARENT
            score = catalogue["performance", own_set, measure.key].with_interval
        rows.append(row(label, *size, score, by_probast, _rating(newer.overall)))
    concern = RATINGS[checklists.assessments[instruments.PROBAST].overall_applicability]
    rows.append(row(_APPLICABILITY, "", "", "", concern, concern))
    header = row("Cohort", "n", "Events", measure.phrase, "Risk of bias, PROBAST", "Risk of bias, PROBAST+AI")
    return Table("bias-summary", "Each cohort in summary", header, rows, numbered=False)


def high_domains(probast: Assessment) -> list[str]:
    """A sentence for each reason that makes a domain high, naming all the cohorts of which it is true."""
    labels = defaultdict(list)
    for cohort in probast.cohorts.values():
        for key, domain in cohort.domains.items():
            if domain.rating == "high":
                labels[f"high in the {key} domain: {lower_first(domain.reason)}"].append(cohort.label)
    return [f"{listed(alike)} {'is' if len(alike) == 1 else 'are'} {said}" for said, alike in labels.items()]


def _rated_by_both(checklists: Checklists) -> Iterator[tuple[str, str, CohortAssessment | None, CohortAssessment]]:
    """Each cohort's key and label, its rating by PROBAST if it has one of its own, and its rating by PROBAST+AI."""
    probast = checklists.assessments[instruments.PROBAST]
    for name in instruments.PROBAST_AI:
        if name not in checklists.assessments:
            continue
        for cohort, newer in checklists.assessments[name].cohorts.items():
            is_own_performance = name == instruments.PROBAST_AI_EVALUATION and cohort == OwnSet.DEVELOPMENT
            older = None if is_own_performance else probast.cohorts.get(cohort)
            yield cohort, _label(name, cohort, newer), older, newer


def traffic_lights(assessment: Assessment, name: str) -> Table:
    instrument = instruments.bias_instrument(name)
    keys = list(assessment.domains)
    rows = []
    for cohort, rated in assessment.cohorts.items():
        rows.append(row(_label(name, cohort, rated), *_ratings(rated, keys)))
    rows.append(row(_APPLICABILITY, *_applicability(assessment, keys)))
    header = row(instrument.judges, *(key.capitalize() for key in keys), "Overall")
    return Table(f"{name}-summary", f"{instrument.name} in summary", header, rows, numbered=False)


def _label(name: str, cohort: str, rated: CohortAssessment) -> str:
    """The evaluation part of PROBAST+AI rates the performance found in the development data, not the development."""
    if name == instruments.PROBAST_AI_EVALUATION and cohort == OwnSet.DEVELOPMENT:
        return f"{listed(rated.columns).capitalize()} performance"
    return rated.label


def _ratings(rated: CohortAssessment, keys: list[str]) -> list[Cell]:
    return [*(_rating(rated.domains[key]) for key in keys), _rating(rated.overall)]


def _applicability(assessment: Assessment, keys: list[str]) -> list[Cell]:
    return [*(_rating(assessment.applicability.get(key)) for key in keys), RATINGS[assessment.overall_applicability]]


def _rating(rated: DomainRating | None) -> Cell:
    if rated is None:
        return Cell("")
    shown = RATINGS[rated.rating]
    overridden = f"computed: {rated.computed}" if rated.computed else ""
    return Cell(shown.text, overridden, shown.mark)


def questions(assessment: Assessment, name: str) -> list[Table]:
    """Development and each validation have a table of their own, and applicability comes last."""
    tables = [_questions_of(cohort, rated, name) for cohort, rated in assessment.cohorts.items()]
    rows = [row(key.capitalize(), rated.reason, _rating(rated)) for key, rated in assessment.applicability.items()]
    header = row(_APPLICABILITY, "Reason", "Rating")
    return [*tables, Table(f"{name}-applicability", _APPLICABILITY, header, rows, numbered=False)]


def _questions_of(cohort: str, rated: CohortAssessment, name: str) -> Table:
    instrument = instruments.bias_instrument(name)
    rows = []
    for domain in instrument.domains:
        rows.append(band(domain.name.upper()))
        for question in domain.questions:
            if answers := rated.answers_to(question.id):
                signals = [_signal(answers.get(column)) for column in rated.columns]
                rows.append(row(question.id, Cell(question.text, _evidence(answers)), *signals))
        rows.append(_judged(f"{instrument.judges} in this domain", rated.domains[domain.key], rated))
    rows.append(band("OVERALL"))
    rows.append(_judged(instrument.judges, rated.overall, rated))

    label = _label(name, cohort, rated)
    asked = f"{label}: is this so? With the evidence"
    header = row("Item", asked, *(column.capitalize() for column in rated.columns))
    return Table(f"{name}-{cohort}", f"{instrument.name}: {label}", header, rows, _ANSWERS_EXPLAINED, numbered=False)


def _judged(title: str, rating: DomainRating, rated: CohortAssessment) -> Row:
    """One rating serves all of a cohort's columns, and stands in the first."""
    _, *other_columns = rated.columns
    blanks = ["" for _ in other_columns]
    return row("", Cell(title, rating.reason), _rating(rating), *blanks)


def _signal(answer: BiasAnswer | None) -> Cell:
    if answer is None:
        return Cell("")
    if answer.answer == "NA":
        return Cell("NA", mark="none")
    if answer.computed:
        origin = f"override; computed {answer.computed}"
    elif answer.is_unanswered:
        origin = ""
    else:
        origin = _ORIGINS[answer.origin]
    return Cell(answer.answer, origin, RATINGS[_SIGNALS[answer.answer]].mark)


def _evidence(answers: dict[str, BiasAnswer]) -> str:
    """Each reason once, with its columns where they differ."""
    columns_by_reason: dict[str, list[str]] = {}
    for column, answer in answers.items():
        computed = f" Computed evidence: {answer.computed_reason}" if answer.computed_reason else ""
        columns_by_reason.setdefault(answer.reason + computed, []).append(column)
    if len(columns_by_reason) == 1:
        return next(iter(columns_by_reason))
    return " ".join(f"[{listed(columns).capitalize()}] {reason}" for reason, columns in columns_by_reason.items())


def concerns(results: Results) -> Table:
    rows = []
    for concern in results.concerns:
        found = " ".join(concern.concerns) or "None found."
        rows.append(row(concern.domain, found, " ".join(concern.mitigations)))
    return Table("concerns", "Concerns and what was done about them", row("Domain", "Concern", "Mitigation"), rows)
