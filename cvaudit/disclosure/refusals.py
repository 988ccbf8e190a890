"""Why a pack would not be safe, each with what to change."""

from collections.abc import Sequence

from cvaudit.disclosure.counts.cells import RECORDED, Cell, CountTable, Trait, population
from cvaudit.disclosure.counts.fates import COMPETING, by_fate, fates_of
from cvaudit.disclosure.counts.few_risks import RISK, has_few_risks
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.populations import MAIN, cohort_by_outcome, whole_cohort
from cvaudit.disclosure.counts.scores import RANKS
from cvaudit.disclosure.counts.terms import has_continuous_term
from cvaudit.disclosure.earlier_packs import EarlierPack
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import NOT_RECORDED
from cvaudit.evidence.model import Model, PredictorUse
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed
from cvaudit.model.inputs import KNOT_QUANTILES

_RUN_AGAIN = "Run the study again with this version of cvaudit, which notes what a pack needs, and release that run."
_WIDEN = "Leave out or widen the cohort, threshold or condition that sets those few apart, and run the study again."
_WITHOUT_FILL_MODEL = "Or keep it, and make multiple imputation a sensitivity analysis."
_HIGHER_THRESHOLD = "A higher --threshold may also do, since it leaves a small count more values."


def refuse_what_cannot_be_protected(results: Results, people: People) -> None:
    """Whatever is withheld of the model."""
    if people.are_uncounted:
        cause = "Some patients have several rows, and this run did not count the people behind each figure."
        raise CvauditError("release", cause, _RUN_AGAIN)
    if results.monitoring:
        if people.at_most(population("the monitored rows", results.monitoring.n), people.threshold):
            cause = f"Only {people.threshold} or fewer people were monitored."
            raise CvauditError("release", cause, "Nothing about them could be shown; wait for more.")
        return
    if results.gate.follow_up and not (fates_of(results) and results.cohort_follow_up):
        raise CvauditError("release", "This run did not count what became of its patients.", _RUN_AGAIN)
    cohort = cohort_by_outcome(results, MAIN)
    if people.at_most(cohort.events, people.threshold) or people.at_most(cohort.non_events, people.threshold):
        cause = f"The cohort has {people.threshold} or fewer people with, or without, the outcome."
        raise CvauditError("release", cause, "Nothing about it could be shown; collect more data.")
    if results.model and results.develops and results.headcounts is None and not has_continuous_term(results):
        _refuse_an_uncounted_table(results.model)


def refuse_a_fit_to_few(results: Results, people: People) -> None:
    """For a model some part of which was learned from a few people."""
    model = results.model
    if model is None or results.monitoring or not results.develops or model.withheld.fit:
        return
    _refuse_few_competing_events(results, model, people)
    for use in model.predictors:
        if use.is_numeric:
            _refuse_single_values(results, use, people)


def _refuse_few_competing_events(results: Results, model: Model, people: People) -> None:
    """Their model's coefficients would describe them, and its baseline would count them."""
    if model.saved is None or model.saved.competing is None:
        return
    if people.is_small(by_fate(results, MAIN)[COMPETING]):
        cause = f"The model of the competing event rests on {people.threshold} or fewer people who had one."
        raise CvauditError("release", cause, "Run the study with 'kind: fine-gray', which has no such model.")


def _refuse_single_values(results: Results, use: PredictorUse, people: People) -> None:
    """A fill or a knot is near some patient's value, and so must lie well inside a crowd."""
    everyone = whole_cohort(results, MAIN)
    recorded = everyone.having(everyone.size - (use.missing or 0), (use.name, RECORDED))
    if people.at_most(recorded, 2 * people.threshold):
        cause = f"'{use.name}' is recorded for so few people that the model's summary of it is a patient's value."
        raise CvauditError("release", cause, "Run the study without that predictor.")

    spread = results.headcounts.inputs.get(use.name) if results.headcounts else None
    has_stated_knots = spread is not None and spread.knot_holders is None
    if not use.knots or has_stated_knots:
        return
    share_beyond = KNOT_QUANTILES[len(use.knots)][0]
    # As for a quartile, more than half the threshold must lie beyond it.
    if people.at_most(recorded, round(people.threshold / 2 / share_beyond)):
        cause = f"The outer knots of '{use.name}' are the values of some of its few most extreme patients."
        remedy = "Give that predictor round numbers as its 'knots', or fewer knots, or none, and run the study again."
        raise CvauditError("release", cause, remedy)


