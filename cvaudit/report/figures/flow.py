"""The flow of participants, from the extract to each cohort."""

from typing import NamedTuple

from cvaudit.appraisal.built_columns import built_columns
from cvaudit.evidence.description import CohortSummary, Exclusion, Flow
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.outcomes.base import NOT_RECORDED
from cvaudit.outcomes.kinds import study_wording
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.report.figure import Figure
from cvaudit.report.figures.diagram import Box, Diagram, Point
from cvaudit.report.names import set_with_unscored
from cvaudit.report.tables.build import step_words
from cvaudit.report.tables.cells import events_in
from cvaudit.report.tables.follow_up import other_fates
from cvaudit.report.worded_conditions import in_words, with_conditions_in_words

COHORTS_ACROSS = 3

# As shares of the width.
MIDDLE = 0.5
TRUNK_WIDTH = 0.36
SIDE_CENTRE = 0.79  # of the box of exclusions beside the trunk
SIDE_WIDTH = 0.4
ROW_WIDTH = 0.94  # shared by the cohorts that stand side by side
WIDEST_COHORT = 0.46

# In lines of text.
ARROW_LENGTH = 1.6
SIDE_GAP = 0.5  # above and below the box of exclusions


class _Built(NamedTuple):
    """The texts of the boxes that lead from a table to an extract."""

    source: list[str]
    left_out: list[str]
    pending: list[str]
    blank_outcome: str  # why a row with none is later left out


class _Cohort(NamedTuple):
    title: str
    summary: CohortSummary
    quantities: Branch
    outcomes: list[str]  # a line for each thing that became of its rows
    built: _Built | None  # if it has an extract of its own, made from tables


def flow_figure(results: Results, flow: Flow, main: CohortSummary) -> Figure:
    diagram = Diagram()
    trunk = _add_trunk(diagram, flow, results)
    for number, row in enumerate(_cohort_rows(results, main)):
        top = diagram.bottom + ARROW_LENGTH
        width = min(ROW_WIDTH / len(row), WIDEST_COHORT)
        centres = [(place + 0.5) / len(row) for place in range(len(row))]
        # An arrow to a later row would cross the boxes above it.
        if number == 0:
            for centre in centres:
                diagram.add_arrow(Point(MIDDLE, trunk.bottom), Point(centre, top))
        for centre, cohort in zip(centres, row, strict=True):
            _add_cohort(results, diagram, cohort, centre, top, width)
    return Figure(
        id="flow",
        caption="Flow of participants.",
        description=f"Flow diagram. {diagram.in_words()}",
        height=diagram.height_in_inches,
        draw=diagram.draw,
    )


def _add_trunk(diagram: Diagram, flow: Flow, results: Results) -> Box:
    """The main extract and its exclusions. Returns the box from which the cohorts branch."""
    quantities = catalogue_of(results).under("flow")
    rows = quantities["rows"].counted("row")
    if built := _built(results, OwnSet.DEVELOPMENT):
        source = diagram.add_box(MIDDLE, 0, TRUNK_WIDTH, built.source)
        extract = _add_to_trunk(diagram, source, built.left_out, ["Built cohort", rows, *built.pending])
    else:
        extract = diagram.add_box(MIDDLE, 0, TRUNK_WIDTH, ["Extract", rows])
    left_out = _left_out(results, flow.exclusions, quantities, built)
    if not left_out:
        return extract
    eligible = ["Eligible, with a recorded outcome", quantities["eligible"].counted("row")]
    return _add_to_trunk(diagram, extract, left_out, eligible)


def _add_to_trunk(diagram: Diagram, above: Box, left_out: list[str], texts: list[str]) -> Box:
    """The next box, with those who did not reach it at the side."""
    if not left_out:
        return _add_below(diagram, above, texts)
    side = diagram.add_box(SIDE_CENTRE, above.bottom + SIDE_GAP, SIDE_WIDTH, left_out)
    below = diagram.add_box(MIDDLE, side.bottom + SIDE_GAP, TRUNK_WIDTH, texts)
    fork = (above.bottom + side.bottom) / 2
    diagram.add_arrow(Point(MIDDLE, fork), Point(SIDE_CENTRE - SIDE_WIDTH / 2, fork))
    diagram.add_arrow(Point(MIDDLE, above.bottom), Point(MIDDLE, below.top))
    return below


