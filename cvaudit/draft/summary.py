"""What the user should know about a draft before opening it, as lines for the terminal."""

from collections.abc import Iterator, Sequence

from cvaudit.draft.outcomes.description import describe_outcome
from cvaudit.draft.outline import Outline
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import Reason, RemarkKind
from cvaudit.draft.roles.identifiers import Identifiers
from cvaudit.draft.wording import sentence, some_of
from cvaudit.evidence.numbers import counted
from cvaudit.evidence.words import listed

MOST_CONTRASTS = 5  # each takes a line, and the schema has them all

_REASONS_SHOWN = {
    "Left out as identifiers": (Reason.IDENTIFIER, Reason.FLAGGED_IDENTIFIER),
    "Left out as they may give the outcome away": (Reason.GIVES_OUTCOME_AWAY,),
    "Left out as they look past the moment of prediction": (Reason.AFTER_PREDICTION,),
    "Left out as they lie among follow-up columns": (Reason.AMONG_FOLLOW_UP,),
    "Left out as their blanks seem to mean 'does not apply'": (Reason.BLANK_BY_DESIGN,),
    "Left out as they repeat another predictor on another scale": (Reason.RESCALED_COPY,),
    "Left out as they repeat another predictor in other codes": (Reason.RECODED_COPY,),
    "Left out as they describe the study or the calendar, and not the patient": (
        Reason.DESCRIBES_STUDY,
        Reason.SPLITS_THE_DATA,
        Reason.CALENDAR,
        Reason.YEAR_OF_BIRTH,
    ),
    "Left out until you say which is which": (Reason.DOUBLED_HEADER,),
}
_REMARKS_SHOWN = {
    "Confirm the values taken for 'not known' in": (RemarkKind.TAKEN_FOR_NOT_KNOWN,),
    "Values that may be codes were kept in": (RemarkKind.SUSPECTS_KEPT,),
    "Confirm that a blank means 'absent' in": (RemarkKind.BLANK_TAKEN_FOR_ABSENT,),
    "Not modelled, as their branching logic was not understood": (RemarkKind.BRANCHING_NOT_UNDERSTOOD,),
    "Some cells did not fit the type or range of": (RemarkKind.UNREADABLE_TOLERATED, RemarkKind.IMPLAUSIBLE_TOLERATED),
}


def summary(outline: Outline) -> Iterator[str]:
    rows = counted(outline.target.event.rows, "row")
    if not outline.table.complete:
        rows = f"the first {rows}"
    predictors = [each for each in outline.candidates if each.left_out is None]
    proposed = counted(len(predictors), "predictor")
    yield f"Read {rows} and {counted(len(outline.proposals), 'column')}."
    if outline.encoding_doubt:
        yield outline.encoding_doubt
    if outline.hidden_rows:
        yield f"The rows include {counted(outline.hidden_rows, 'row')} that the sheet hides."
    if outline.wrong_shape:
        yield outline.wrong_shape.warning
    yield from describe_outcome(outline.target)
    if outline.censoring_signs and not outline.wrong_shape:
        yield (
            f"Going by {some_of([sign.column for sign in outline.censoring_signs])}, some patients were not followed "
            "to the end, and the report will say that this was ignored. To allow for it, draft again with --follow-up "
            "and a column that gives each row's time to its event, or to when it was last observed."
        )
    yield f"Proposed {proposed}; a comment in the study says why each other column is left out."
    if predictors and not outline.is_built:
        yield "Remove any predictor that is not known at the moment of prediction: the data alone cannot show that."

    for topic, reasons in _REASONS_SHOWN.items():
        if columns := [each for each in outline.candidates if each.is_left_out_as(*reasons)]:
            yield sentence(f"{topic}: {_names(columns)}")
    for topic, kinds in _REMARKS_SHOWN.items():
        if columns := [each for each in outline.proposals if each.has_remark(*kinds)]:
            yield sentence(f"{topic}: {_names(columns)}")
    yield from _blanked(outline.proposals)
    yield from _identifiers(outline.identifiers)

    if any(each.is_left_out_as(Reason.APART_FROM_OUTCOME) for each in outline.candidates):
        yield "Some columns lie in other rows than the outcome. To model them, export one row for each record."
    if predictors:
        yield outline.analysis.model.reason
    else:
        yield "The schema can be used to check the data, but the study cannot run until it has a predictor."
    if outline.table.non_data_rows:
        skipped = counted(outline.table.non_data_rows.total(), "row")
        yield f"{skipped} did not look like a patient's; 'cvaudit check' will list them."


def _blanked(proposals: Sequence[Proposal]) -> Iterator[str]:
    most_first = sorted((each for each in proposals if each.blanked), key=lambda each: -each.blanked)
    if most_first:
        cells = counted(sum(each.blanked for each in most_first), "recorded cell")
        columns = some_of([f"{each.name} ({each.blanked:,})" for each in most_first])
        yield f"The draft treats {cells} as missing, in {columns}."

    differing = [each for each in proposals if each.has_remark(RemarkKind.OUTCOME_DIFFERS)]
    differing.sort(key=lambda each: each.left_out is not None)  # the predictors first
    for proposal in differing[:MOST_CONTRASTS]:
        contrasts = [remark.text for remark in proposal.remarks if remark.kind is RemarkKind.OUTCOME_DIFFERS]
        yield f"Ask about {proposal.name} before blanking any of it: {'; '.join(contrasts)}."
    if others := differing[MOST_CONTRASTS:]:
        yield sentence(f"The schema says the same of {_names(others)}")


def _identifiers(identifiers: Identifiers) -> Iterator[str]:
    if identifiers.fill_down:
        yield f"Confirm that a blank in {identifiers.fill_down.name} means the patient in the row above."
    elif identifiers.patient:
        yield f"Rows that share a value of {identifiers.patient.name} are taken for one patient's."
    if identifiers.faults:
        yield f"{listed(identifiers.faults)}. The draft warns of that, and does not block."


def _names(columns: Sequence[Proposal]) -> str:
    return some_of([each.name for each in columns])