def _refuse_an_uncounted_table(model: Model) -> None:
    if len(model.predictors) > 1 and (has_few_risks(model) or model.interactions):
        cause = (
            "With no continuous predictor, the model's risks would give back the table of its predictors, "
            "and this run did not count the people in that table."
        )
        raise CvauditError("release", cause, _RUN_AGAIN)


def refusal_for(cell: Cell, table: CountTable, results: Results) -> CvauditError:
    """For a small cell that keeps too few values whatever else is hidden."""
    traits = _traits(results, cell)
    if traits and cell in table.never_hidden:
        columns = listed([f"'{column}'" for column, _ in traits])
        who = listed([f"{column} = {level}" for column, level in traits])
        cause = f"The model would give back a hidden count of {columns}: that of those with {who}."
        return CvauditError("release", cause, _merge(traits))

    analysis = _analysis_of(cell, results)
    is_of_one_risk = not {RANKS, RISK}.isdisjoint(column for column, _ in cell.traits)
    if is_of_one_risk and cell in table.never_hidden:
        return _refusal_of_few_risks(analysis, results)

    if analysis is None and _is_in_level_that_fills_tell(traits, table, results):
        cause = (
            "To fill gaps, the model holds the size of each level. With its odds, that would narrow a small count to "
            f"one or two values: that of {cell.name}."
        )
        return CvauditError("release", cause, f"{_merge(traits)} {_WITHOUT_FILL_MODEL}")

    cause = f"Whatever else is hidden, a small count could be narrowed to one or two values: that of {cell.name}."
    remedy = _merge(traits) if traits else _WIDEN
    if analysis:
        remedy = f"Leave out {analysis}, and run the study again."
    return CvauditError("release", cause, f"{remedy} {_HIGHER_THRESHOLD}")


def _is_in_level_that_fills_tell(traits: list[Trait], table: CountTable, results: Results) -> bool:
    """One level's size gives the other's, so any level of the column will do."""
    saved = results.model.saved if results.model else None
    if saved is None or saved.fill_model is None:
        return False
    told = {cell.traits[0][0] for cell in table.never_hidden if len(cell.traits) == 1}
    return any(column in told for column, _ in traits)


def refusal_beside(packs: Sequence[EarlierPack], people: People) -> CvauditError:
    """For a pack that would be safe by itself."""
    named = listed([f"{pack.folder} (ledger line {pack.line})" for pack in packs])
    cause = f"Whatever this pack hid, a reader who also has that of {named} could work out a small count."
    lowest = min(pack.threshold for pack in packs)
    if lowest < people.threshold:
        advice = f"Counts above {lowest} are out already, so release with --threshold {lowest}."
    else:
        advice = (
            f"Release a report of the same rows, or of rows that differ by more than {people.threshold} people with "
            "the outcome and as many without it."
        )
    options = " ".join(f"--ignore-pack {pack.line}" for pack in packs)
    return CvauditError(
        "release", cause, f"{advice} If nobody can come to hold both, as when one was never sent: {options}"
    )


def _analysis_of(cell: Cell, results: Results) -> str | None:
    """In words, if the cell counts the rows of an analysis other than the primary one."""
    for noun, titles in (("comparator", results.comparisons), ("sensitivity analysis", results.sensitivity)):
        for title in titles:
            if f"'{title}'" in cell.population:
                return f"the {noun} '{title}'"
    return None


def _refusal_of_few_risks(analysis: str | None, results: Results) -> CvauditError:
    cause = (
        f"With so few different risks, the measures of {analysis or 'the model'} would give back a hidden count: "
        "that of the few who have one of those risks, with the outcome or without it."
    )
    if analysis:
        return CvauditError(
            "release", cause, f"Leave out {analysis}, or merge its rare values, and run the study again."
        )
    names = [f"'{use.name}'" for use in results.predictors_by_importance if use.kept and not use.is_source_only]
    remedy = (
        f"Merge the rare values of {listed(names, 'or') or 'its column'} with their neighbours, for instance in a "
        "derived column such as 'min(score, 3)', and run the study again."
    )
    return CvauditError("release", cause, remedy)


def _traits(results: Results, cell: Cell) -> list[Trait]:
    """Those that are levels of a column other than the outcome."""
    columns = results.gate.columns.keys() - {results.gate.outcome}
    return [(column, level) for column, level in cell.traits if column in columns]


def _merge(traits: list[Trait]) -> str:
    columns = listed([f"'{column}'" for column, _ in traits], "or")
    levels = [f"'{level}' of '{column}'" for column, level in traits if level not in (RECORDED, NOT_RECORDED)]
    if not levels:
        return f"Run the study without {columns}, or without indicators of missing values."
    return f"Merge the level {listed(levels, 'or')} with another, or run the study without {columns}."
