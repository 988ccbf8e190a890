"""Goes from an extract to a proposal for every column."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cvaudit import progress
from cvaudit.draft.analysis.choices import Analysis, choose_analysis
from cvaudit.draft.analysis.sample import examine_sample
from cvaudit.draft.blanked import remark_on_blanked
from cvaudit.draft.built import BuiltColumns
from cvaudit.draft.codes import propose_codes
from cvaudit.draft.headers import find_column, named_columns
from cvaudit.draft.marks import record_decimal_marks
from cvaudit.draft.outcomes.base import DraftedOutcome
from cvaudit.draft.outcomes.declare import declare_outcome, require_where_complete
from cvaudit.draft.outcomes.follow_up import refuse_unusable_follow_up
from cvaudit.draft.outcomes.request import OutcomeRequest
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.ranges import propose_range
from cvaudit.draft.reasons import Reason
from cvaudit.draft.redcap.dictionary import ExportedField, Field, match_fields, read_dictionary
from cvaudit.draft.redcap.expected_rows import apply_branching, apply_events
from cvaudit.draft.redcap.fields import (
    apply_field,
    declare_checkbox,
    declare_form_status,
    is_form_status,
    is_survey_column,
)
from cvaudit.draft.redcap.missing_codes import apply_code_boxes, code_boxes, project_codes
from cvaudit.draft.roles.dates import date_rules, find_period
from cvaudit.draft.roles.identifiers import Identifiers, find_identifiers
from cvaudit.draft.roles.site import declare_site
from cvaudit.draft.screening import screen_predictors
from cvaudit.draft.shapes.frequencies import find_frequencies
from cvaudit.draft.shapes.start_times import find_start_times
from cvaudit.draft.shapes.wrong_shape import WrongShape
from cvaudit.draft.tolerances import tolerate_unreadable
from cvaudit.draft.types.categories import share_scales
from cvaudit.draft.types.choice import propose_type
from cvaudit.draft.types.ticks import read_blanks_as_absent
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import NUMERIC_TYPES
from cvaudit.evidence.gate import CensoringSign
from cvaudit.extract.all_columns import AllColumns, holds_non_data_rows, read_all_columns
from cvaudit.extract.header import EVENT_HEADERS, ReadRequest
from cvaudit.extract.sources import Extract, Source, open_extract
from cvaudit.gate.heuristics.censoring_signs import censoring_signs
from cvaudit.gate.identifiers import content_clues, identifier_kind
from cvaudit.gate.profile.strata import RowStrata
from cvaudit.study.column import Column
from cvaudit.study.spelling import name_key
from cvaudit.study.table_schema import FileSettings

MOST_ROWS = 500_000  # every column is held in memory, and more rows would hardly change a guess


@dataclass(frozen=True, repr=False)
class Outline:
    source: str
    table: AllColumns
    file: FileSettings
    proposals: list[Proposal]
    target: DraftedOutcome
    candidates: list[Proposal]  # the columns that do not record the outcome
    roles: dict[str, Proposal]  # by their keys in the schema, in the order in which they are written
    rules: dict[str, str]
    encoding_doubt: str | None
    identifiers: Identifiers
    analysis: Analysis
    hidden_rows: int
    censoring_signs: tuple[CensoringSign, ...]  # those that the gate will find
    wrong_shape: WrongShape | None
    is_built: bool  # from a cohort file, which says what each column is


def outline(
    source: Source,
    outcome: OutcomeRequest,
    file: FileSettings,
    dictionary: Path | None,
    built: BuiltColumns | None = None,
) -> Outline:
    fields = read_dictionary(dictionary) if dictionary else []
    request = ReadRequest({outcome.column: Column(type="text")}, file=file, drafting=True)
    extract = open_extract(source, request)
    table = read_all_columns(extract, request, MOST_ROWS)
    drafted = _outline_table(extract, request, table, outcome, fields, dictionary, built)

    # Knowing the id and the types, the gate can tell more rows from patients'. The draft must rest on the same rows.
    informed = _with_declarations(request, drafted)
    if holds_non_data_rows(extract.name, table, informed):
        table = read_all_columns(extract, informed, MOST_ROWS)
        drafted = _outline_table(extract, request, table, outcome, fields, dictionary, built)
    return drafted


def _with_declarations(request: ReadRequest, drafted: Outline) -> ReadRequest:
    columns = {each.header: each.column() for each in drafted.proposals if each.is_declared}
    headers = {role: proposal.header for role, proposal in drafted.roles.items()}
    return replace(request, columns=columns, id=headers.get("id"), patient=headers.get("patient"))


def _outline_table(
    extract: Extract,
    request: ReadRequest,
    table: AllColumns,
    outcome: OutcomeRequest,
    fields: list[Field],
    dictionary: Path | None,
    built: BuiltColumns | None,
) -> Outline:
    encoding_doubt = extract.encoding_doubt(request.file)
    file = extract.file_settings(request.file)
    proposals = named_columns(table, extract)
    outcome_column = find_column(outcome.column, proposals, extract.name, encoding_doubt)
    redcap_events = [each for each in proposals if name_key(each.header) in EVENT_HEADERS]
    matched = match_fields(proposals, fields)
    if fields and not matched:
        raise CvauditError(str(dictionary), "It describes none of the extract's columns.", "Use this project's.")

    boxes = code_boxes(proposals, matched)
    _propose_types(proposals, matched, fields, boxes)
    apply_code_boxes(boxes)
    if built:
        built.apply(proposals, outcome_column.header)

    target = declare_outcome(outcome, outcome_column, proposals, extract.name)
    candidates = [each for each in proposals if not target.is_recorded_in(each)]
    # A REDCap export always starts with the record's id.
    is_redcap = bool(redcap_events or fields)
    if built:
        identifiers = built.identifiers(candidates)
    else:
        identifiers = find_identifiers(candidates, outcome_column, first_is_id=is_redcap, events=redcap_events)
    if identifiers.fill_down:
        file = file.model_copy(update={"fill_down": (identifiers.fill_down.name,)})
    elif not (is_redcap or built):  # in those, a blank is a gap, or the row is about something else
        for proposal in candidates:
            read_blanks_as_absent(proposal)
    site = declare_site(candidates)

    numeric = [each for each in proposals if each.type in NUMERIC_TYPES and each not in redcap_events]
    decimal = record_decimal_marks(numeric, replace(request, file=file), extract)
    file = file.model_copy(update={"decimal": decimal})
    propose_codes(numeric, target.follow_up)
    require_where_complete(target, table.complete)
    refuse_unusable_follow_up(target)
    apply_events(redcap_events, proposals)
    strata = target.strata()
    for proposal in proposals:
        if proposal.type in NUMERIC_TYPES:
            propose_range(proposal)
        if proposal.is_declared:
            tolerate_unreadable(proposal, table.complete)
            remark_on_blanked(proposal, target, strata)
    apply_branching(matched, redcap_events)
    screen_predictors(candidates, target, strata)
    people = identifiers.person_of_row(outcome_column.rows)
    wrong_shape = None
    if not built:
        wrong_shape = find_start_times(proposals, target.follow_up, people) or find_frequencies(proposals)
    if wrong_shape:
        wrong_shape.hold_back(candidates)
    predictors = [each for each in candidates if each.left_out is None]
    sample = examine_sample(predictors, target, people)

    dates = [each for each in proposals if each.type == "date"]
    roles = {
        "id": identifiers.id,
        "patient": identifiers.patient,
        **target.roles,
        "site": site,
        "period": find_period(dates),
    }
    return Outline(
        source=extract.name,
        table=table,
        file=file,
        proposals=proposals,
        target=target,
        candidates=candidates,
        roles={key: proposal for key, proposal in roles.items() if proposal},
        rules=date_rules(dates),
        encoding_doubt=encoding_doubt,
        identifiers=identifiers,
        analysis=choose_analysis(sample),
        hidden_rows=len(extract.tables[0].hidden_rows),
        censoring_signs=_censoring_signs(proposals, target, strata),
        wrong_shape=wrong_shape,
        is_built=built is not None,
    )


def _censoring_signs(proposals: list[Proposal], target: DraftedOutcome, strata: RowStrata) -> tuple[CensoringSign, ...]:
    if target.follow_up:
        return ()
    profiles = {each.name: each.labelled_profile(strata) for each in proposals if each.is_declared}
    return censoring_signs(profiles, target.outcome)


def _propose_types(
    proposals: list[Proposal],
    matched: Mapping[Proposal, ExportedField],
    fields: list[Field],
    boxes: Collection[Proposal],
) -> None:
    missing_codes = project_codes(boxes)
    with progress.task("Drafting", len(proposals)) as advance:
        for proposal in proposals:
            if is_form_status(proposal, fields):
                declare_form_status(proposal)
            elif is_survey_column(proposal, fields):
                proposal.undeclare(Reason.SURVEY_COLUMN)
            elif proposal in boxes:
                declare_checkbox(proposal)
            elif proposal.header:
                if proposal in matched:
                    apply_field(proposal, matched[proposal], missing_codes)
                else:
                    propose_type(proposal)
                _undeclare_if_personal(proposal)
            advance(1)
    share_scales([each for each in proposals if each not in matched])


def _undeclare_if_personal(proposal: Proposal) -> None:
    if not proposal.is_declared or proposal.type == "binary":  # "has an email address" identifies nobody
        return
    if kind := identifier_kind(proposal.header, content_clues(proposal.cells)):
        proposal.undeclare(Reason.IDENTIFIER, f"it seems to hold {kind}")