def _built(results: Results, cohort: str) -> _Built | None:
    build = results.build_of(cohort)
    columns = built_columns(results, cohort)
    if build is None or columns is None:
        return None
    counts = catalogue_of(results).build(cohort)
    source = [f"Source table: {build.flow.table}", counts["flow", "start"].counted("row")]
    steps = []
    for index, step in enumerate(build.flow.steps):
        reason = step_words(results, build, step)
        steps.append(f"{reason}: {counts['flow', 'steps', index, 'removed'].text}")
    pending = []
    blank_outcome = NOT_RECORDED
    if columns.counts.pending != 0:
        pending.append(f"Outcome pending: {counts['outcomes', columns.outcome_name, 'pending'].text}")
        gate = results.cohort_gates.get(cohort, results.gate)
        blanks = gate.columns[str(gate.outcome)].missing
        are_all_pending = blanks is not None and blanks == columns.counts.pending
        blank_outcome = "Outcome pending" if are_all_pending else "Outcome pending or not recorded"
    return _Built(source, ["Left out of the cohort", *steps] if steps else [], pending, blank_outcome)


def _left_out(
    results: Results, exclusions: tuple[Exclusion, ...], quantities: Branch, built: _Built | None
) -> list[str]:
    """A box's texts, or none. A study's own condition is listed even if it removed nobody."""
    texts = []
    for index, step in enumerate(exclusions):
        if step.removed != 0 or step.kind == "eligibility":
            reason = with_conditions_in_words(results, step.reason)
            if built and step.reason == NOT_RECORDED:
                reason = built.blank_outcome
            texts.append(f"{reason}: {quantities['exclusions', index, 'removed'].text}")
    return ["Left out", *texts] if texts else []


def _cohort_rows(results: Results, main: CohortSummary) -> list[list[_Cohort]]:
    """Cohorts that came in their own extract start a new row, since they do not branch from the trunk."""
    cohorts = [_cohort(results, OwnSet.DEVELOPMENT, f"{main.kind.capitalize()} cohort", main)]
    for name, summary in results.cohorts.items():
        cohorts.append(_cohort(results, name, results.set_label(name), summary))
    from_trunk = [cohort for cohort in cohorts if not cohort.summary.own_extract]
    from_elsewhere = [cohort for cohort in cohorts if cohort.summary.own_extract]
    rows = []
    for group in (from_trunk, from_elsewhere):
        for start in range(0, len(group), COHORTS_ACROSS):
            rows.append(group[start : start + COHORTS_ACROSS])
    return rows


def _cohort(results: Results, name: str, title: str, summary: CohortSummary) -> _Cohort:
    catalogue = catalogue_of(results)
    at = catalogue.cohort(name)
    if name in results.cohort_follow_up:
        outcomes = [f"With the outcome{study_wording(results).by_horizon}: {at['events'].text}"]
        for key, label in other_fates(results).items():
            outcomes.append(f"{label}: {catalogue['cohort_follow_up', name, key].text}")
    else:
        outcomes = [f"{events_in(at)} with the outcome", f"{at['non_events'].text} without"]
    if scored_set := set_with_unscored(results, name):
        scores = catalogue.under("performance", scored_set)
        for reason in results.performance[scored_set].unscored:
            outcomes.append(f"Not scored, as {reason}: {scores['unscored', reason].text}")
    return _Cohort(title, summary, at, outcomes, _built(results, name) if summary.own_extract else None)


def _add_cohort(results: Results, diagram: Diagram, cohort: _Cohort, centre: float, top: float, width: float) -> None:
    title, summary, quantities, outcomes, built = cohort
    heading = [title]
    if summary.own_extract:
        heading.append(f"From {summary.source}")
    elif summary.where:
        heading.append(in_words(results, summary.where))
    analysed = [f"{quantities['n'].text} analysed", *outcomes]
    left_out = _left_out(results, summary.exclusions, quantities, built)
    if built:
        box = diagram.add_box(centre, top, width, [title, *built.source])
        extract = ["Built cohort", quantities["start"].counted("row"), *built.pending]
        for texts in filter(None, (built.left_out, extract, left_out)):
            box = _add_below(diagram, box, texts)
        _add_below(diagram, box, analysed, is_highlighted=True)
        return
    if not left_out:
        diagram.add_box(centre, top, width, [*heading, *analysed], is_highlighted=True)
        return
    start = diagram.add_box(centre, top, width, [*heading, quantities["start"].counted("row")])
    exclusions = _add_below(diagram, start, left_out)
    _add_below(diagram, exclusions, analysed, is_highlighted=True)


def _add_below(diagram: Diagram, above: Box, texts: list[str], is_highlighted: bool = False) -> Box:
    top = above.bottom + ARROW_LENGTH
    diagram.add_arrow(Point(above.centre, above.bottom), Point(above.centre, top))
    return diagram.add_box(above.centre, top, above.width, texts, is_highlighted)
